//! Emits a recorded trace again through NVTX, so that one saved in CI can be opened in Nsight.
//!
//! Use it through `nvtx-capture`, which re-exports it, or as `nvtx replay`.

mod emitter;
mod fields;
mod player;
mod report;
mod schedule;
mod script;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::{fmt, io, thread};

use nvtx_model::EventKind;
use nvtx_protocol::link::Link;
use nvtx_runtime::__private as runtime;
use nvtx_trace::Trace;

use emitter::Emitter;
use player::{Player, Turn};
pub use report::{Lateness, ReplayReport};
use schedule::Schedule;
use script::{Action, Script};

const STEPS_PER_TURN: usize = 4096;

/// How fast to replay.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pace {
    /// As fast as the events can be emitted in order.
    AtOnce,
    /// No event earlier than it was recorded, counted from the first range or mark. Handing over
    /// between threads takes some microseconds, so events that were closer than that come late, which
    /// lengthens or shortens their ranges. [`Lateness`] says by how much.
    Recorded,
}

/// Why a trace could not be replayed.
#[derive(Debug)]
#[non_exhaustive]
pub enum ReplayError {
    /// No NVTX tool is attached, so nothing would see the events.
    NoTool,
    /// A thread could not be started.
    Thread(io::Error),
}

impl fmt::Display for ReplayError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoTool => {
                f.write_str("no NVTX tool is attached, so nothing would see the replay")
            }
            Self::Thread(error) => write!(f, "cannot start a thread for the replay: {error}"),
        }
    }
}

impl std::error::Error for ReplayError {}

/// Emits `trace` to the attached tool, in the recorded order, each recorded thread on a thread of its
/// own. Its calls are never mixed with live ones, and a capture around it owns its threads.
///
/// The report says by how much the recorded pace was missed.
///
/// # Errors
///
/// If no tool is attached, or a thread cannot be started.
pub fn replay(trace: &Trace, pace: Pace) -> Result<ReplayReport, ReplayError> {
    let tool = runtime::functions().ok_or(ReplayError::NoTool)?;
    let script = Script::new(trace);
    let mut report = ReplayReport { lost: trace.faults().lost, ..ReplayReport::default() };
    let mut remaining = HashMap::<_, usize>::new();
    for step in script.steps() {
        *remaining.entry(step.thread).or_default() += 1;
        report.events += u64::from(matches!(step.action, Action::Call(..)));
    }
    let replay = runtime::new_copy_number();
    runtime::emit_link(replay, Link::Replay, 0);

    thread::scope(|scope| {
        let mut players = HashMap::new();
        let schedule = (pace == Pace::Recorded).then(Schedule::default);
        let mut turn = Box::new(Turn { emitter: Emitter::new(tool), steps: Vec::new(), schedule });
        let mut steps = script.steps().peekable();
        while let Some(thread) = steps.peek().map(|step| step.thread) {
            let own = std::iter::from_fn(|| steps.next_if(|step| step.thread == thread));
            turn.steps.extend(own.take(STEPS_PER_TURN));
            let left = remaining.entry(thread).or_default();
            *left -= turn.steps.len();
            let player = match players.entry(thread) {
                Entry::Occupied(player) => player.into_mut(),
                Entry::Vacant(vacant) => {
                    vacant.insert(Player::start(scope, replay, script.names.get(&thread).copied())?)
                }
            };
            turn = player.play(turn)?;
            if *left == 0 {
                players.remove(&thread);
            }
        }
        report.lateness = turn.schedule.as_ref().map(Schedule::lateness);
        tell_of_losses(trace, replay).map(|()| report)
    })
    .map_err(ReplayError::Thread)
}

/// NVTX has no call for lost events, so they become link marks, in which 0 is an unknown number.
fn tell_of_losses(trace: &Trace, replay: u32) -> io::Result<()> {
    let counts = trace.events().filter_map(|event| match event.kind {
        EventKind::Lost { count } => Some(count),
        _ => None,
    });
    let lost = Some(counts.fold(0, u64::saturating_add)).filter(|&count| count > 0);
    let counts: Vec<_> = lost.into_iter().chain(trace.is_cut_off().then_some(0)).collect();
    if !counts.is_empty() {
        // On any thread but the replay's own, they would count in every capture.
        let teller = thread::Builder::new().spawn(move || {
            runtime::emit_link(replay, Link::Adopt, 0);
            counts.into_iter().for_each(|count| runtime::emit_link(replay, Link::Lost, count));
        });
        let _ = teller?.join();
    }
    Ok(())
}
