//! The feature `off`.
#![deny(warnings)]

#[path = "../../macro_cases/programs/tail_temporaries_and_unsafe_attributes_2024.rs"]
mod edition_2024;

use nvtx_runtime::{Domain, nvtx_mark, nvtx_range, nvtx_scope, nvtx_task};

#[test]
fn edition_2024_keeps_its_rules() {
    edition_2024::main();
}

#[test]
fn nothing_is_evaluated_and_what_it_reads_counts_as_used() {
    fn never(_: u8) -> u8 {
        panic!("a payload was evaluated")
    }

    #[nvtx_range(payload = never(a))]
    fn annotated(a: u8, b: u8, c: u8, d: u8) {
        nvtx_scope!("{b}", payload = never(0));
        nvtx_mark!("mark", payload = never(c));
        nvtx_task!(payload = never(d), || ())();
        nvtx_task!(payload = never(own), |own: u8| ())(0);
        drop(Domain::GLOBAL.push("plain"));
    }

    annotated(0, 0, 0, 0);
}

#[test]
fn futures_and_closures_keep_their_size() {
    async fn plain(block: [u8; 64]) -> [u8; 64] {
        async {}.await;
        block
    }

    #[nvtx_range(payload = block.len(), color = auto, polls)]
    async fn annotated(block: [u8; 64]) -> [u8; 64] {
        nvtx_scope!("scope");
        nvtx_task!(async {}).await;
        block
    }

    assert_eq!(size_of_val(&annotated([0; 64])), size_of_val(&plain([0; 64])));
    assert_eq!(size_of_val(&nvtx_task!(payload = 1, || ())), 0);
}

#[test]
#[should_panic = "the feature `off` of nvtx-runtime compiles every annotation away"]
fn capture_says_why_it_fails() {
    let _ = nvtx_capture::capture(|| ());
}
