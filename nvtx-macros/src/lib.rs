//! The annotation macros of `nvtx-runtime`. Depend on that crate, which re-exports them.
//!
//! A user's code is passed through as tokens, never printed again from a syntax tree, so that it
//! keeps its meaning, its edition and the places of its errors.
#![forbid(unsafe_code)]

mod args;
mod async_fn;
mod body;
mod closure;
mod color;
mod fragment;
mod function;
mod future_tail;
mod impl_block;
mod item;
mod lints;
mod parameters;
mod site;
mod statement;
mod syntax;
mod task;
mod tokens;
mod value;

use proc_macro::TokenStream;

/// Shows each call of a function as a range.
///
/// ```
/// use nvtx_runtime::nvtx_range;
///
/// #[nvtx_range(name = "read {path}", payload = size, color = auto)]
/// fn read(path: &str, size: u64) {}
///
/// struct Cache;
///
/// #[nvtx_range(domain = "cache")]
/// impl Cache {
///     async fn fill(&self) {}
///
///     #[nvtx_range(skip)]
///     fn len(&self) -> usize { 0 }
/// }
/// ```
///
/// It goes on any function with a body but a `const fn`. On an `impl` block it goes on each method
/// that has no attribute of its own. An `async fn`, or a function that ends in `async move {…}` or
/// `Box::pin(async …)`, is one range from its future's first poll to its completion or drop.
///
/// | argument | values | default |
/// | --- | --- | --- |
/// | `name` | a string, in which `{arg}` interpolates as in `format!`, or a `&str` constant | the function's name after its parent's, such as `File::read` |
/// | `domain` | a string, or the path of a `Domain` | the crate's name |
/// | `payload` | an expression of an integer, float or `bool` type | none |
/// | `color` | `auto` (opens a call), `inherit` (the current call's), `by_name`, a name such as `red`, or `0xRRGGBB` | none |
/// | `category` | a string | none |
/// | `level` | `trace`, `debug` or `info`; the first two are hidden until `NVTX_FILTER` asks for them | `info` |
/// | `crate` | the path to `nvtx_runtime`, if it was renamed | `::nvtx_runtime` |
/// | `polls` | a flag: also show each poll of an async function | |
/// | `skip` | a flag: leave this method of an annotated block alone | |
///
/// A payload or an interpolated name is evaluated before the body, and only if the range is shown.
#[proc_macro_attribute]
pub fn nvtx_range(args: TokenStream, item: TokenStream) -> TokenStream {
    item::expand(args.into(), item.into()).into()
}

/// Wraps a closure or a future, so that it belongs to the current call wherever it runs.
///
/// ```
/// use nvtx_runtime::{nvtx_range, nvtx_task};
///
/// #[nvtx_range(color = auto)]
/// fn compress(blocks: Vec<Vec<u8>>) {
///     for block in blocks {
///         std::thread::spawn(nvtx_task!(name = "block", payload = block.len(), move || drop(block)));
///     }
/// }
/// ```
///
/// Each run or poll is a range. It takes the arguments of [`#[nvtx_range]`](macro@nvtx_range)
/// before the job. By default it is named `task`, has its call's domain and colour, and has the
/// call's index as payload. Outside any call, the job gets a call to itself.
///
/// A payload or an interpolated name is evaluated where the job is wrapped, or at each run if it
/// names one of the closure's parameters.
///
/// A closure keeps its kind, its captures, `Copy` and `Clone`; it no longer coerces to a `fn`
/// pointer. A job that is not written in place must be a future or take no arguments.
#[proc_macro]
pub fn nvtx_task(input: TokenStream) -> TokenStream {
    task::expand(input.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Opens a range that lasts to the end of the block.
///
/// ```
/// # use nvtx_runtime::nvtx_scope;
/// for step in 0..3 {
///     nvtx_scope!("step", payload = step);
/// }
/// ```
///
/// After the name it takes the arguments of [`#[nvtx_range]`](macro@nvtx_range).
///
/// It may be held across an `.await` only in an annotated function or in an `nvtx_task!`, where it
/// is a start/end range. Elsewhere it makes the future `!Send`, and futures that take turns on one
/// thread would close each other's ranges: annotate the function, or use `Domain::start`.
#[proc_macro]
pub fn nvtx_scope(input: TokenStream) -> TokenStream {
    statement::scope(input.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Marks an instant.
///
/// ```
/// # use nvtx_runtime::nvtx_mark;
/// # let attempt = 2;
/// nvtx_mark!("retry", payload = attempt, color = red);
/// ```
///
/// After the name it takes the arguments of [`#[nvtx_range]`](macro@nvtx_range).
#[proc_macro]
pub fn nvtx_mark(input: TokenStream) -> TokenStream {
    statement::mark(input.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}
