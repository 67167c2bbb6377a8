use nvtx_runtime::nvtx_range;

type ReadFuture = std::future::Ready<u8>;

#[nvtx_range]
fn read() -> ReadFuture {
    std::future::ready(1)
}

fn main() {
    let _ = read;
}
