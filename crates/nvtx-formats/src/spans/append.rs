//! Joins what was collected from two parts of a file.

use nvtx_model::Symbol;

use super::{Item, Shape, Site, Spans};

impl Spans {
    pub(crate) fn append(&mut self, later: Self) {
        let (own, theirs) = (&mut self.tables, later.tables);
        let mut symbol = |&symbol: &Symbol| own.symbols.intern(theirs.symbols.text(symbol));
        let first_other = own.others.len() as i64;
        own.others.extend(theirs.others.iter().map(|event| event.map(&mut symbol)));
        let kinds: Vec<(Shape, u32)> = (theirs.kinds.into_iter())
            .map(|(shape, site)| {
                let site = site.map(|site| Site {
                    domain: symbol(&site.domain),
                    name: symbol(&site.name),
                    ..site
                });
                (shape, own.kinds.insert_full((shape, site)).0 as u32)
            })
            .collect();
        for (thread, items) in later.threads {
            self.threads.entry(thread).or_default().extend(items.into_iter().map(|item| {
                let (shape, kind) = kinds[item.kind as usize];
                let end = match shape {
                    Shape::Start | Shape::End => item.end + self.last_id,
                    Shape::Other => item.end + first_other,
                    Shape::Range | Shape::Push | Shape::Pop | Shape::Mark => item.end,
                };
                Item { kind, end, ..item }
            }));
        }
        self.last_id += later.last_id;
        self.origin = self.origin.min(later.origin);
    }
}
