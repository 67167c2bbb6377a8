use nvtx_runtime::nvtx_range;

#[nvtx_range(name = "read" color = red)]
fn read() {}

fn main() {
    read();
}
