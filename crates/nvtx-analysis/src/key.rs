//! What makes ranges the same row.

use std::fmt;
use std::sync::Arc;

use nvtx_model::{Printable, Range, RangeKind};

/// A domain, a name and a kind. It prints as `domain:name`, or as `name` in the default domain.
///
/// The kind is part of it because an async function annotated with `polls` has a start/end range and
/// pushed ranges of one name, which measure different things.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RangeKey {
    domain: Arc<str>,
    name: Arc<str>,
    kind: RangeKind,
}

impl RangeKey {
    /// The key of `range`. It shares its domain's text with `neighbour`, if that is the same.
    pub(super) fn of(range: Range<'_>, neighbour: Option<&Self>) -> Self {
        let shared = neighbour.map(|key| &key.domain).filter(|domain| ***domain == *range.domain());
        Self {
            domain: shared.map_or_else(|| range.domain().into(), Arc::clone),
            name: range.name().into(),
            kind: range.kind(),
        }
    }

    /// The domain's name; empty for NVTX's default domain.
    #[must_use]
    pub fn domain(&self) -> &str {
        &self.domain
    }

    /// The ranges' name.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How they were opened and closed.
    #[must_use]
    pub fn kind(&self) -> RangeKind {
        self.kind
    }
}

impl fmt::Display for RangeKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.domain.is_empty() {
            write!(f, "{}:", Printable(&self.domain))?;
        }
        Printable(if self.name.is_empty() { "(unnamed)" } else { &self.name }).fmt(f)
    }
}
