//! Notices a thread's events coming out of order, as a script that writes or merges files may put them.

use foldhash::HashMap;
use nvtx_model::{Event, EventKind, ThreadId, counted};

/// Two readings of the CPU's counter may swap by less than this many nanoseconds.
const JITTER: u64 = 1000;

#[derive(Default)]
pub(super) struct OrderCheck {
    latest: HashMap<ThreadId, u64>,
    /// The first line that was out of order, and how many were.
    late: Option<(u64, u64)>,
}

impl OrderCheck {
    pub(super) fn see(&mut self, event: &Event<&str>, line: u64) {
        use EventKind::{Mark, Pop, Push, Start};
        if matches!(event.kind, Push(_) | Pop { .. } | Start { .. } | Mark(_)) {
            let latest = self.latest.entry(event.thread).or_default();
            if latest.saturating_sub(event.time) >= JITTER {
                self.late.get_or_insert((line, 0)).1 += 1;
            }
            *latest = event.time.max(*latest);
        }
    }

    /// An appended part has a time 0 of its own.
    pub(super) fn next_part(&mut self) {
        self.latest.clear();
    }

    pub(super) fn warning(&self) -> Option<String> {
        let (line, count) = self.late?;
        Some(format!(
            "line {line}: time runs backwards on a thread, so {} got a later time; sort each \
             thread's lines by `time`",
            counted(count, "event")
        ))
    }
}
