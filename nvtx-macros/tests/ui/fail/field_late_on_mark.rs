use nvtx_runtime::nvtx_mark;

fn main() {
    nvtx_mark!("sent", fields(size = _));
}
