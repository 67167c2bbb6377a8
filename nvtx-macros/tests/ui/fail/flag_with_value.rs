use nvtx_runtime::nvtx_range;

#[nvtx_range(polls = true)]
async fn read() {}

fn main() {
    drop(read());
}
