#[nvtx_runtime::nvtx_range]
#[instrument]
async fn read() {}

fn main() {
    drop(read());
}
