//! `--kind slowest`.

use std::cmp::Reverse;
use std::num::NonZeroUsize;
use std::path::Path;
use std::time::Duration;

use nvtx_analysis::{Part, RangeKey, Slow, Spent, slowest};
use nvtx_model::Payload;

use super::job::Job;
use crate::filters::Subject;
use crate::labels::{differ, fields, label, thread_name};
use crate::table::{Cell, Columns, Table};

const DEFAULT_COUNT: usize = 10;
/// People see at most this many parts of a range.
const MOST_PARTS: usize = 3;

/// A slow range, kept after its timeline has gone.
struct Row<'a> {
    file: &'a Path,
    key: RangeKey,
    name: String,
    thread: String,
    start: Duration,
    payload: Option<Payload>,
    fields: Option<String>,
    count: u64,
    /// Its own, and the median range's.
    spent: [Spent; 2],
    parts: Vec<Part>,
}

impl<'a> Row<'a> {
    fn of(file: &'a Path, origin: Duration, slow: Slow<'_>) -> Self {
        let Slow { range, median, count, .. } = slow;
        Self {
            file,
            name: range.name().to_owned(),
            thread: thread_name(range.thread()),
            start: range.start() - origin,
            payload: range.own_payload(),
            fields: fields(range),
            count,
            spent: [range, median].map(Spent::of),
            parts: slow.parts(),
            key: slow.key,
        }
    }
}

pub(super) fn run(job: &Job<'_>) -> anyhow::Result<()> {
    let (count, mut rows) =
        (job.args.top.map_or(DEFAULT_COUNT, NonZeroUsize::get), Vec::<Row<'_>>::new());
    job.read(Subject::Ranges, |file, timeline, selection| {
        let cutoff = rows.get(count - 1).map(|row| Duration::from_nanos(row.spent[0].wall));
        let slow = slowest(timeline, selection, count)
            .into_iter()
            .filter(|slow| Some(slow.duration()) > cutoff);
        rows.extend(slow.map(|slow| Row::of(file, timeline.start(), slow)));
        rows.sort_by_key(|row| Reverse(row.spent[0].wall));
        rows.truncate(count);
    })?;
    if rows.is_empty() {
        job.warn_of_no("closed range");
    }

    let for_people = job.args.format.is_for_people();
    let rows = Vec::from_iter((1u64..).zip(&rows));
    let parts = rows.iter().flat_map(|&(place, row)| {
        // A part that explains under a hundredth is noise.
        let matters =
            move |part: &&Part| !for_people || part.extra() * 100 > row.spent[0].wall.into();
        let shown =
            row.parts.iter().filter(matters).take(if for_people { MOST_PARTS } else { usize::MAX });
        shown.map(move |part| (place, part))
    });
    let parts = Vec::from_iter(parts);
    let tables = [list(job, &rows), causes(job, &parts)];
    job.print(&tables[..if for_people && parts.is_empty() { 1 } else { 2 }])
}

fn time(nanos: Option<u64>) -> Option<Duration> {
    nanos.map(Duration::from_nanos)
}

fn list<'a>(job: &Job<'_>, rows: &'a [(u64, &'a Row<'a>)]) -> Table<'a> {
    let with_domains = differ(rows.iter().map(|(_, row)| row.key.domain()));
    Columns::new("slowest", rows, job.args.format)
        .both("#", "slowest", |&(place, _)| place)
        .file(job.files.len() > 1, |(_, row)| row.file)
        .people("Range", move |(_, row)| label(row.key.domain(), &row.name, with_domains))
        .programs("domain", |(_, row)| row.key.domain())
        .programs("name", |(_, row)| &*row.name)
        .programs("site", |(_, row)| row.key.name())
        .group(job.group_by(), |(_, row)| row.key.group())
        .both("On", "thread", |(_, row)| &*row.thread)
        .both("Start", "start_ns", |(_, row)| row.start)
        .both("Duration", "duration_ns", |(_, row)| time(Some(row.spent[0].wall)))
        .both("Median", "median_ns", |(_, row)| time(Some(row.spent[1].wall)))
        .both("Of", "count", |(_, row)| row.count)
        .known("CPU", "cpu_ns", |(_, row)| time(row.spent[0].cpu))
        .known("Blocked", "blocked_ns", |(_, row)| time(row.spent[0].blocked()))
        .known("Preempted", "preempted_ns", |(_, row)| time(row.spent[0].preempted))
        .programs("median_cpu_ns", |(_, row)| time(row.spent[1].cpu))
        .programs("median_blocked_ns", |(_, row)| time(row.spent[1].blocked()))
        .known("Payload", "payload", |(_, row)| row.payload)
        .known("Fields", "fields", |(_, row)| row.fields.as_deref())
        .finish(0)
}

fn causes<'a>(job: &Job<'_>, parts: &'a [(u64, &'a Part)]) -> Table<'a> {
    let change = |part: &Part, figure: fn(Spent) -> Option<u64>| {
        let [slow, median] = part.sides.map(|(_, spent)| time(figure(spent)));
        Some(Cell::TimeChange([median?, slow?]))
    };
    let mut table = Columns::new("causes", parts, job.args.format)
        .both("#", "slowest", |&(place, _)| place)
        .both("In", "part", |(_, part)| {
            if part.path.is_empty() { "(itself)".to_owned() } else { part.path.join(" > ") }
        })
        .both("Count", "count", |(_, part)| part.sides[0].0)
        .both("Median's", "median_count", |(_, part)| part.sides[1].0)
        .both("Own time", "exclusive_ns", |(_, part)| time(Some(part.sides[0].1.wall)))
        .both("Extra", "extra_ns", move |(_, part)| change(part, |spent| Some(spent.wall)))
        .known("CPU", "extra_cpu_ns", move |(_, part)| change(part, |spent| spent.cpu))
        .known("Blocked", "extra_blocked_ns", move |(_, part)| change(part, Spent::blocked))
        .known("Preempted", "extra_preempted_ns", move |(_, part)| {
            change(part, |spent| spent.preempted)
        })
        .finish(0);
    table.heading = Some("Where they took longer than the median one:".to_owned());
    table
}
