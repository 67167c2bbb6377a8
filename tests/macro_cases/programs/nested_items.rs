//! An item in an annotated body cannot see local variables, so a task in it is handed nothing.
use std::sync::LazyLock;

use nvtx_runtime::{nvtx_range, nvtx_scope, nvtx_task};

use crate::support::{block_on, pause};

struct Width<const N: usize>;

trait Named {
    const NAME: &'static str;
}

impl Named for u8 {
    const NAME: &'static str = "byte";
}

#[nvtx_range(name = T::NAME)]
fn named_by_a_parameter<T: Named>() -> usize {
    nvtx_scope!(<T as Named>::NAME);
    nvtx_task!(name = T::NAME, || T::NAME.len())()
}

#[nvtx_range(color = auto)]
fn items() -> u8 {
    const POINTER: fn() -> u8 = || nvtx_task!(|| 1)();
    const _: () = ();
    static LAZY: LazyLock<u8> = LazyLock::new(|| nvtx_task!(|| 1)());
    thread_local!(static LOCAL: u8 = nvtx_task!(|| 1)());

    fn plain<const N: usize>(_: Width<{ 1 + 1 }>) -> Width<{ 2 + 1 }>
    where
        [u8; N]: Sized,
    {
        nvtx_task!(|| Width)()
    }

    #[nvtx_range(color = auto)]
    fn annotated() -> u8 {
        nvtx_task!(|| 1)()
    }

    #[nvtx_range]
    async fn later() -> u8 {
        nvtx_scope!("scope");
        nvtx_task!(async { 1 }).await
    }

    trait Local {
        const JOB: fn() -> u8;
        fn required(&self) -> u8;
        fn provided(&self) -> u8 {
            nvtx_task!(|| self.required())()
        }
    }

    impl Local for () {
        const JOB: fn() -> u8 = || nvtx_task!(|| 1)();
        fn required(&self) -> u8 {
            nvtx_task!(Self::JOB)()
        }
    }

    mod inner {
        pub fn run() -> u8 {
            nvtx_runtime::nvtx_task!(|| 1)()
        }
    }

    macro_rules! local {
        () => {
            nvtx_task!(|| 1)()
        };
    }

    let inline: fn() -> u8 = const { || nvtx_task!(|| 1)() };
    let pointer: *const u8 = &raw const *LAZY;
    let text: &'static str = stringify!(nvtx_task!(job));
    assert_eq!((text, pointer.is_null()), ("nvtx_task!(job)", false));
    let Width = plain::<0>(Width);
    let constants = POINTER() + *LAZY + LOCAL.with(|local| *local) + inline();
    constants + annotated() + block_on(later()) + ().provided() + inner::run() + local!()
}

#[nvtx_range(color = auto)]
#[nvtx_range(name = "second attribute")]
fn twice_annotated() -> u8 {
    nvtx_scope!("scope", color = auto);
    nvtx_task!(|| nvtx_task!(|| 1)())()
}

#[nvtx_range(payload = a)]
#[nvtx_range(name = "second attribute", polls)]
async fn twice_annotated_later((a, _): (u8, u8), _: u8) -> u8 {
    nvtx_scope!("scope");
    pause().await;
    nvtx_task!(async { a }).await
}

/// A closure around a task still borrows nothing, so it can outlive the function.
#[nvtx_range(color = auto)]
fn escapes() -> impl Fn() -> u8 + Copy + Send + 'static {
    || nvtx_task!(|| 1)()
}

#[nvtx_range(color = auto)]
fn spawns_without_move() -> u8 {
    let thread = std::thread::spawn(|| block_on(async { nvtx_task!(async { 1 }).await }));
    thread.join().unwrap()
}

pub fn main() {
    assert_eq!(named_by_a_parameter::<u8>(), 4);
    assert_eq!(items(), 9);
    assert_eq!(twice_annotated() + block_on(twice_annotated_later((1, 0), 0)), 2);
    assert_eq!(escapes()() + spawns_without_move(), 2);
}
