//! What each distinct name and detail means to each slice.
//!
//! Units that include the same headers repeat each other's events, so a worker resolves a path or
//! runs a regex once for many files.

use std::sync::Arc;

use indexmap::{Equivalent, IndexMap, IndexSet};

use super::paths::Resolver;
use super::{Plan, scope};

type Hasher = foldhash::fast::RandomState;

/// A catalog that has grown past about this many bytes starts again, so that events which no report
/// wants do not pile up.
const BUDGET: usize = 16 << 20;
/// About what an entry takes beside its text.
const OVERHEAD: usize = 160;

/// A name and a key: one row of a report.
pub(super) type RowKey = (Arc<str>, Arc<str>);

/// The events with one name and detail on one side.
#[derive(Clone, Copy, Debug)]
pub(super) struct Kind(u32);

/// What one slice does with a kind of event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Ignored,
    /// It passes the filters, so it counts as a child, but it gets no row.
    Matched,
    Reported,
}

/// An event before its detail is made into a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Spelling<S> {
    pub name: S,
    pub detail: S,
    pub side: usize,
    pub made_up: bool,
}

impl Equivalent<Spelling<Arc<str>>> for Spelling<&str> {
    fn equivalent(&self, kept: &Spelling<Arc<str>>) -> bool {
        let Spelling { ref name, ref detail, side, made_up } = *kept;
        *self == Spelling { name: &**name, detail: &**detail, side, made_up }
    }
}

#[derive(Debug, Default)]
pub(super) struct Catalog {
    /// With each kind's place in `identities`.
    kinds: IndexMap<Spelling<Arc<str>>, u32, Hasher>,
    /// By kind, then by slice.
    roles: Vec<Role>,
    slices: usize,
    /// With each one's row in the ledger, once it has one.
    identities: IndexMap<RowKey, Option<usize>, Hasher>,
    names: IndexSet<Arc<str>, Hasher>,
    pub resolver: Resolver,
    bytes: usize,
}

impl Catalog {
    /// Call it only while no [`Kind`] is in use.
    pub(super) fn forget_if_large(&mut self) {
        if self.bytes > BUDGET {
            *self = Self::default();
        }
    }

    /// The error is a regex's or a symbol's.
    #[inline]
    pub(super) fn kind(&mut self, plan: &Plan, event: Spelling<&str>) -> Result<Kind, String> {
        match self.kinds.get_index_of(&event) {
            Some(index) => Ok(Kind(index as u32)),
            None => self.add(plan, event),
        }
    }

    fn add(&mut self, plan: &Plan, event: Spelling<&str>) -> Result<Kind, String> {
        let Spelling { name, detail, side, made_up } = event;
        let relative = self.resolver.below(&plan.repo_roots[side], detail);
        let is_source = relative.as_ref().is_some_and(|path| !path.starts_with("build/"));
        for slice in &plan.slices {
            let in_scope = |filter| scope::passes(filter, name, detail);
            let matches = slice.filter.matches(name, detail, made_up)?
                && slice.scope_filter.as_ref().map_or(Ok(true), in_scope)?;
            self.roles.push(match matches {
                false => Role::Ignored,
                true if slice.filter.is_file_processing() && !is_source => Role::Matched,
                true => Role::Reported,
            });
        }
        self.slices = plan.slices.len();
        self.bytes += detail.len() + self.slices + OVERHEAD;

        let name = self.names.get(name).cloned().unwrap_or_else(|| {
            self.bytes += name.len();
            let name = Arc::<str>::from(name);
            self.names.insert(Arc::clone(&name));
            name
        });
        let detail = Arc::<str>::from(detail);
        let unresolved = if detail.is_empty() { &name } else { &detail };
        let key = relative.map_or_else(|| Arc::clone(unresolved), Arc::from);
        let entry = self.identities.entry((Arc::clone(&name), key));
        let identity = entry.index() as u32;
        entry.or_default();
        let (kind, _) = self.kinds.insert_full(Spelling { name, detail, side, made_up }, identity);
        Ok(Kind(kind as u32))
    }

    pub(super) fn role(&self, kind: Kind, slice: usize) -> Role {
        self.roles[kind.0 as usize * self.slices + slice]
    }

    /// A number that kinds share, on either side, if they have the same name and key.
    pub(super) fn identity(&self, kind: Kind) -> usize {
        self.kinds[kind.0 as usize] as usize
    }

    pub(super) fn identity_count(&self) -> usize {
        self.identities.len()
    }

    /// The row of `kind` in the ledger. `find` is asked only the first time.
    pub(super) fn row(&mut self, kind: Kind, find: impl FnOnce(&RowKey) -> usize) -> usize {
        let identity = self.identity(kind);
        let (key, row) = self.identities.get_index_mut(identity).expect("a kind has an identity");
        *row.get_or_insert_with(|| find(key))
    }
}
