use nvtx_runtime::nvtx_range;

#[nvtx_range(category = 3)]
fn read() {}

fn main() {
    read();
}
