use nvtx_runtime::nvtx_task;

fn main() {
    let _ = nvtx_task!(Box::pin(async { nvtx_runtime::nvtx_record!(rows = 1) }));
}
