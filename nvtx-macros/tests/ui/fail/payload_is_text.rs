use nvtx_runtime::nvtx_range;

#[nvtx_range(payload = path)]
fn read(path: &str) {}

fn main() {
    read("a");
}
