use nvtx_runtime::{nvtx_record, nvtx_scope};

fn main() {
    nvtx_scope!("step");
    nvtx_record!(cached = true);
}
