use nvtx_runtime::nvtx_range;

#[nvtx_range(color = red, skip)]
fn read() {}

fn main() {
    read();
}
