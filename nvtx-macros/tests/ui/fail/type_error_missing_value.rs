use nvtx_runtime::nvtx_range;

#[nvtx_range]
fn size() -> u32 {
    4;
}

fn main() {
    size();
}
