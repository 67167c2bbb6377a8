use nvtx_runtime::nvtx_range;

#[nvtx_range("read")]
fn read() {}

fn main() {
    read();
}
