//! Holds events back until their recorded time.

use std::thread;
use std::time::{Duration, Instant};

use nvtx_protocol::link;
use nvtx_trace::{Event, EventKind};

/// When events are due, at the recorded pace.
#[derive(Default)]
pub(crate) struct Schedule {
    /// When the event that times count from was emitted, and when it was recorded.
    origin: Option<(Instant, u64)>,
    /// A tool is slow to take its first range or mark, so the origin moves on until one that users
    /// see has been emitted. Counting from a link mark before it would shorten that range.
    is_fixed: bool,
}

impl Schedule {
    /// Emits `event` with `emit`, once it is due.
    pub(crate) fn emit_when_due<'a>(
        &mut self,
        event: Event<&'a str>,
        emit: impl FnOnce(Event<&'a str>),
    ) {
        if let Some((began, start)) = self.origin {
            wait(began, Duration::from_nanos(event.time.saturating_sub(start)));
        }
        emit(event);
        if let EventKind::Push(attributes)
        | EventKind::Start { attributes, .. }
        | EventKind::Mark(attributes) = event.kind
            && !self.is_fixed
        {
            self.origin = Some((Instant::now(), event.time));
            self.is_fixed = attributes.domain != link::DOMAIN;
        }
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
