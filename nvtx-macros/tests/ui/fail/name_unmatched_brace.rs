use nvtx_runtime::nvtx_range;

#[nvtx_range(name = "a } b")]
fn read() {}

fn main() {
    let _ = read;
}
