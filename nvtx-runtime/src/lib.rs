//! NVTX annotations for NVIDIA's Nsight profilers. Each call gets its own colour, and its tasks
//! carry that colour on every worker. With no profiler attached, an annotation only tests a flag.
//!
//! ```
//! use nvtx_runtime::{nvtx_range, nvtx_task};
//!
//! #[nvtx_range(payload = data.len(), color = auto)]
//! fn sum(data: &[u64]) -> u64 {
//!     std::thread::scope(|scope| {
//!         let workers: Vec<_> = data
//!             .chunks(2)
//!             .map(|chunk| scope.spawn(nvtx_task!(move || chunk.iter().sum::<u64>())))
//!             .collect();
//!         workers.into_iter().map(|worker| worker.join().unwrap()).sum()
//!     })
//! }
//!
//! assert_eq!(sum(&[1, 2, 3, 4]), 10);
//! ```
//!
//! - [`#[nvtx_range]`](nvtx_range) goes on a function, a method or an `impl` block, and lists the
//!   arguments that the macros share.
//! - [`nvtx_task!`] wraps a closure or a future that will run elsewhere.
//! - [`nvtx_scope!`] covers the rest of a block, and [`nvtx_mark!`] is an instant.
//! - [`nvtx_record!`] gives a range fields that are known late, and [`nvtx_counter!`] samples a counter.
//! - [`Domain`] does the same without macros.
//!
//! # Choosing what is shown
//!
//! `NVTX_FILTER=io=debug,noisy=off,info` shows the domain `io` down to level `debug`, nothing of
//! `noisy`, and the others at `info`, which is the default.
//!
//! # Features
//!
//! - `tracing`: a layer that shows `tracing`'s spans as ranges.
//! - `off`: compiles every annotation away, and still checks its arguments.
//! - `nvtx`: reaches the profiler through NVIDIA's `nvtx` crate. That needs libclang, and cannot
//!   tell that no profiler is there, so payloads are always evaluated.

mod attributes;
mod backend;
mod bindings;
mod call;
mod cold;
mod cold_box;
mod color;
mod counter;
mod counter_site;
mod domain;
mod fields;
mod filter;
mod function_name;
mod future;
mod links;
mod payload;
mod per_thread;
mod range;
mod registry;
mod replay;
mod set;
mod shortcut;
mod site;
mod stack;
mod task;
mod text;
mod thread;
mod token;
#[cfg(feature = "tracing")]
pub mod tracing;

pub use attributes::Attributes;
pub use color::Color;
pub use domain::{Domain, PushedRange, StartedRange};
pub use fields::Value;
pub use filter::Level;
pub use nvtx_macros::{nvtx_counter, nvtx_mark, nvtx_range, nvtx_record, nvtx_scope, nvtx_task};
pub use nvtx_protocol::Payload;

/// What the macros expand to, and what the other `nvtx-*` crates use. Not stable.
#[doc(hidden)]
pub mod __private {
    pub use std::any::type_name;
    pub use std::convert::identity;
    pub use std::future::{IntoFuture, Pending};
    pub use std::option::Option::{None, Some};
    pub use std::{file, format_args, line, module_path, option_env, unreachable};

    pub use crate::__nvtx_awaited as awaited;
    pub use crate::backend::{OFF, functions};
    pub use crate::call::{CallToken, WrittenIn};
    pub use crate::counter_site::CounterSite;
    pub use crate::fields::{Key, NoFields, Record};
    pub use crate::filter::Filter;
    pub use crate::future::{
        AsyncScope, Awaited, Boxed, Checked, Instrumented, IsNoFuture, IsSomeFuture, Returned,
        Tracker, Unchecked, Witness, end_the_closure_in_an_async_block_or_add_sync,
    };
    pub use crate::links::{emit_link, new_copy_number};
    pub use crate::payload::{Number, evaluate};
    pub use crate::range::{Details, check_result, if_attached, out_of_line, run_once};
    pub use crate::replay::{domain_handle, pop_with, register_site, sample, with_fields};
    pub use crate::site::{Name, Site, Spec};
    pub use crate::stack::Hold;
    pub use crate::task::{IsClosure, IsFuture, IsNeither, Prepared, Probe};
    pub use crate::text::Text;
    pub use crate::thread::os_id as os_thread_id;
}
