use nvtx_runtime::{nvtx_mark, nvtx_range, nvtx_scope, nvtx_task};

static IO: nvtx_runtime::Domain = nvtx_runtime::Domain::new("io");

#[nvtx_range(
    name = "read {path}",
    domain = IO,
    payload = size,
    color = 0x3366CC,
    category = "disk",
    level = debug,
    crate = nvtx_runtime,
    polls,
)]
async fn read(path: &str, size: u64) {}

#[nvtx_range()]
fn main() {
    nvtx_scope!(name = "main", color = auto,);
    nvtx_mark!("ready", color = inherit);
    drop(nvtx_task!(level = trace, read("a", 1),));
}
