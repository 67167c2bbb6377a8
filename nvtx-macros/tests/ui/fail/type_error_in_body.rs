use nvtx_runtime::nvtx_range;

#[nvtx_range]
fn size() -> u32 {
    "four"
}

fn main() {
    size();
}
