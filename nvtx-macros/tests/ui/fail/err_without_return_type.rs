use nvtx_runtime::nvtx_range;

#[nvtx_range(err)]
fn read() {}

fn main() {
    let _ = read;
}
