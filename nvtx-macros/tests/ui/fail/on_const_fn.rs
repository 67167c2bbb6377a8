use nvtx_runtime::nvtx_range;

#[nvtx_range]
pub const fn size() -> usize {
    4
}

fn main() {
    let _ = [0; size()];
}
