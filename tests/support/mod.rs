//! What the tests of the annotations share.
#![allow(dead_code, reason = "each test binary uses a part")]

use std::cell::RefCell;
use std::future::Future;
use std::pin::{Pin, pin};
use std::process::Command;
use std::task::{Context, Poll, Waker};

/// Runs the calling test again, alone in a process with these variables, where it runs `test`.
/// Returns that process's standard error, or `None` inside it.
pub fn in_own_process(variables: &[(&str, &str)], test: impl FnOnce()) -> Option<String> {
    const INSIDE: &str = "NVTX_TEST_OWN_PROCESS";
    if std::env::var_os(INSIDE).is_some() {
        test();
        return None;
    }
    let thread = std::thread::current();
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", thread.name().unwrap(), "--nocapture"])
        .env(INSIDE, "1")
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|out| String::from_utf8_lossy(out));
    assert!(output.status.success() && stdout.contains(" 1 passed"), "{stdout}{stderr}");
    Some(stderr.into_owned())
}

pub fn poll_once<F: Future + ?Sized>(future: Pin<&mut F>) -> Poll<F::Output> {
    future.poll(&mut Context::from_waker(Waker::noop()))
}

pub fn block_on<F: Future>(future: F) -> F::Output {
    let mut future = pin!(future);
    loop {
        if let Poll::Ready(value) = poll_once(future.as_mut()) {
            return value;
        }
    }
}

/// Is pending once.
pub fn pause() -> impl Future<Output = ()> {
    let mut paused = false;
    std::future::poll_fn(move |context| {
        if std::mem::replace(&mut paused, true) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    })
}

thread_local!(static DROPPED: RefCell<Vec<&'static str>> = const { RefCell::new(Vec::new()) });

/// Notes its name when it is dropped.
#[derive(Debug)]
pub struct Noisy(pub &'static str);

impl Drop for Noisy {
    fn drop(&mut self) {
        DROPPED.with_borrow_mut(|dropped| dropped.push(self.0));
    }
}

/// What this thread dropped since it last asked.
pub fn dropped() -> String {
    DROPPED.take().join(" ")
}
