//! Numbers the distinct sites of a trace as its events come.

use indexmap::IndexSet;

use super::rows::{Index, Shape, Site};
use crate::event::Attributes;
use crate::symbols::Symbols;

#[derive(Debug)]
pub(super) struct Sites {
    all: IndexSet<Site, foldhash::fast::RandomState>,
    /// Guesses, by the address of the name. Readers keep their names in tables, so most are right, and
    /// checking one is cheaper than hashing two texts and a site.
    guesses: [Option<Index>; 256],
}

impl Default for Sites {
    fn default() -> Self {
        Self { all: IndexSet::default(), guesses: [None; 256] }
    }
}

impl Sites {
    #[inline]
    pub(super) fn find_or_add(
        &mut self,
        attributes: &Attributes<&str>,
        shape: Shape,
        symbols: &mut Symbols,
    ) -> (Index, Site) {
        let &Attributes { domain, name, category, color, payload, .. } = attributes;
        let payload_type = payload.map_or(0, |payload| payload.to_raw().0);
        let site_of = |domain, name| Site { domain, name, category, color, payload_type, shape };

        let guess = &mut self.guesses[name.as_ptr().addr() / 16 % 256];
        if let Some(index) = *guess
            && let site = self.all[index.get()]
            && site == site_of(site.domain, site.name)
            && symbols.is(site.name, name)
            && symbols.is(site.domain, domain)
        {
            return (index, site);
        }
        let site = site_of(symbols.intern(domain), symbols.intern(name));
        (*guess.insert(Index::new(self.all.insert_full(site).0)), site)
    }

    pub(super) fn finish(self) -> Vec<Site> {
        self.all.into_iter().collect()
    }
}
