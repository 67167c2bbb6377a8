//! The tables that the page is drawn from. `page/trace.js` reads them.
//!
//! An *item* is a range or a mark, and a *site* is what many items have in common. Tables refer to
//! each other by position, and times are nanoseconds since the first thing that the page shows.

use std::io::{self, Write};
use std::time::Duration;

use foldhash::HashMap;
use nvtx_model::{Call, Mark, Range, RangeKind, Timeline, nanos};

use super::column::{Lines, Numbers, Steps};
use super::lanes::Lanes;

/// A struct of columns, which it writes under the names `table.column`.
macro_rules! table {
    ($table:literal $name:ident { $($(#[$doc:meta])* $column:ident: $coding:ty,)* }) => {
        #[derive(Default)]
        struct $name {
            $($(#[$doc])* $column: $coding,)*
        }

        impl $name {
            fn write(self, out: &mut dyn Write) -> io::Result<()> {
                $(self.$column.write(concat!($table, ".", stringify!($column)), out)?;)*
                Ok(())
            }
        }
    };
}

table!("lane" LaneTable {
    pid: Numbers,
    tid: Numbers,
    name: Lines,
    marks: Numbers,
    rows: Numbers,
});

table!("site" SiteTable {
    name: Lines,
    domain: Lines,
    category: Lines,
    color: Numbers,
    /// 1 if its ranges end only because their process exited.
    cut_short: Numbers,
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
    site: Steps,
    call: Steps,
    payload: Lines,
    /// Names and values in turn, each followed by a tab.
    fields: Lines,
});

// The few ranges in which the thread ran tasks of other calls.
table!("stolen" StolenTable {
    item: Steps,
    duration: Numbers,
});

table!("call" CallTable {
    index: Steps,
    parent: Steps,
    /// Its own range.
    item: Steps,
    start: Steps,
    duration: Numbers,
    cut_short: Numbers,
});

table!("task" TaskTable {
    call: Steps,
    start: Steps,
    /// In the queue.
    wait: Numbers,
    stolen: Numbers,
    /// The lane of the thread that submitted it.
    submitter: Numbers,
});

table!("run" RunTable {
    task: Steps,
    item: Steps,
});

pub(super) fn write(timeline: &Timeline, out: &mut dyn Write) -> io::Result<()> {
    // A task can be submitted before the first range opens.
    let origin = timeline
        .calls()
        .map(Call::start)
        .chain(timeline.tasks().map(|task| task.submitted().unwrap_or(task.start())))
        .fold(timeline.start(), Duration::min);
    let mut items = Items {
        origin,
        calls: timeline.calls().len(),
        stolen: StolenTable::default(),
        lanes: Lanes::new(timeline),
        site_positions: HashMap::default(),
        sites: SiteTable::default(),
        table: ItemTable::default(),
    };
    let mut marks = timeline.marks().peekable();
    for range in timeline.ranges() {
        while let Some(mark) = marks.next_if(|mark| mark.position() < range.position()) {
            items.add_mark(mark);
        }
        items.add_range(range);
    }
    marks.for_each(|mark| items.add_mark(mark));

    write_lanes(&items.lanes, out)?;
    items.sites.write(out)?;
    items.table.write(out)?;
    items.stolen.write(out)?;
    write_calls(timeline, origin, out)?;
    write_tasks(timeline, origin, out)
}

/// The tables that are filled in one pass over the ranges and marks.
struct Items<'a> {
    origin: Duration,
    /// How many calls are listed.
    calls: usize,
    stolen: StolenTable,
    lanes: Lanes<'a>,
    /// Keyed by the category's name too, since processes may name one category differently.
    site_positions: HashMap<(usize, Option<&'a str>), u64>,
    sites: SiteTable,
    table: ItemTable,
}

/// A lone job's call has no place if other calls took it.
fn listed(call: Call<'_>, calls: usize) -> Option<u64> {
    (call.position() < calls).then_some(call.position() as u64)
}

impl<'a> Items<'a> {
    fn add_range(&mut self, range: Range<'a>) {
        let (lane, row) = self.lanes.place_range(range);
        let starter = (range.kind() == RangeKind::StartEnd).then(|| range.thread().position());
        self.table.lane.push(lane as u64);
        self.table.row.push(u64::from(row));
        self.table.starter.push(starter.map(|lane| lane as u64));
        self.table.start.push(nanos(range.start() - self.origin));
        self.table.duration.push(range.duration().map(nanos));
        if let stolen @ 1.. = nanos(range.stolen()) {
            self.stolen.item.push(range.position() as u64);
            self.stolen.duration.push(stolen);
        }
        self.add_attributes(range);
    }

    fn add_mark(&mut self, mark: Mark<'a>) {
        self.table.lane.push(self.lanes.place_mark(mark) as u64);
        self.table.row.push(None);
        self.table.starter.push(None);
        self.table.start.push(nanos(mark.time() - self.origin));
        self.table.duration.push(0);
        self.add_attributes(mark.as_range());
    }

    fn add_attributes(&mut self, item: Range<'a>) {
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
        }
        self.table.site.push(site);
        self.table.call.push(item.call().and_then(|call| listed(call, self.calls)));
        self.table.payload.push_value(item.payload());
        self.table.fields.push_pairs(item.fields());
    }
}

fn write_lanes(lanes: &Lanes<'_>, out: &mut dyn Write) -> io::Result<()> {
    let mut table = LaneTable::default();
    for lane in lanes.all() {
        table.pid.push(u64::from(lane.pid));
        table.tid.push(lane.tid.map(u64::from));
        table.name.push(lane.name);
        table.marks.push(u64::from(lane.has_marks));
        table.rows.push(u64::from(lane.rows));
    }
    table.write(out)
}

fn write_calls(timeline: &Timeline, origin: Duration, out: &mut dyn Write) -> io::Result<()> {
    let mut table = CallTable::default();
    for call in timeline.calls() {
        table.index.push(u64::from(call.index()));
        table.parent.push(call.parent().map(|parent| parent.position() as u64));
        table.item.push(call.range().map(|range| range.position() as u64));
        table.start.push(nanos(call.start() - origin));
        table.duration.push(call.duration().map(nanos));
        table.cut_short.push(u64::from(call.is_cut_short()));
    }
    table.write(out)
}

fn write_tasks(timeline: &Timeline, origin: Duration, out: &mut dyn Write) -> io::Result<()> {
    let (mut tasks, mut runs) = (TaskTable::default(), RunTable::default());
    let calls = timeline.calls().len();
    for task in timeline.tasks() {
        tasks.call.push(listed(task.call(), calls));
        tasks.stolen.push(nanos(task.stolen()));
        tasks.start.push(nanos(task.start().saturating_sub(origin)));
        tasks.wait.push(task.queue_wait().map(nanos));
        tasks.submitter.push(task.submitter().map(|thread| thread.position() as u64));
        for range in task.ranges() {
            runs.task.push(task.position() as u64);
            runs.item.push(range.position() as u64);
        }
    }
    tasks.write(out)?;
    runs.write(out)
}
