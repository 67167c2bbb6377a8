use nvtx_runtime::nvtx_range;

#[nvtx_range(color = reed)]
fn read() {}

fn main() {
    read();
}
