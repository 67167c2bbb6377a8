//! Which part of a timeline is counted.

use std::fmt;
use std::time::Duration;

use nvtx_model::{Range, Thread, Timeline};

use super::fields::{Condition, Item};
use super::group::Grouping;
use super::naming::Naming;

/// Takes a domain, and then a range's name and its row's.
type NameTest<'a> = &'a (dyn Fn(&str, [&str; 2]) -> bool + Sync);

/// A filter by name, thread, time and fields, and how what passes is put into rows.
///
/// The tests of names and threads run once for each of those, not for each range.
#[derive(Clone, Copy)]
pub struct Selection<'a> {
    /// Whether a domain and name count.
    pub name: NameTest<'a>,
    /// Whether a name is why it does not, which also leaves out the GPU work launched within.
    pub excludes: &'a (dyn Fn([&str; 2]) -> bool + Sync),
    /// Whether a thread counts.
    pub thread: &'a (dyn Fn(Thread<'_>) -> bool + Sync),
    /// The start of the window, counted from a timeline's first range or mark.
    pub from: Duration,
    /// The end of the window, likewise.
    pub to: Duration,
    /// What fields must hold.
    pub conditions: &'a [Condition],
    /// Which names share a row.
    pub naming: Naming,
    /// What splits those rows.
    pub grouping: Option<Grouping<'a>>,
}

impl Selection<'_> {
    /// Everything.
    pub const ALL: Self = Self {
        name: &|_, _| true,
        excludes: &|_| false,
        thread: &|_| true,
        from: Duration::ZERO,
        to: Duration::MAX,
        conditions: &[],
        naming: Naming::Site,
        grouping: None,
    };

    /// Whether a range or mark counts, whatever its time.
    pub fn accepts(&self, range: Range<'_>) -> bool {
        (self.name)(
            range.domain(),
            [range.name(), &self.naming.name(range.name(), range.template())],
        ) && (self.thread)(range.thread())
            && self.passes(Item::Range(range))
    }

    #[inline]
    pub(crate) fn passes(&self, item: Item<'_>) -> bool {
        self.conditions.iter().all(|condition| condition.passes(item))
    }

    /// The window on the clock of `timeline`, whose 0 may be its machine's boot or the year 1970.
    pub(crate) fn window(&self, timeline: &Timeline) -> Window {
        let [from, to] = [self.from, self.to].map(|time| {
            time.saturating_add(timeline.start()).as_nanos().try_into().unwrap_or(u64::MAX)
        });
        // Work that a filter hid can come before the first range.
        Window { from: if self.from.is_zero() { 0 } else { from }, to }
    }
}

/// A span of a timeline's clock, in nanoseconds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Window {
    pub from: u64,
    pub to: u64,
}

impl Window {
    /// Whether an interval lies wholly in it. One that never ended only has to start there.
    #[inline]
    pub(crate) fn contains(self, start: u64, end: Option<u64>) -> bool {
        self.from <= start && end.unwrap_or(start) <= self.to
    }

    #[inline]
    pub(crate) fn holds(self, range: Range<'_>) -> bool {
        let (start, end) = range.nanos();
        self.contains(start, end)
    }
}

impl fmt::Debug for Selection<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { from, to, .. } = self;
        f.debug_struct("Selection").field("from", from).field("to", to).finish_non_exhaustive()
    }
}
