//! The annotation macros of `nvtx-runtime`. Depend on that crate, which re-exports them.
//!
//! A user's code is passed through as tokens, never printed again from a syntax tree, so that it
//! keeps its meaning, its edition and the places of its errors.
#![forbid(unsafe_code)]

mod args;
mod async_fn;
mod awaits;
mod block;
mod body;
mod carried;
mod closure;
mod color;
mod fields;
mod fragment;
mod function;
mod future_tail;
mod impl_block;
mod item;
mod lints;
mod parameters;
mod returned;
mod signature;
mod site;
mod statement;
mod syntax;
mod task;
mod template;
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
/// that has no attribute of its own. An `async fn`, or a function that returns `impl Future` or a
/// boxed future, is one range from its future's first poll to its completion or drop.
///
/// | argument | values | default |
/// | --- | --- | --- |
/// | `name` | a string, in which `{arg}` interpolates as in `format!`, or a `&str` constant | the function's name after its parent's, such as `File::read` |
/// | `domain` | a string, or the path of a `Domain` | the crate's name |
/// | `payload` | an expression of an integer, float or `bool` type | none |
/// | `fields(…)` | `a`, `b = EXPR`, `c = %EXPR` (`Display`), `d = ?EXPR` (`Debug`), `e = _` (given later by [`nvtx_record!`]) | none |
/// | `color` | `auto` (opens a call), `inherit` (the current call's), `by_name`, a name such as `red`, or `0xRRGGBB` | none |
/// | `category` | a string | none |
/// | `level` | `trace`, `debug` or `info`; the first two are hidden until `NVTX_FILTER` asks for them | `info` |
/// | `crate` | the path to `nvtx_runtime`, if it was renamed | `::nvtx_runtime` |
/// | `polls` | a flag: also show each poll of an async function | |
/// | `err` | a flag: if the function returns `Err`, the range has the fields `outcome` and `error` | |
/// | `sync` | a flag: cover only the call itself, even if it returns a future | |
/// | `skip` | a flag: leave this method of an annotated block alone | |
///
/// A payload, a field or an interpolated name is evaluated before the body, and only if the range is shown.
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
/// A payload, a field or an interpolated name is evaluated where the job is wrapped, or at each run
/// if it names one of the closure's parameters.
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
/// It may be held across an `.await`. Outside an annotated function or an `nvtx_task!`, that makes
/// the future `!Send`.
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

/// Gives or replaces fields of the innermost annotation that it is written in.
///
/// ```
/// # use nvtx_runtime::{nvtx_range, nvtx_record};
/// #[nvtx_range(fields(key, cached = _))]
/// fn get(key: &str) {
///     nvtx_record!(cached = key.starts_with("hot"));
/// }
/// ```
///
/// Fields are written as in `fields(…)`, and `payload = …` gives the payload. They are evaluated only
/// if the range is shown. An `nvtx_scope!` takes them only if it has `fields(…)`.
#[proc_macro]
pub fn nvtx_record(input: TokenStream) -> TokenStream {
    statement::record(input.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Takes one sample of a counter.
///
/// ```
/// # use nvtx_runtime::nvtx_counter;
/// # let queue = [0_u8; 4];
/// nvtx_counter!("queued", queue.len(), unit = "bytes");
/// ```
///
/// The value is an integer, a float or a `bool`, and is evaluated only if the counter is shown. After
/// it come any of `unit`, and `domain`, `level` and `crate` as for [`#[nvtx_range]`](macro@nvtx_range).
#[proc_macro]
pub fn nvtx_counter(input: TokenStream) -> TokenStream {
    statement::counter(input.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}
