//! A `macro_rules!` fragment keeps its meaning wherever it stands in annotated code.
#![allow(clippy::redundant_pub_crate, reason = "every kind of `$vis` is tried")]
#![allow(clippy::let_and_return, reason = "so is a `$stmt` that binds")]
use std::future::Future;

use nvtx_runtime::{nvtx_mark, nvtx_range, nvtx_scope, nvtx_task};

use crate::support::{block_on, pause};

/// Each body that holds a task or scope is taken apart and put together again.
macro_rules! everywhere {
    ([$($fragments:tt)*] [$($values:tt)*] $type:ty, $expected:expr, $($body:tt)*) => {{
        macro_rules! define {
            ($($fragments)*) => {
                #[nvtx_range]
                fn untouched() -> $type { $($body)* }

                #[nvtx_range]
                fn walked() -> $type { nvtx_scope!("scope"); $($body)* }

                #[nvtx_range]
                async fn later() -> $type { nvtx_task!(pause()).await; $($body)* }

                #[nvtx_range]
                fn by_hand() -> impl Future<Output = $type> {
                    nvtx_mark!("made");
                    async { nvtx_scope!("scope"); $($body)* }
                }

                fn in_a_task() -> $type { nvtx_task!(|| { nvtx_scope!("scope"); $($body)* })() }
            };
        }
        define!($($values)*);
        let results = [untouched(), walked(), block_on(later()), block_on(by_hand()), in_a_task()];
        assert_eq!(results, [$expected; 5], "{}", stringify!($($body)*));
    }};
}

struct Point {
    x: i32,
}

