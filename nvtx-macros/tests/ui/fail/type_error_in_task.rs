use nvtx_runtime::nvtx_task;

fn main() {
    std::thread::spawn(nvtx_task!(|| {
        let size: u32 = "four";
        size
    }));
}
