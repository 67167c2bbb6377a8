//! Finds the row of each range.

use foldhash::HashMap;
use indexmap::IndexMap;
use nvtx_model::{Range, RangeKind, Thread, Timeline, Value};

use super::fields::Item;
use super::key::RangeKey;
use super::selection::{Selection, Window};

/// The rows of a report while it is summed up.
pub(crate) type Rows<T> = IndexMap<RangeKey, T, foldhash::fast::RandomState>;

/// What a site's name says of its ranges.
#[derive(Clone, Copy, Debug)]
enum Verdict {
    Unknown,
    Out,
    /// Its place among the names.
    In(u32),
}

/// A [`Selection`] at work on one timeline.
pub(crate) struct Selector<'t, 's> {
    selection: &'s Selection<'s>,
    /// By position.
    threads: Vec<bool>,
    pub window: Window,
    /// Whether pushed and start/end ranges of one name have a row each.
    tells_kinds: bool,
    sites: Vec<Verdict>,
    /// The keys before grouping, each with its row if that is not split.
    names: Rows<Option<usize>>,
    groups: HashMap<(usize, Option<Value<&'t str>>), usize>,
}

impl<'t, 's> Selector<'t, 's> {
    pub(crate) fn new(
        timeline: &'t Timeline,
        selection: &'s Selection<'s>,
        tells_kinds: bool,
    ) -> Self {
        let (sites, names, groups) = Default::default();
        let threads = timeline.threads().map(selection.thread).collect();
        Self {
            selection,
            threads,
            window: selection.window(timeline),
            tells_kinds,
            sites,
            names,
            groups,
        }
    }

    #[inline]
    pub(crate) fn has_thread(&self, thread: Thread<'_>) -> bool {
        self.threads[thread.position()]
    }

    /// Whether a range or mark counts, the window apart.
    #[inline]
    pub(crate) fn has(&mut self, range: Range<'t>) -> bool {
        self.name_of(range).is_some()
    }

    /// The row of a range or mark that counts, the window apart.
    #[inline]
    pub(crate) fn row<T: Default>(
        &mut self,
        range: Range<'t>,
        rows: &mut Rows<T>,
    ) -> Option<usize> {
        let name = self.name_of(range)?;
        self.names[name].or_else(|| Some(self.find_row(name, Item::Range(range), rows)))
    }

    /// The row of something that is no range, if it counts.
    pub(crate) fn other_row<T: Default>(
        &mut self,
        domain: &str,
        name: &str,
        item: Item<'t>,
        rows: &mut Rows<T>,
    ) -> Option<usize> {
        // A number in a counter's name tells it from the others, so the name is its own template.
        let name = self
            .judge(domain, name, Some(name), RangeKind::PushPop)
            .filter(|_| self.selection.passes(item))?;
        Some(self.find_row(name, item, rows))
    }

    #[inline]
    fn name_of(&mut self, range: Range<'t>) -> Option<usize> {
        let name = match self.sites.get(range.site_position()) {
            Some(&Verdict::In(name)) => name as usize,
            Some(Verdict::Out) => return None,
            Some(Verdict::Unknown) | None => self.judge_site(range)?,
        };
        (self.has_thread(range.thread()) && self.selection.passes(Item::Range(range)))
            .then_some(name)
    }

    fn judge_site(&mut self, range: Range<'t>) -> Option<usize> {
        let kind = if self.tells_kinds { range.kind() } else { RangeKind::PushPop };
        let (site, name) = (
            range.site_position(),
            self.judge(range.domain(), range.name(), range.template(), kind),
        );
        self.sites.resize(self.sites.len().max(site + 1), Verdict::Unknown);
        self.sites[site] = name.map_or(Verdict::Out, |name| Verdict::In(name as u32));
        name
    }

    fn judge(
        &mut self,
        domain: &str,
        text: &str,
        template: Option<&str>,
        kind: RangeKind,
    ) -> Option<usize> {
        let Selection { naming, name: accepts, .. } = self.selection;
        let name = naming.name(text, template);
        accepts(domain, [text, &name]).then(|| {
            let neighbour = self.names.last().map(|(key, _)| key);
            let key = RangeKey::new(naming.domain(domain), &name, kind, neighbour);
            place(&mut self.names, key)
        })
    }

    fn find_row<T: Default>(&mut self, name: usize, item: Item<'t>, rows: &mut Rows<T>) -> usize {
        let (key, whole) = self.names.get_index_mut(name).expect("a name has its place");
        let Some(grouping) = self.selection.grouping else {
            return *whole.get_or_insert_with(|| place(rows, key.clone()));
        };
        let value = grouping.value(item);
        let new_row = || place(rows, key.in_group(value.map(|value| grouping.group(value))));
        *self.groups.entry((name, value)).or_insert_with(new_row)
    }
}

fn place<T: Default>(rows: &mut Rows<T>, key: RangeKey) -> usize {
    let entry = rows.entry(key);
    let place = entry.index();
    entry.or_default();
    place
}
