use nvtx_runtime::nvtx_range;

const IO: &str = "io";

#[nvtx_range(domain = IO)]
fn read() {}

fn main() {
    read();
}
