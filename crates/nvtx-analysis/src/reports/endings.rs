//! Whether a run ended well.

use nvtx_model::{Ending, Timeline};

const SIGTERM: i32 = 15;

/// How the first process ended that crashed, or exited with an error.
///
/// Programs stop their helpers with SIGTERM, so that is no failure if another process ended cleanly.
pub(super) fn failure(timeline: &Timeline) -> Option<Ending> {
    let mut endings = timeline.processes().filter_map(|process| Some(process.ending()?.1));
    let excused = endings.clone().any(Ending::is_clean).then_some(Ending::Killed(SIGTERM));
    endings.find(|&ending| !ending.is_clean() && Some(ending) != excused)
}
