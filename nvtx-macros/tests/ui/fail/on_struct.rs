use nvtx_runtime::nvtx_range;

#[nvtx_range]
struct File;

fn main() {
    let _ = File;
}
