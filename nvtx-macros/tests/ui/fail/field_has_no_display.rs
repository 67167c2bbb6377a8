use nvtx_runtime::nvtx_range;

#[nvtx_range(fields(%path))]
fn read(path: &std::path::Path) {}

fn main() {
    let _ = read;
}
