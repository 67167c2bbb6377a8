//! Holds events back until their recorded time, and measures how late they are.

use std::thread;
use std::time::{Duration, Instant};

use nvtx_model::EventKind;
use nvtx_protocol::link;

use crate::report::Lateness;
use crate::script::{Action, Step};

/// When events are due, at the recorded pace.
#[derive(Default)]
pub(crate) struct Schedule {
    /// When the event that times count from was emitted, and when it was recorded.
    origin: Option<(Instant, u64)>,
    /// A tool is slow to take its first range or mark, so the origin moves on until one that users
    /// see has been emitted. Counting from a link mark before it would shorten that range.
    is_fixed: bool,
    lateness: Lateness,
    /// The sum of the events' delays, and their count.
    delays: (Duration, u64),
}

impl Schedule {
    /// Emits `step` with `emit`, once it is due.
    pub(crate) fn emit_when_due<'a>(&mut self, step: Step<'a>, emit: impl FnOnce(Step<'a>)) {
        let (time, domain) = (step.time, timed_domain(&step));
        let due = self
            .origin
            .map(|(began, start)| (began, Duration::from_nanos(time.saturating_sub(start))));
        due.inspect(|&(began, due)| wait(began, due));
        emit(step);
        if let Some((began, due)) = due.filter(|_| self.is_fixed) {
            // The tool has read its clock by now.
            self.note(due, began.elapsed());
        } else if let Some(domain) = domain {
            self.origin = Some((Instant::now(), time));
            self.is_fixed = domain != link::DOMAIN;
        }
    }

    fn note(&mut self, due: Duration, emitted: Duration) {
        let delay = emitted.saturating_sub(due);
        self.delays = (self.delays.0.saturating_add(delay), self.delays.1 + 1);
        let max = self.lateness.max.max(delay);
        self.lateness = Lateness { recorded: due, replayed: emitted, max, ..self.lateness };
    }

    pub(crate) fn lateness(&self) -> Lateness {
        let (total, count) = self.delays;
        Lateness { mean: total.div_f64(count.max(1) as f64), ..self.lateness }
    }
}

/// The domain of a range, mark or sample.
fn timed_domain<'a>(step: &Step<'a>) -> Option<&'a str> {
    let Action::Call(kind, _) = &step.action else { return None };
    match *kind {
        EventKind::Push(attributes)
        | EventKind::Start { attributes, .. }
        | EventKind::Mark(attributes) => Some(attributes.domain),
        EventKind::Sample { domain, .. } => Some(domain),
        _ => None,
    }
}

/// Sleeping overshoots, so the last stretch is spun.
fn wait(began: Instant, until: Duration) {
    const SPUN: Duration = Duration::from_micros(200);
    thread::sleep(until.saturating_sub(began.elapsed() + SPUN));
    while began.elapsed() < until {
        std::hint::spin_loop();
    }
}
