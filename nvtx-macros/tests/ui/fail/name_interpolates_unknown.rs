use nvtx_runtime::nvtx_range;

#[nvtx_range(name = "read {pth}")]
fn read(path: &str) {
    println!("{path}");
}

fn main() {
    read("a");
}
