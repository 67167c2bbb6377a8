//! Calls and tasks on tokio's runtimes.

use std::future::pending;

use nvtx_capture::{Trace, capture_async};
use nvtx_runtime::{nvtx_range, nvtx_scope, nvtx_task};
use tokio::sync::oneshot;
use tokio::task::{spawn_blocking, yield_now};

use crate::{assert_tree, fail, probe};

#[nvtx_range(name = "request", payload = id, color = auto)]
async fn request(id: u32) {
    let fetch = tokio::spawn(nvtx_task!(name = "fetch", async {
        nvtx_scope!("wait", color = inherit);
        for _ in 0..5 {
            yield_now().await;
            probe("turn");
        }
    }));
    spawn_blocking(nvtx_task!(name = "hash", || probe("blocking"))).await.unwrap();
    fetch.await.unwrap();
}

async fn serve() -> Trace {
    let ((), trace) = capture_async(async {
        let requests = [0, 1, 2, 3].map(|id| tokio::spawn(nvtx_task!(request(id))));
        for request in requests {
            request.await.unwrap();
        }
    })
    .await;
    trace
}

fn assert_each_request_has_its_own_work(trace: &Trace) {
    trace.assert_balanced();
    let one = |id: u32| {
        let request = format!("  request call {} payload={id}", id + 1);
        let below = ["    fetch", "      wait", "        5× turn", "    hash", "      blocking"];
        format!("task [annotations]\n{request}\n{}\n", below.join("\n"))
    };
    assert_tree(trace, &[0, 1, 2, 3].map(one).concat());
    for range in trace.ranges().filter(|range| range.name() != "task") {
        assert_eq!(range.color(), range.call().unwrap().range().unwrap().color());
    }
}

#[tokio::test]
async fn on_one_thread() {
    assert_each_request_has_its_own_work(&serve().await);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 3)]
async fn on_several_threads() {
    assert_each_request_has_its_own_work(&serve().await);
}

#[tokio::test]
async fn aborted_and_panicking_tasks_end() {
    #[nvtx_range(name = "stuck")]
    async fn stuck(started: oneshot::Sender<()>) {
        started.send(()).unwrap();
        pending::<()>().await;
    }

    #[nvtx_range(name = "call", color = auto)]
    async fn call() {
        let (started, has_started) = oneshot::channel();
        let aborted = tokio::spawn(nvtx_task!(name = "aborted", stuck(started)));
        has_started.await.unwrap();
        aborted.abort();
        assert!(aborted.await.unwrap_err().is_cancelled());
        let panics = tokio::spawn(nvtx_task!(name = "panics", async { fail() }));
        assert!(panics.await.unwrap_err().is_panic());
    }

    let ((), trace) = capture_async(call()).await;
    assert_tree(
        &trace,
        "
        call [annotations] call 1
          aborted outcome=cancelled
            stuck outcome=cancelled
          panics outcome=panic",
    );
}
