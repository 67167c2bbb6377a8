use nvtx_runtime::nvtx_range;

#[nvtx_range(sync)]
async fn read() {}

fn main() {
    let _ = read;
}
