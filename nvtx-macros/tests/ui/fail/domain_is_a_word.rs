use nvtx_runtime::nvtx_range;

#[nvtx_range(domain = io)]
fn read() {}

fn main() {
    read();
}
