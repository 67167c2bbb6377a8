//! A payload may read parameters and fields of `self` that the body then moves or mutates.
use nvtx_runtime::nvtx_range;
use std::future::Future;

fn block_on<F: Future>(future: F) -> F::Output {
    let mut future = std::pin::pin!(future);
    let mut cx = std::task::Context::from_waker(std::task::Waker::noop());
    loop {
        if let std::task::Poll::Ready(value) = future.as_mut().poll(&mut cx) {
            return value;
        }
    }
}

#[nvtx_range(payload = bytes.len())]
fn into_text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap()
}

#[nvtx_range(payload = bytes.len())]
async fn into_text_later(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap()
}

// Commas and angle brackets belong to the expression and do not end the argument.
#[nvtx_range(payload = std::cmp::max::<u64>(rows, cols) << 1, name = "area")]
fn area((rows, cols): (u64, u64)) -> u64 {
    rows * cols
}

struct Batch {
    id: u64,
    items: Vec<u32>,
}

impl Batch {
    #[nvtx_range(payload = self.items.len() as u64)]
    fn push(&mut self, item: u32) -> &mut Vec<u32> {
        self.items.push(item);
        &mut self.items
    }

    #[nvtx_range(payload = self.id)]
    async fn renumber(&mut self) {
        self.id += 1;
    }

    #[nvtx_range(payload = self.items.iter().map(|&item| u64::from(item)).sum::<u64>())]
    fn finish(self) -> (u64, Vec<u32>) {
        (self.id, self.items)
    }
}

pub fn main() {
    assert_eq!(into_text(b"now".to_vec()), "now");
    assert_eq!(block_on(into_text_later(b"later".to_vec())), "later");
    assert_eq!(area((3, 4)), 12);

    let mut batch = Batch { id: 7, items: Vec::new() };
    batch.push(1).push(2);
    block_on(batch.renumber());
    assert_eq!(batch.finish(), (8, vec![1, 2]));
}
