//! Generated code neither trips a lint nor allows one, so any lint may be forbidden.
#![forbid(
    dead_code,
    let_underscore_drop,
    missing_copy_implementations,
    non_camel_case_types,
    non_snake_case,
    non_upper_case_globals,
    redundant_semicolons,
    trivial_casts,
    unreachable_code,
    unreachable_patterns,
    unsafe_code,
    unused_assignments,
    unused_braces,
    unused_imports,
    unused_mut,
    unused_parens,
    unused_qualifications,
    unused_results,
    unused_variables,
    clippy::all,
    clippy::pedantic,
    clippy::nursery,
    clippy::allow_attributes,
    clippy::let_underscore_must_use,
    clippy::let_underscore_untyped,
    clippy::shadow_unrelated,
    clippy::unreachable,
    clippy::wildcard_enum_match_arm
)]
use std::future::Future;

use nvtx_runtime::{Domain, nvtx_counter, nvtx_mark, nvtx_range, nvtx_record, nvtx_scope, nvtx_task};

use crate::support::{block_on, pause, poll_once};

static IO: Domain = Domain::new("io");
const NAME: &str = "constant";

#[nvtx_range(name = "{text}", domain = IO, payload = size, color = 0x123456, category = "c")]
fn everything(text: &str, size: u64) -> usize {
    const LOCAL: usize = 1;
    nvtx_scope!(NAME, level = debug, color = auto);
    nvtx_mark!("mark {text}", payload = size, color = by_name);
    let held = || text.len();
    let wrapped = nvtx_task!(name = "{size}", payload = size, held);
    let written = nvtx_task!(name = "{part}", payload = part, |part: usize| part + LOCAL);
    written(wrapped())
}

#[nvtx_range]
fn returns_nothing(values: &mut Vec<u8>) {
    [1, 2].into_iter().for_each(nvtx_task!(|value| values.push(value)));
    [3, 4].into_iter().for_each(nvtx_task!(|value| {
        values.push(value);
        values.push(0);
    }));
}

#[nvtx_range(name = "{left}", payload = size, polls)]
async fn later(_unused: u8, _: u8, (left, mut right): (String, u8), mut size: u8) -> u8 {
    nvtx_scope!("scope", payload = size);
    nvtx_task!(pause()).await;
    nvtx_task!(async { right += 1 }).await;
    size += right;
    nvtx_task!(payload = size, async |more: u8| size + more)(1).await
}

#[nvtx_range(payload = used)]
async fn part_of_a_pattern((used, other): (u8, u8)) -> u8 {
    pause().await;
    used + other
}

#[nvtx_range]
async fn forever() -> ! {
    loop {
        pause().await;
    }
}

#[nvtx_range]
fn by_hand(value: u8) -> impl Future<Output = u8> {
    let doubled = value * 2;
    async move { doubled }
}

#[nvtx_range(name = "parse {text}", err, fields(%text, digits = text.len(), valid = _))]
fn with_fields(text: &str) -> Result<u8, std::num::ParseIntError> {
    nvtx_counter!("digits", text.len(), unit = "bytes");
    nvtx_record!(valid = !text.is_empty());
    nvtx_scope!("scope", fields(?text, number = _));
    let number = nvtx_task!(fields(text, part), |part: &str| part.parse())(text)?;
    nvtx_record!(number, payload = number);
    Ok(number)
}

#[nvtx_range(err)]
fn forwarded(text: &str) -> impl Future<Output = Result<u8, std::num::ParseIntError>> {
    std::future::ready(with_fields(text))
}

struct Meter(Vec<u8>);

#[nvtx_range(payload = self.0.len())]
impl Meter {
    fn first(&self) -> u8 {
        self.0[0]
    }

    async fn into_first(self) -> u8 {
        pause().await;
        self.first()
    }
}

pub fn main() {
    assert_eq!(everything("ab", 1), 3);
    let mut values = Vec::new();
    returns_nothing(&mut values);
    assert_eq!(block_on(later(0, 0, (String::new(), 1), 2)), 5);
    assert_eq!(block_on(part_of_a_pattern((1, 2))), 3);
    assert!(poll_once(Box::pin(forever()).as_mut()).is_pending());
    assert_eq!(block_on(by_hand(2)), 4);
    assert_eq!(block_on(forwarded("7")), Ok(7));
    assert_eq!(block_on(Meter(values).into_first()), 1);
}
