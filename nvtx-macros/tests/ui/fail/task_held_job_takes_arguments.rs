use nvtx_runtime::nvtx_task;

fn main() {
    let double = |n: u32| n * 2;
    let _ = [1, 2].map(nvtx_task!(double));
}
