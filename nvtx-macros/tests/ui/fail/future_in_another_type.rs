use nvtx_runtime::nvtx_range;

#[nvtx_range]
fn read() -> std::panic::AssertUnwindSafe<impl std::future::Future<Output = ()>> {
    std::panic::AssertUnwindSafe(async {})
}

fn main() {
    let _ = read;
}
