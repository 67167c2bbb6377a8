use nvtx_runtime::nvtx_range;

#[nvtx_range(fields(outcome = "late"))]
fn read() {}

fn main() {
    let _ = read;
}
