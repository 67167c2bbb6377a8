use nvtx_runtime::nvtx_range;

#[nvtx_range(fields(1 + 1))]
fn read() {}

fn main() {
    let _ = read;
}
