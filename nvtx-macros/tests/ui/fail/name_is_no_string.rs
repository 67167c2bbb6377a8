use nvtx_runtime::nvtx_range;

const SIZE: u32 = 4;

#[nvtx_range(name = SIZE)]
fn read() {}

fn main() {
    read();
}
