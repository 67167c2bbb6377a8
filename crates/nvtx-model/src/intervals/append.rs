//! Joins what was collected from two parts of a file.

use super::spans::Spans;
use super::store::{Extra, Item, Kind, Shape, Site};
use crate::symbols::Symbol;

impl Spans {
    /// Adds all that `later` has.
    pub fn append(&mut self, later: Self) {
        let (own, theirs) = (&mut self.store, later.store);
        let mut symbol = |&symbol: &Symbol| own.symbols.intern(theirs.symbols.text(symbol));
        let (others, extras, fields) = (own.others.len(), own.extras.len(), own.fields.len());
        own.others.extend(theirs.others.iter().map(|event| event.map(&mut symbol)));
        own.fields.extend(
            theirs.fields.iter().map(|(name, value)| (symbol(name), value.map(&mut symbol))),
        );
        let key = |key: i64| key + self.started;
        own.parents
            .extend(theirs.parents.into_iter().map(|(own, parent)| (key(own), parent.map(key))));
        own.extras.extend(
            theirs
                .extras
                .into_iter()
                .map(|extra| Extra { fields: extra.fields.map(|place| place + fields), ..extra }),
        );
        let kinds: Vec<(Kind, u32)> = (theirs.kinds.into_iter())
            .map(|kind @ Kind { site, .. }| {
                let location = site.location.map(|(file, line)| (symbol(&file), line));
                let site = Site {
                    domain: symbol(&site.domain),
                    name: symbol(&site.name),
                    location,
                    ..site
                };
                (kind, own.kinds.insert_full(Kind { site, ..kind }).0 as u32)
            })
            .collect();
        for (thread, items) in later.threads {
            self.threads.entry(thread).or_default().extend(items.into_iter().map(|item| {
                let (Kind { shape, has_extra, .. }, kind) = kinds[item.kind as usize];
                let end = match shape {
                    Shape::Anchor => item.end + 2 * self.edges,
                    Shape::Other => item.end + others as i64,
                    Shape::Start | Shape::End => key(item.end),
                    Shape::Pushed | Shape::Mark | Shape::Unmatched(_) => item.end,
                };
                Item {
                    kind,
                    end,
                    word: item.word + if has_extra { extras as u64 } else { 0 },
                    ..item
                }
            }));
        }
        self.started += later.started;
        self.edges += later.edges;
        self.origin = self.origin.min(later.origin);
    }
}
