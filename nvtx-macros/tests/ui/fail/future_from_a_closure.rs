use nvtx_runtime::nvtx_task;

async fn fetch(_: u8) {}

fn main() {
    let _ = [1, 2].map(nvtx_task!(|id| fetch(id)));
}
