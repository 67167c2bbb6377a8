//! What rows are called in a table for people: no longer than it takes to tell them apart.

use std::collections::HashSet;

use nvtx_analysis::RangeKey;
use nvtx_model::{Range, RangeKind, Thread};

/// Names the ranges of one table.
pub struct Labels<'a> {
    with_domains: bool,
    /// The domains and names that start/end ranges share with pushed ones.
    of_both_kinds: HashSet<(&'a str, &'a str)>,
}

impl<'a> Labels<'a> {
    pub fn new(keys: impl Iterator<Item = &'a RangeKey> + Clone) -> Self {
        let of_kind = |kind| {
            keys.clone().filter(move |key| key.kind() == kind).map(|key| (key.domain(), key.name()))
        };
        let started: HashSet<_> = of_kind(RangeKind::StartEnd).collect();
        Self {
            with_domains: differ(keys.clone().map(RangeKey::domain)),
            of_both_kinds: of_kind(RangeKind::PushPop)
                .filter(|name| started.contains(name))
                .collect(),
        }
    }

    pub fn of(&self, key: &RangeKey) -> String {
        let label = label(key.domain(), key.name(), self.with_domains);
        match key.kind() {
            _ if !self.of_both_kinds.contains(&(key.domain(), key.name())) => label,
            RangeKind::PushPop => label + " (push/pop)",
            RangeKind::StartEnd => label + " (start/end)",
        }
    }
}

pub fn label(domain: &str, name: &str, with_domain: bool) -> String {
    let name = if name.is_empty() { "(unnamed)" } else { name };
    if with_domain && !domain.is_empty() { format!("{domain}:{name}") } else { name.to_owned() }
}

/// A range's fields, as in `file=a.txt cached=false`.
pub fn fields(range: Range<'_>) -> Option<String> {
    let fields = Vec::from_iter(range.fields().map(|(name, value)| format!("{name}={value}")));
    Some(fields.join(" ")).filter(|text| !text.is_empty())
}

/// A thread's name as it is, for a table to escape.
pub fn thread_name(thread: Thread<'_>) -> String {
    thread.name().map_or_else(|| thread.to_string(), str::to_owned)
}

/// Whether there are two different values.
pub fn differ<T: PartialEq>(mut values: impl Iterator<Item = T>) -> bool {
    values.next().is_some_and(|first| values.any(|value| value != first))
}
