//! The critical paths of the slowest calls.

use std::cmp::Reverse;
use std::time::Duration;

use nvtx_analysis::{StepKind, critical_path, short_kernel_names};
use nvtx_model::{Call, Range};

use crate::labels::thread_name;
use crate::table::{Cell, Columns, Format, Table};

/// People see at most this many steps.
const MOST: usize = 12;

/// A step, kept after its timeline has gone.
pub(super) struct Step {
    /// Its call's place among the slowest, from 1.
    place: u64,
    kind: &'static str,
    name: String,
    thread: Option<String>,
    /// From the call's start.
    start: Duration,
    duration: Duration,
    share: f64,
}

pub(super) fn steps(call: Call<'_>) -> Vec<Step> {
    let steps = critical_path(call);
    let whole = steps.last().map_or(Duration::ZERO, |last| last.end - call.start());
    let kept = steps.into_iter().map(|step| Step {
        place: 0,
        kind: match step.kind {
            StepKind::Queue => "queue",
            StepKind::Gpu => "gpu",
            _ => "run",
        },
        name: match step.gpu {
            Some(work) => short_kernel_names(&[work.name()]).concat(),
            None => step.range.map_or("(hidden)", Range::name).to_owned(),
        },
        thread: step.thread.map(thread_name),
        start: step.start - call.start(),
        duration: step.end - step.start,
        share: (step.end - step.start).div_duration_f64(whole),
    });
    kept.collect()
}

/// The rows of the table, and how many steps it leaves out. Programs get every step of each call, and
/// people the longest steps of the slowest.
pub(super) fn rows(paths: impl Iterator<Item = Vec<Step>>, format: Format) -> (Vec<Step>, usize) {
    let paths = paths.zip(1..).take(if format.is_for_people() { 1 } else { usize::MAX });
    let mut steps = Vec::from_iter(
        paths.flat_map(|(path, place)| path.into_iter().map(move |step| Step { place, ..step })),
    );
    let all = steps.len();
    if format.is_for_people() {
        steps.sort_by_key(|step| Reverse(step.duration));
        steps.truncate(MOST);
        steps.sort_by_key(|step| step.start);
    }
    let omitted = all - steps.len();
    (steps, omitted)
}

pub(super) fn table(steps: &[Step], omitted: usize, format: Format) -> Table<'_> {
    let mut table = Columns::new("critical_path", steps, format)
        .programs("slowest", |step| step.place)
        .both("Step", "kind", |step| step.kind)
        .both("Range", "name", |step| &*step.name)
        .both("On", "thread", |step| step.thread.as_deref())
        .both("After", "start_ns", |step| step.start)
        .both("Duration", "duration_ns", |step| step.duration)
        .both("Share", "share_percent", |step| Cell::Share(step.share))
        .people("", |step| Cell::Bar(step.share))
        .finish(omitted);
    table.heading = Some("Critical path of the slowest:".to_owned());
    table
}
