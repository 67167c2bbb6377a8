use nvtx_runtime::nvtx_range;

#[nvtx_range(fields(size =))]
fn read() {}

fn main() {
    let _ = read;
}
