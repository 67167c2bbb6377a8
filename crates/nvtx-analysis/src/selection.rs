//! Which part of a timeline is counted.

use std::fmt;
use std::time::Duration;

use nvtx_model::{Thread, Timeline};

/// Takes a domain and a name.
type NameTest<'a> = &'a dyn Fn(&str, &str) -> bool;

/// A filter by name, thread and time. Each test runs once for a name or a thread, not for each range.
#[derive(Clone, Copy)]
pub struct Selection<'a> {
    /// Whether a domain and name count.
    pub name: NameTest<'a>,
    /// Whether a thread counts.
    pub thread: &'a dyn Fn(Thread<'_>) -> bool,
    /// The start of the window, counted from a timeline's first range or mark.
    pub from: Duration,
    /// The end of the window, likewise.
    pub to: Duration,
}

impl Selection<'_> {
    /// Everything.
    pub const ALL: Self =
        Self { name: &|_, _| true, thread: &|_| true, from: Duration::ZERO, to: Duration::MAX };

    /// Whether each thread counts, by its position.
    pub(super) fn threads(&self, timeline: &Timeline) -> Vec<bool> {
        timeline.threads().map(self.thread).collect()
    }

    /// Whether it leaves out any time.
    pub fn has_window(&self) -> bool {
        (self.from, self.to) != (Duration::ZERO, Duration::MAX)
    }

    /// The window on the clock of `timeline`, whose 0 may be its machine's boot or the year 1970.
    pub fn window(&self, timeline: &Timeline) -> Window {
        let [from, to] = [self.from, self.to].map(|time| time.saturating_add(timeline.start()));
        // Work that a filter hid can come before the first range.
        Window { from: if self.from.is_zero() { self.from } else { from }, to }
    }
}

/// A span of a timeline's clock.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    /// Its start.
    pub from: Duration,
    /// Its end.
    pub to: Duration,
}

impl Window {
    /// Whether an interval lies wholly in it. One that never ended only has to start there.
    pub(super) fn contains(self, start: Duration, end: Option<Duration>) -> bool {
        self.from <= start && end.unwrap_or(start) <= self.to
    }
}

impl fmt::Debug for Selection<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { from, to, .. } = self;
        f.debug_struct("Selection").field("from", from).field("to", to).finish_non_exhaustive()
    }
}

/// Something that is worked out once for all ranges of a site.
#[derive(Debug)]
pub(super) struct BySite<T>(Vec<Option<T>>);

impl<T: Copy> BySite<T> {
    pub(super) fn new() -> Self {
        Self(Vec::new())
    }

    pub(super) fn get_or_insert_with(&mut self, site: usize, make: impl FnOnce() -> T) -> T {
        if site >= self.0.len() {
            self.0.resize(site + 1, None);
        }
        *self.0[site].get_or_insert_with(make)
    }

    pub(super) fn get(&self, site: usize) -> Option<T> {
        *self.0.get(site)?
    }
}
