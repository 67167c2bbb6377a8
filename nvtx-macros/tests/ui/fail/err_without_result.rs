use nvtx_runtime::nvtx_range;

#[nvtx_range(err)]
fn read() -> Option<u8> {
    None
}

fn main() {
    let _ = read;
}
