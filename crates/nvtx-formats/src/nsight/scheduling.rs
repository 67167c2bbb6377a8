//! The threads' CPU clocks, from their context switches.

use foldhash::HashMap;
use nvtx_model::{EventKind, Point, Spans, ThreadId, Time};

use super::database::Database;
use crate::error::Problem;

/// Adds a reading at each switch of a thread that has events, and at the first and last of those.
pub(super) fn read(database: &Database, spans: &mut Spans) -> Result<(), Problem> {
    // A time, and whether the thread is on a CPU from then on.
    let mut switches: HashMap<ThreadId, Vec<(Time, bool)>> = HashMap::default();
    let columns = ["start", "isSchedIn", "globalTid"];
    database.for_each("SCHED_EVENTS", columns, "1", |[time, is_in, thread]| {
        let thread = thread.thread()?;
        if spans.has_thread(thread) {
            switches.entry(thread).or_default().push((time.required()?, is_in.bits()? != 0));
        }
        Ok(())
    })?;
    let mut switches = Vec::from_iter(switches);
    switches.sort_unstable_by_key(|&(thread, _)| thread);
    for (thread, mut own) in switches {
        let Some((first, last)) = spans.extent_of(thread) else { continue };
        own.sort_by_key(|&(time, _)| time);
        let before = own.partition_point(|&(time, _)| time <= first);
        let mut is_on = before.checked_sub(1).map_or(!own[0].1, |latest| own[latest].1);
        let within = own[before..].iter().copied().take_while(|&(time, _)| time < last);
        let (mut cpu, mut reached) = (0, first);
        for (time, next) in [(first, is_on)].into_iter().chain(within).chain([(last, false)]) {
            cpu += if is_on { time.abs_diff(reached) } else { 0 };
            (reached, is_on) = (time, next);
            let at = Point::new(thread, time);
            spans.other(EventKind::CpuClock { cpu, preempted: None }, at);
        }
    }
    Ok(())
}