fn precedence() {
    everywhere!([$e:expr] [1 + 2] i32, 6, $e * 2);
    everywhere!([$e:expr] [1 + 2] i32, 7, 10 - $e);
    everywhere!([$e:expr] [1 + 2] i32, -3, -$e);
    everywhere!([$e:expr] [1_i32 - 4] i32, 3, $e.abs());
    everywhere!([$e:expr] [-4_i32] i32, 4, $e.abs());
    everywhere!([$e:literal] [-4_i32] i32, 4, $e.abs());
    everywhere!([$e:expr] [b'a' + 2] char, 'c', $e as char);
    everywhere!([$e:expr] [1..4] i32, 6, $e.sum());
    everywhere!([$e:expr] [|n: i32| n + 1] i32, 3, $e(2));
    everywhere!([$e:expr] [&[1, 2]] i32, 2, $e[1]);
    everywhere!([$e:expr] [1 < 2] bool, false, false == $e);
    everywhere!([$e:expr] [if 1 < 2 { 1 } else { 2 }] i32, 2, 4 - $e - 1);
    everywhere!([$e:expr] [Point { x: 1 }] i32, 1, match $e { Point { x } => x });
    everywhere!([$e:expr] [Point { x: 1 }] i32, 1, if $e.x > 0 { 1 } else { 0 });
    everywhere!([$e:expr] [1 > 2 || 2 > 1] i32, 1, if let true = $e { 1 } else { 0 });
    everywhere!([$e:expr] [1 + 2] &'static str, "1 + 2", stringify!($e));
    everywhere!([$t:ty] [dyn Fn() -> i32 + Sync] i32, 1, let job: &$t = &|| 1; job());
    everywhere!([$t:ty] [Vec<u8>] usize, 0, <$t>::new().len());
    everywhere!([$t:ty] [usize] bool, true, 1_u8 as $t < 2);
    everywhere!([$p:pat] [1 | 2] i32, 2, match 2 { n @ $p => n, _ => 0 });
    everywhere!([$p:pat] [1..=2] i32, 1, match &2 { &$p => 1, _ => 0 });
    everywhere!([$s:stmt, $n:ident] [let n = 4, n] i32, 4, $s $n);
    everywhere!([$b:block] [{ 2 }] i32, 2, if 1 < 2 $b else { 0 });
    everywhere!([$b:block] [{}] i32, 1, let n = &mut 0; for _ in 0..2 $b *n += 1; $b *n);
    everywhere!([$e:expr] [if 1 < 2 { 1 } else { 2 }] i32, 2, nvtx_task!(|| $e * 2)());
    everywhere!([$e:expr] [match 1 { 1 => 1, _ => 2 } + 1] i32, 2, nvtx_task!(|| $e)());
    everywhere!([$b:block] [{ 1 }] i32, 3, nvtx_task!(|| $b + 1)() + nvtx_task!(|| $b)());
    everywhere!([$l:lifetime] ['outer] i32, 1, $l: loop { break $l 1; });
    everywhere!([$i:item] [fn inner() -> i32 { nvtx_task!(|| 1)() }] i32, 1, $i inner());
}

macro_rules! function {
    ($(#[$meta:meta])* $vis:vis fn $name:ident($($pattern:pat => $type:ty),*) -> $output:ty $body:block) => {
        #[nvtx_range(name = concat!("generated ", stringify!($name)))]
        $(#[$meta])*
        $vis fn $name($($pattern: $type),*) -> $output $body

        mod $name {
            use super::*;

            #[nvtx_range]
            $(#[$meta])*
            pub async fn later($($pattern: $type),*) -> $output {
                pause().await;
                $body
            }
        }
    };
}

function!(fn private(a => u8, (b, _) => (u8, u8)) -> u8 { nvtx_task!(|| a + b)() });
function!(#[inline] pub(crate) fn visible(mut a => u8) -> u8 { a += 1; a });

macro_rules! annotate {
    ($($item:item)*) => { $(#[nvtx_range] $item)* };
}

macro_rules! methods {
    ($type:ty: $($method:item)*) => {
        #[nvtx_range(domain = "methods")]
        impl $type { $($method)* }
    };
}

annotate! {
    /// Has attributes of its own.
    #[inline]
    pub fn item(n: u8) -> u8 { nvtx_task!(move || n)() }

    async fn async_item(n: u8, _: u8) -> u8 { pause().await; n }

    impl Point {
        fn x(&self) -> i32 { self.x }
    }
}

methods! { Point:
    const ORIGIN: Self = Self::new(0);
    const fn new(x: i32) -> Self { Self { x } }
    pub async fn doubled(&self) -> i32 { pause().await; self.x * 2 }
    #[nvtx_range(skip)]
    const fn skipped() {}
}

macro_rules! arguments {
    ($name:literal, $domain:expr, $color:expr, $level:ident, $payload:expr, $abi:literal, $body:block) => {
        #[nvtx_range(name = $name, domain = $domain, color = $color, level = $level)]
        extern $abi fn with_arguments() -> u8 $body

        #[nvtx_range(payload = $payload * 2)]
        async fn with_block() -> u8 $body
    };
}

arguments!("named", "domain", red, debug, 1 + 2, "C", { nvtx_task!(|| 9)() });

macro_rules! job {
    ($job:expr) => {
        nvtx_task!(name = "from a macro", $job)
    };
    ($parameter:pat => $body:expr) => {
        nvtx_task!(|$parameter| $body * 2)
    };
}

pub fn main() {
    precedence();
    assert_eq!(private(1, (2, 0)) + block_on(private::later(1, (2, 0))), 6);
    assert_eq!(visible(1) + block_on(visible::later(1)), 4);
    assert_eq!(item(1) + block_on(async_item(2, 0)), 3);
    assert_eq!(Point::ORIGIN.x() + block_on(Point::new(2).doubled()), 4);
    Point::skipped();
    assert_eq!(with_arguments(), 9);
    assert_eq!(block_on(with_block()), 9);
    assert_eq!(["ab"].map(job!(|word| word.len())), [2]);
    assert_eq!([(1, 2)].map(job!((a, b) => a + b)), [6]);
    assert_eq!(block_on(job!(async { 1 })), 1);
}
