use nvtx_runtime::nvtx_range;

#[nvtx_range(polls)]
fn read() {}

fn main() {
    read();
}
