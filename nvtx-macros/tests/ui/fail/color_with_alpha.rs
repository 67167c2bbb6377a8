use nvtx_runtime::nvtx_range;

#[nvtx_range(color = 0xFF3366CC)]
fn read() {}

fn main() {
    read();
}
