use nvtx_runtime::nvtx_record;

fn main() {
    nvtx_record!(cached = _);
}
