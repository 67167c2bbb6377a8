//! Annotated async functions that await each other take the stack, and the depth in the compiler,
//! that bare ones do.
use std::future::Future;
use std::hint::black_box;

use nvtx_runtime::nvtx_range;

use crate::support::{block_on, pause};

/// Holds a large buffer, and says where the stack ends.
async fn leaf() -> usize {
    #[inline(never)]
    fn stack_address() -> usize {
        let local = 0_u8;
        black_box(&raw const local).addr()
    }

    let buffer = [0_u8; 8192];
    pause().await;
    black_box(&buffer);
    stack_address()
}

macro_rules! foreign {
    () => {};
}

macro_rules! chain {
    ($(#[$attribute:meta])? { $($first:tt)* } $last:ident) => {
        use super::leaf as $last;
    };
    ($(#[$attribute:meta])? { $($first:tt)* } $name:ident $next:ident $($rest:ident)*) => {
        chain!($(#[$attribute])? { $($first)* } $next $($rest)*);
        $(#[$attribute])?
        pub async fn $name() -> usize {
            $($first)*
            $next().await
        }
    };
}

mod bare {
    chain!({} a b c d e f g h i j end);
}

mod in_place {
    chain!(#[super::nvtx_range(color = auto)] {} a b c d e f g h i j end);
}

mod moved {
    chain!(#[super::nvtx_range(color = auto)] { foreign!(); } a b c d e f g h i j end);
}

mod long {
    chain! {
        #[super::nvtx_range] {}
        a b c d e f g h i j k l m n o p q r s t u v w x y z aa ab ac ad ae af ag ah ai end
    }
}

fn stack_taken(future: impl Future<Output = usize> + Send) -> usize {
    let future = Box::pin(future);
    let top = black_box(&raw const future).addr();
    top.abs_diff(block_on(future))
}

#[nvtx_range]
pub fn main() {
    let bare = stack_taken(bare::a());
    // Optimised, a chain takes next to nothing, and the tracker's few calls would outweigh that.
    let allowed = (bare + bare / 4).max(bare + 4096);
    for annotated in [stack_taken(in_place::a()), stack_taken(moved::a())] {
        assert!(annotated <= allowed, "{annotated} bytes, and {bare} without annotations");
    }
    assert!(stack_taken(long::a()) > 0);
}
