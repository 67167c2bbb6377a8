use nvtx_runtime::nvtx_range;

#[nvtx_range(name = "a", color = red, name = "b")]
fn read() {}

fn main() {
    read();
}
