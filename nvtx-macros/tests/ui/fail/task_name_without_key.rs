use nvtx_runtime::nvtx_task;

fn main() {
    nvtx_task!("read", || ());
}
