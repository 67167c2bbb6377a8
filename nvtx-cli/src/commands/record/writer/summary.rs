//! What the user is told of a recording.

use std::os::fd::AsRawFd;
use std::path::Path;

use nvtx_model::Printable;
use nvtx_recorder::pool::Pool;

use super::drain::Drain;
use super::output::{Output, Tampering};

/// Where the user said that the file should go.
pub struct Place<'a> {
    pub given: &'a Path,
    /// The same with no link in it, from the root.
    pub resolved: &'a Path,
}

/// The file's name now, and a warning if it has been deleted, which a move to another disk does too.
fn find(output: &mut Output, place: &Place<'_>) -> (String, Option<String>) {
    let name = |path: &Path| Printable(&path.to_string_lossy()).to_string();
    if !output.is_deleted() {
        let now = std::fs::read_link(format!("/proc/self/fd/{}", output.file.as_raw_fd()));
        let moved = now.ok().filter(|now| now != place.resolved);
        return (name(moved.as_deref().unwrap_or(place.given)), None);
    }
    let warning = match output.restore(place.resolved) {
        Ok(()) => {
            "the file was deleted, or moved to another disk, while the program ran. The whole \
                   recording is at this path again"
                .to_owned()
        }
        Err(error) => format!(
            "the file was deleted or replaced while the program ran, and cannot be put back: {error}"
        ),
    };
    (name(place.given), Some(warning))
}

/// One line for each thing to say.
pub fn conclude(drain: &mut Drain, pool: Pool, place: &Place<'_>) -> String {
    let (name, deleted) = find(&mut drain.output, place);
    drain.output.flush();
    let tampered = drain.output.tampering.map(|tampering| match tampering {
        Tampering::Truncated => {
            "the file was truncated while the program ran, so it lacks the events before that"
        }
        Tampering::Overwritten => {
            "something else was written to the file while the program ran, and has been left there"
        }
    });
    let lost = drain.lost();
    let events = if drain.output.tampering == Some(Tampering::Overwritten) {
        None
    } else if let Some(error) = &drain.output.error {
        Some(format!(
            "the recording stopped early: {error}. What was written opens; {lost} later events are lost"
        ))
    } else if lost > 0 {
        Some(format!(
            "{lost} events are lost: a signal handler or a fork handler emitted them from inside the \
             recorder, or the disk stalled"
        ))
    } else if drain.has_events {
        None
    } else if pool.images() == 0 {
        Some(NEVER_STARTED.to_owned())
    } else {
        Some(NO_EVENTS.to_owned())
    };
    let warnings = [deleted, tampered.map(String::from), events].into_iter().flatten();
    let lines: String = warnings.map(|warning| format!("warning: {name}: {warning}\n")).collect();
    if lines.is_empty() { format!("recorded {name}") } else { lines }
}

const NEVER_STARTED: &str = "no events, since the program never started NVTX. It may have no \
    annotations, or have been built without them (the feature `off`, or NVTX_DISABLE). It may also be \
    linked statically, run in a container, or be started with a cleared environment";
const NO_EVENTS: &str = "no events, though the program started NVTX. NVTX_FILTER may hide its ranges, \
    or the annotated code may not have run";
