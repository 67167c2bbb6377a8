use nvtx_runtime::nvtx_range;

#[nvtx_range]
async fn size() -> u32 {
    "four"
}

fn main() {
    drop(size());
}
