use nvtx_runtime::nvtx_range;

#[nvtx_range(payload, color = red)]
fn read() {}

fn main() {
    read();
}
