use nvtx_runtime::nvtx_range;

#[nvtx_range(fields(size = 1, size = 2))]
fn read() {}

fn main() {
    let _ = read;
}
