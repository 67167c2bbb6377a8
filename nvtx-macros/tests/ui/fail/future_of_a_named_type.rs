use nvtx_runtime::nvtx_range;

#[nvtx_range]
fn read() -> std::future::Ready<u8> {
    std::future::ready(1)
}

fn main() {
    let _ = read;
}
