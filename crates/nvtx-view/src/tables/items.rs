//! The ranges, marks and GPU operations, with their sites and the rows of `nvtx report` that they count in.

use std::borrow::Cow;
use std::io::{self, Write};
use std::time::Duration;

use foldhash::HashMap;
use nvtx_analysis::{Naming, short_kernel_names};
use nvtx_model::{GpuKind, Mark, Outcome, Range, RangeKind, Timeline, Value, nanos};

use super::calls::listed;
use crate::column::{Lines, Numbers, Steps, table};
use crate::lanes::Lanes;

table!("group" GroupTable {
    name: Lines,
    domain: Lines,
    /// A [`GroupKind`].
    kind: Numbers,
});

table!("site" SiteTable {
    name: Lines,
    domain: Lines,
    category: Lines,
    color: Numbers,
    /// 1 if its ranges end only because their process exited.
    cut_short: Numbers,
    /// The file and line, or a kernel's whole name.
    source: Lines,
    /// None for marks.
    group: Steps,
});

table!("item" ItemTable {
    lane: Numbers,
    /// None for a mark.
    row: Numbers,
    /// For a start/end range, the lane of the thread that started it.
    starter: Numbers,
    start: Steps,
    /// None for a range that never closed.
    duration: Numbers,
    /// What its duration has beyond its own time.
    not_own: Numbers,
    /// What it has beyond its CPU time, if that is known.
    off_cpu: Numbers,
    preempted: Numbers,
    site: Steps,
    call: Steps,
    payload: Lines,
    /// Names and values in turn, each followed by a tab.
    fields: Lines,
});

// The stretches in which a range's thread ran tasks of other calls.
table!("theft" TheftTable {
    item: Steps,
    start: Steps,
    duration: Numbers,
});

// The ranges that have an outcome, with each future once.
table!("failure" FailureTable {
    item: Steps,
    /// An error, a panic or a cancellation, counted from 0.
    outcome: Numbers,
});

/// What the items of a group are.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum GroupKind {
    Pushed,
    Started,
    /// Or whole graphs.
    Kernels,
    /// Copies and memsets.
    Transfers,
}

pub(super) fn write<'a>(
    timeline: &'a Timeline,
    origin: Duration,
    lanes: &mut Lanes<'a>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut items =
        Items { origin: nanos(origin), calls: timeline.calls().len(), ..Items::default() };
    let mut marks = timeline.marks().peekable();
    for range in timeline.ranges() {
        while let Some(mark) = marks.next_if(|mark| mark.position() < range.position()) {
            items.add_mark(mark, lanes);
        }
        items.add_range(range, lanes);
    }
    marks.for_each(|mark| items.add_mark(mark, lanes));
    items.add_gpu_work(timeline, lanes);

    items.groups.write(out)?;
    items.sites.write(out)?;
    items.table.write(out)?;
    items.thefts.write(out)?;
    items.failures.write(out)
}

/// The tables that are filled in one pass over the items.
#[derive(Default)]
struct Items<'a> {
    origin: u64,
    /// How many calls are listed.
    calls: usize,
    /// Keyed by the category's name too, since processes may name one category differently.
    site_positions: HashMap<(usize, Option<&'a str>), u64>,
    group_positions: HashMap<(&'a str, Cow<'a, str>, GroupKind), u64>,
    groups: GroupTable,
    sites: SiteTable,
    table: ItemTable,
    thefts: TheftTable,
    failures: FailureTable,
}

impl<'a> Items<'a> {
    fn add_range(&mut self, range: Range<'a>, lanes: &mut Lanes<'a>) {
        let ((lane, row), (start, end)) = (lanes.place_range(range), range.nanos());
        let (item, duration) = (range.position() as u64, end.map(|end| end - start));
        let is_started = range.kind() == RangeKind::StartEnd;
        let beyond = |part: Option<Duration>| Some(duration?.saturating_sub(nanos(part?)));
        self.table.lane.push(lane as u64);
        self.table.row.push(u64::from(row));
        self.table.starter.push(is_started.then(|| range.thread().position() as u64));
        self.table.start.push(start - self.origin);
        self.table.duration.push(duration);
        self.table.not_own.push(beyond(range.exclusive()));
        self.table.off_cpu.push(beyond(range.cpu_time()));
        self.table.preempted.push(range.preempted().map(nanos));
        for (from, to) in range.thefts().filter(|_| end.is_some()) {
            self.thefts.item.push(item);
            self.thefts.start.push(from - self.origin);
            self.thefts.duration.push(to - from);
        }
        if let Some(outcome) = range.outcome().filter(|_| !range.is_further_poll()) {
            self.failures.item.push(item);
            self.failures.outcome.push(match outcome {
                Outcome::Panic => 1,
                Outcome::Cancelled => 2,
                _ => 0,
            });
        }
        self.add_attributes(
            range,
            Some(if is_started { GroupKind::Started } else { GroupKind::Pushed }),
        );
    }

