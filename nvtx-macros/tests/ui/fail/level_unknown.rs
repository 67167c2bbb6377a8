use nvtx_runtime::nvtx_range;

#[nvtx_range(level = warn)]
fn read() {}

fn main() {
    read();
}
