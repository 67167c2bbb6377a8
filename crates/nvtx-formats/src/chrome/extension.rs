//! What our own export adds to the format, so that it reads back exactly. Viewers ignore it.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Names of metadata entries.
pub(super) const CATEGORY: &str = "nvtx_category";
pub(super) const PROCESS: &str = "nvtx_process";
pub(super) const LOST: &str = "nvtx_lost";
pub(super) const CUT: &str = "nvtx_cut";
pub(super) const LINKS: &str = "nvtx_links";

/// The type, beside those of payloads, of a field that is no number.
pub(super) const PLAIN: &str = "plain";

/// A link mark: its name, the nanoseconds since the one before or else since `ts`, its payload and order.
pub(super) type PackedLink<'a> = (&'a str, i64, u64, u32);

/// The member `nvtx` of an entry.
#[derive(Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub(super) struct Extension<'a> {
    /// That of `args.payload`, or of a counter's value, unless it is `u64`.
    #[serde(skip_serializing_if = "is_default")]
    pub payload_type: Option<&'a str>,
    /// Those of the fields that JSON would leave in doubt.
    #[serde(skip_serializing_if = "is_default")]
    pub types: BTreeMap<Cow<'a, str>, &'a str>,
    #[serde(skip_serializing_if = "is_default")]
    pub unit: Cow<'a, str>,
    #[serde(skip_serializing_if = "is_default")]
    pub category: u32,
    /// How many events of its thread come before it at the same time.
    #[serde(skip_serializing_if = "is_default")]
    pub order: u32,
    /// The same for its end.
    #[serde(skip_serializing_if = "is_default")]
    pub end_order: u32,
    /// It is written as async, but was pushed.
    #[serde(skip_serializing_if = "is_default")]
    pub pushed: bool,
    /// Its end is the exit of its process.
    #[serde(skip_serializing_if = "is_default")]
    pub cut_short: bool,
    /// It was pushed, and a start/end range continued it: the nanosecond and the order at which that
    /// started, and at which this was popped.
    #[serde(skip_serializing_if = "is_default")]
    pub continued: Option<[(u64, u32); 2]>,
    /// The process whose GPU work it is.
    #[serde(skip_serializing_if = "is_default")]
    pub process: Option<u32>,
    /// It is a whole graph, not a kernel.
    #[serde(skip_serializing_if = "is_default")]
    pub graph: bool,
    /// It is only a call of CUDA.
    #[serde(skip_serializing_if = "is_default")]
    pub no_range: bool,
    /// That call waits for a GPU.
    #[serde(skip_serializing_if = "is_default")]
    pub sync: bool,
    /// Those of a [`LINKS`] entry.
    #[serde(skip_serializing_if = "is_default")]
    pub links: Vec<PackedLink<'a>>,
}

/// The `args` of a [`PROCESS`] entry. Its `ts` is when the process ended.
#[cfg(feature = "export")]
#[derive(Debug, Default, PartialEq, Serialize)]
pub(super) struct ProcessFacts<'a> {
    #[serde(skip_serializing_if = "is_default")]
    pub host: Cow<'a, str>,
    #[serde(skip_serializing_if = "is_default")]
    pub rank: Option<u32>,
    /// Nanoseconds from 1970 to time 0.
    #[serde(skip_serializing_if = "is_default")]
    pub wall_clock: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    pub exited: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub status: Option<i32>,
    #[serde(skip_serializing_if = "is_default")]
    pub signal: Option<i32>,
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
