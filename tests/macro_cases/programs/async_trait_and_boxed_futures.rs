//! `#[async_trait]` works with the attribute above it, below it or on a method, and a function
//! that builds its future by hand still runs its leading statements at call time.
use async_trait::async_trait;
use nvtx_runtime::nvtx_range;
use std::future::Future;
use std::pin::Pin;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

fn block_on<F: Future>(future: F) -> F::Output {
    let mut future = std::pin::pin!(future);
    let mut cx = std::task::Context::from_waker(std::task::Waker::noop());
    loop {
        if let std::task::Poll::Ready(value) = future.as_mut().poll(&mut cx) {
            return value;
        }
    }
}

#[async_trait]
trait Store: Sync {
    async fn read(&self, key: &str) -> Result<u32, String>;

    #[nvtx_range(name = "read twice")]
    async fn read_twice(&self, key: &str) -> Result<u32, String> {
        Ok(self.read(key).await? + self.read(key).await?)
    }
}

struct OnMethod(u32);
struct Above(u32);
struct Below(u32);

#[async_trait]
impl Store for OnMethod {
    #[nvtx_range(payload = key.len() as u64)]
    async fn read(&self, key: &str) -> Result<u32, String> {
        if key.is_empty() {
            return Err("no key".into());
        }
        Ok(self.0)
    }
}

#[nvtx_range(domain = "store")]
#[async_trait]
impl Store for Above {
    async fn read(&self, key: &str) -> Result<u32, String> {
        Ok(self.0 + key.len() as u32)
    }
}

#[async_trait]
#[nvtx_range(domain = "store")]
impl Store for Below {
    async fn read(&self, key: &str) -> Result<u32, String> {
        Ok(self.0 * key.len() as u32)
    }
}

#[nvtx_range]
fn boxed(steps: &AtomicU32) -> Pin<Box<dyn Future<Output = u32> + Send + '_>> {
    let before = steps.fetch_add(1, SeqCst);
    Box::pin(async move { before + steps.fetch_add(10, SeqCst) })
}

#[nvtx_range]
fn opaque(steps: &AtomicU32) -> impl Future<Output = u32> + Send + '_ {
    steps.store(100, SeqCst);
    async move { steps.swap(0, SeqCst) }
}

pub fn main() {
    let stores: [&dyn Store; 3] = [&OnMethod(1), &Above(2), &Below(3)];
    assert_eq!(stores.map(|store| block_on(store.read_twice("ab"))), [Ok(2), Ok(8), Ok(12)]);
    assert_eq!(block_on(stores[0].read_twice("")), Err("no key".into()));

    let steps = AtomicU32::new(0);
    let future = boxed(&steps);
    assert_eq!(steps.load(SeqCst), 1);
    assert_eq!(block_on(future), 1);
    assert_eq!(steps.load(SeqCst), 11);

    let future = opaque(&steps);
    assert_eq!(steps.load(SeqCst), 100);
    assert_eq!(block_on(future), 100);
    assert_eq!(steps.load(SeqCst), 0);
}
