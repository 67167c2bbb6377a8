use nvtx_runtime::nvtx_range;

#[nvtx_range]
fn size() -> u32 {
    let size = ;
    size
}

fn main() {
    size();
}
