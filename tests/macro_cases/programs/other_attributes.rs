//! The attribute works above and below those of other crates, and under `cfg_attr`.
use async_trait::async_trait;
use nvtx_runtime::{nvtx_range, nvtx_scope, nvtx_task};

use crate::support::{block_on, pause};

#[nvtx_range(color = auto)]
#[tokio::main(flavor = "current_thread")]
async fn above_tokio() -> u8 {
    nvtx_scope!("scope");
    tokio::spawn(nvtx_task!(async { 1 })).await.unwrap()
}

#[tokio::main(flavor = "current_thread")]
#[nvtx_range(color = auto)]
async fn below_tokio() -> u8 {
    nvtx_scope!("scope");
    tokio::spawn(nvtx_task!(async { 1 })).await.unwrap()
}

#[nvtx_range(payload = n)]
#[tracing::instrument(skip(rest))]
async fn above_tracing(n: u8, (rest, _): (u8, u8)) -> u8 {
    pause().await;
    n + rest
}

#[tracing::instrument]
#[nvtx_range(payload = n)]
async fn below_tracing(n: u8) -> u8 {
    nvtx_scope!("scope");
    pause().await;
    n
}

#[cfg_attr(true, nvtx_range(name = "configured"))]
#[cfg_attr(false, nvtx_range(no_such_argument))]
fn configured() -> u8 {
    1
}

#[async_trait]
trait Service {
    async fn call(&mut self, pair: (u8, u8), spare: u8) -> u8;
    async fn close(self: Box<Self>) -> u8;
}

struct Adder(u8);

#[async_trait]
#[nvtx_range(polls)]
impl Service for Adder {
    #[nvtx_range(name = "add {spare}", payload = self.0, color = auto)]
    async fn call(&mut self, (left, right): (u8, u8), spare: u8) -> u8 {
        nvtx_scope!("scope", payload = self.0);
        nvtx_task!(payload = self.0, async { self.0 += left + right }).await;
        self.0 + spare
    }

    #[cfg_attr(true, nvtx_range(skip))]
    async fn close(self: Box<Self>) -> u8 {
        self.0
    }
}

#[async_trait(?Send)]
trait Local {
    #[nvtx_range(payload = text.len())]
    async fn length(&self, mut text: String) -> usize {
        text.push('!');
        text.len()
    }
}

impl Local for () {}

pub fn main() {
    assert_eq!(above_tokio() + below_tokio() + configured(), 3);
    assert_eq!(block_on(above_tracing(1, (2, 0))) + block_on(below_tracing(3)), 6);
    let mut service: Box<dyn Service> = Box::new(Adder(1));
    assert_eq!(block_on(service.call((2, 3), 0)), 6);
    assert_eq!(block_on(service.close()), 6);
    assert_eq!(block_on(().length("a".into())), 2);
}
