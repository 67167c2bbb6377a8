use nvtx_runtime::nvtx_range;

#[nvtx_range(crate = "nvtx_runtime")]
fn read() {}

fn main() {
    read();
}
