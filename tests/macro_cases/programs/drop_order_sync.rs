//! Locals, tail temporaries and parameters (named, unused and `_`) drop in the usual order.
use nvtx_runtime::nvtx_range;
use std::cell::RefCell;

thread_local!(static LOG: RefCell<Vec<&'static str>> = const { RefCell::new(Vec::new()) });

fn note(what: &'static str) {
    LOG.with_borrow_mut(|log| log.push(what));
}

fn drain() -> String {
    LOG.take().join(" ")
}

struct Noisy(&'static str);

impl Drop for Noisy {
    fn drop(&mut self) {
        note(self.0);
    }
}

#[nvtx_range]
fn parameters(_first: Noisy, _: Noisy, third: Noisy) {
    let _local = Noisy("local");
    assert_eq!(third.0, "third");
    note("body");
}

// In edition 2021 the tail temporary outlives the locals.
#[nvtx_range(name = "tail")]
fn tail_temporary(_param: Noisy) -> usize {
    let _local = Noisy("local");
    Noisy("temp").0.len()
}

#[nvtx_range]
fn used_in_reverse(a: Noisy, b: Noisy) -> usize {
    b.0.len() + a.0.len()
}

#[nvtx_range]
fn hands_one_back(keep: Noisy, _discard: Noisy) -> Noisy {
    keep
}

pub fn main() {
    parameters(Noisy("first"), Noisy("second"), Noisy("third"));
    assert_eq!(drain(), "body local third second first");

    assert_eq!(tail_temporary(Noisy("param")), 4);
    assert_eq!(drain(), "local temp param");

    assert_eq!(used_in_reverse(Noisy("a"), Noisy("b")), 2);
    assert_eq!(drain(), "b a");

    let kept = hands_one_back(Noisy("kept"), Noisy("discarded"));
    assert_eq!(drain(), "discarded");
    drop(kept);
    assert_eq!(drain(), "kept");
}
