use nvtx_runtime::nvtx_range;

#[nvtx_range(colour = red)]
fn read() {}

fn main() {
    read();
}
