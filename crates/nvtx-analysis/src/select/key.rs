//! What makes ranges the same row.

use std::fmt;
use std::sync::Arc;

use nvtx_model::{Printable, RangeKind};

use super::group::Group;

/// A domain, a name and a kind. It prints as `domain:name`, or as `name` in the default domain.
///
/// The kind is part of it because an async function annotated with `polls` has a start/end range and
/// pushed ranges of one name, which measure different things.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RangeKey {
    domain: Arc<str>,
    name: Arc<str>,
    kind: RangeKind,
    group: Option<Arc<Group>>,
}

impl RangeKey {
    /// It shares its domain's text with `neighbour`, if that is the same.
    pub(super) fn new(domain: &str, name: &str, kind: RangeKind, neighbour: Option<&Self>) -> Self {
        let shared = neighbour.map(|key| &key.domain).filter(|own| ***own == *domain);
        let domain = shared.map_or_else(|| domain.into(), Arc::clone);
        Self { domain, name: name.into(), kind, group: None }
    }

    pub(super) fn in_group(&self, group: Option<Group>) -> Self {
        Self { group: group.map(Arc::new), ..self.clone() }
    }

    pub(crate) fn renamed(&self, name: &str) -> Self {
        Self { name: name.into(), ..self.clone() }
    }

    /// The domain's name; empty for NVTX's default domain.
    #[must_use]
    pub fn domain(&self) -> &str {
        &self.domain
    }

    /// The ranges' name, or the template that their names were made from.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How they were opened and closed.
    #[must_use]
    pub fn kind(&self) -> RangeKind {
        self.kind
    }

    /// Their value of the field that splits rows.
    #[doc(hidden)]
    pub fn group(&self) -> Option<&Group> {
        self.group.as_deref()
    }
}

impl fmt::Display for RangeKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.domain.is_empty() {
            write!(f, "{}:", Printable(&self.domain))?;
        }
        Printable(if self.name.is_empty() { "(unnamed)" } else { &self.name }).fmt(f)?;
        let group = self.group().map(|group| format!(" ({} = {group})", group.field));
        Printable(&group.unwrap_or_default()).fmt(f)
    }
}