    fn add_mark(&mut self, mark: Mark<'a>, lanes: &mut Lanes<'a>) {
        self.add_plain(lanes.place_mark(mark), None, nanos(mark.time()), 0);
        self.add_attributes(mark.as_range(), None);
    }

    fn add_gpu_work(&mut self, timeline: &'a Timeline, lanes: &mut Lanes<'a>) {
        let (mut sites, mut names) = (HashMap::default(), Vec::new());
        for work in timeline.gpu_work() {
            let ((lane, row), (start, end)) = (lanes.place_gpu_work(work), work.nanos());
            self.add_plain(lane, Some(row), start, end - start);
            let site = *sites.entry((work.name_number(), work.kind())).or_insert_with(|| {
                names.push((work.name(), work.kind()));
                self.site_positions.len() + names.len() - 1
            });
            self.table.site.push(site as u64);
            self.table.call.push(work.call().and_then(|call| listed(call, self.calls)));
            self.table.payload.push("");
            self.table
                .fields
                .push_pairs(work.bytes().map(|bytes| ("bytes", Value::from(bytes))).into_iter());
        }
        let short_names = short_kernel_names(&Vec::from_iter(names.iter().map(|&(name, _)| name)));
        for (place, ((whole, kind), short)) in names.into_iter().zip(short_names).enumerate() {
            let is_kernel = matches!(kind, GpuKind::Kernel | GpuKind::Graph);
            let (word, kind) =
                (kind.word(), if is_kernel { GroupKind::Kernels } else { GroupKind::Transfers });
            let name = if is_kernel { &short } else { whole };
            self.groups.name.push(name);
            self.groups.domain.push(word);
            self.groups.kind.push(kind as u64);
            self.sites.name.push(name);
            self.sites.domain.push(word);
            self.sites.category.push("");
            self.sites.color.push(None);
            self.sites.cut_short.push(0);
            self.sites.source.push(if name == whole { "" } else { whole });
            self.sites.group.push((self.group_positions.len() + place) as u64);
        }
    }

    /// Places an item that has nothing inside it, and no CPU time.
    fn add_plain(&mut self, lane: usize, row: Option<u32>, start: u64, duration: u64) {
        self.table.lane.push(lane as u64);
        self.table.row.push(row.map(u64::from));
        self.table.starter.push(None);
        self.table.start.push(start - self.origin);
        self.table.duration.push(duration);
        self.table.not_own.push(0);
        self.table.off_cpu.push(None);
        self.table.preempted.push(None);
    }

    fn add_attributes(&mut self, item: Range<'a>, kind: Option<GroupKind>) {
        let (category, next) = (item.category(), self.site_positions.len() as u64);
        let site = *self.site_positions.entry((item.site_position(), category)).or_insert(next);
        if site == next {
            self.sites.name.push(item.name());
            self.sites.domain.push(item.domain());
            self.sites.color.push(item.color().map(|color| color.rgb().into()));
            self.sites.cut_short.push(u64::from(item.is_cut_short()));
            match category {
                Some(name) => self.sites.category.push(name),
                None => self.sites.category.push_value(item.category_number()),
            }
            let source = item.file().zip(item.line()).map(|(file, line)| format!("{file}:{line}"));
            self.sites.source.push(&source.unwrap_or_default());
            let name = Naming::Site.name(item.name(), item.template());
            let group = kind.map(|kind| self.group(item.domain(), name, kind));
            self.sites.group.push(group);
        }
        self.table.site.push(site);
        self.table.call.push(item.call().and_then(|call| listed(call, self.calls)));
        self.table.payload.push_value(item.payload());
        self.table.fields.push_pairs(item.fields());
    }

    fn group(&mut self, domain: &'a str, name: Cow<'a, str>, kind: GroupKind) -> u64 {
        let next = self.group_positions.len() as u64;
        *self.group_positions.entry((domain, name, kind)).or_insert_with_key(|(_, name, _)| {
            self.groups.name.push(name);
            self.groups.domain.push(domain);
            self.groups.kind.push(kind as u64);
            next
        })
    }
}
