//! A program with each kind of annotation, whose binary the tests search.

use nvtx_runtime::{nvtx_mark, nvtx_range, nvtx_scope, nvtx_task};

#[nvtx_range(name = "telltale future", polls)]
async fn later() {}

#[nvtx_range(name = "telltale function", domain = "telltale domain", color = auto)]
fn main() {
    let count = std::env::args().count();
    nvtx_scope!("telltale scope {count}", payload = count);
    nvtx_mark!("telltale mark", category = "telltale category");
    let mut future = std::pin::pin!(nvtx_task!(name = "telltale task", later()));
    let mut context = std::task::Context::from_waker(std::task::Waker::noop());
    let mut poll = nvtx_task!(name = "telltale job", || future.as_mut().poll(&mut context));
    assert!(poll().is_ready());
}
