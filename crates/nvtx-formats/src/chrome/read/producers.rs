//! The habits of particular writers.

use super::time::nanoseconds;
use crate::chrome::parse::{Document, Entry};

/// The members of the top level that are read.
pub(super) const MEMBERS: [&str; 5] =
    ["baseTimeNanoseconds", "beginningOfTime", "deviceProperties", "distributedInfo", "host_name"];

/// Whether a whole range only sums up others, so that it would count their time twice.
pub(super) fn is_summary(entry: &Entry<'_>) -> bool {
    // Clang's totals, each on a made-up thread, and the span of PyTorch's whole capture.
    entry.name.spelling().starts_with("\"Total ") && entry.args.member("avg ms").given().is_some()
        || entry.cat.is("Trace") && entry.pid.is("Spans")
}

/// Nanoseconds from 1970 to time 0, as PyTorch or Clang gives them.
pub(super) fn wall_clock(document: &Document) -> Option<u64> {
    let pytorch = document.member("baseTimeNanoseconds").text().parse().ok();
    pytorch.or_else(|| nanoseconds(&document.member("beginningOfTime").text())?.try_into().ok())
}

pub(super) fn rank(document: &Document) -> Option<u32> {
    document.member("distributedInfo").member("rank").text().parse().ok()
}

pub(super) fn host(document: &Document) -> String {
    document.member("host_name").text().into_owned()
}
