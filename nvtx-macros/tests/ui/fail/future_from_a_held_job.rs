use nvtx_runtime::nvtx_task;

async fn fetch() {}

fn main() {
    let _ = nvtx_task!(fetch);
}
