//! Emits a recorded trace again through NVTX, so that one saved in CI can be opened in Nsight.
//!
//! Use it through `nvtx-capture`, which re-exports it, or as `nvtx replay`.

mod emitter;
mod schedule;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, Scope};
use std::{fmt, io};

use nvtx_protocol::link::Link;
use nvtx_runtime::__private as runtime;
use nvtx_trace::{Event, EventKind, ThreadId, Trace};

use emitter::Emitter;
use schedule::Schedule;

/// How fast to replay.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pace {
    /// As fast as the events can be emitted in order.
    AtOnce,
    /// No event earlier than it was recorded, counted from the first range or mark. Handing over
    /// between threads takes some microseconds, so events that were closer than that come late, which
    /// lengthens or shortens their ranges.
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
/// NVTX has no call for lost events, so a replay does not show that the trace had any.
///
/// # Errors
///
/// If no tool is attached, or a thread cannot be started.
pub fn replay(trace: &Trace, pace: Pace) -> Result<(), ReplayError> {
    let tool = runtime::functions().ok_or(ReplayError::NoTool)?;
    let (names, mut remaining) = survey(trace);
    let replay = runtime::new_copy_number();
    runtime::emit_link(replay, Link::Replay, 0);

    thread::scope(|scope| {
        let mut players = HashMap::new();
        let schedule = (pace == Pace::Recorded).then(Schedule::default);
        let mut turn = Turn { emitter: Emitter::new(tool), events: Vec::new(), schedule };
        let mut events = trace.events().filter(is_replayed).peekable();
        while let Some(thread) = events.peek().map(|event| event.thread) {
            let own = std::iter::from_fn(|| events.next_if(|event| event.thread == thread));
            turn.events.extend(own.take(EVENTS_PER_TURN));
            let left = remaining.entry(thread).or_default();
            *left -= turn.events.len();
            let player = match players.entry(thread) {
                Entry::Occupied(player) => player.into_mut(),
                Entry::Vacant(vacant) => {
                    vacant.insert(Player::start(scope, replay, names.get(&thread).copied())?)
                }
            };
            turn = player.play(turn)?;
            if *left == 0 {
                players.remove(&thread);
            }
        }
        Ok(())
    })
    .map_err(ReplayError::Thread)
}

const EVENTS_PER_TURN: usize = 4096;

/// A thread is named when it starts, and domains stay, since live code may share them.
fn is_replayed(event: &Event<&str>) -> bool {
    use EventKind::{DestroyDomain, Lost, NameThread};
    !matches!(event.kind, NameThread { .. } | DestroyDomain { .. } | Lost { .. })
}

/// Each thread's last name, and how many events it has.
fn survey(trace: &Trace) -> (HashMap<ThreadId, &str>, HashMap<ThreadId, usize>) {
    let (mut names, mut counts) = (HashMap::new(), HashMap::new());
    for event in trace.events() {
        if let EventKind::NameThread { tid, name } = event.kind {
            names.insert(ThreadId { tid, ..event.thread }, name);
        }
        *counts.entry(event.thread).or_default() += usize::from(is_replayed(&event));
    }
    (names, counts)
}

/// Events of one thread, and the emitter. Only the thread that holds this emits, which keeps order.
struct Turn<'a> {
    emitter: Emitter<'a>,
    events: Vec<Event<&'a str>>,
    /// There is none when events are emitted at once.
    schedule: Option<Schedule>,
}

/// The thread that stands in for a recorded one. It ends when this is dropped.
struct Player<'a> {
    turns: Sender<Turn<'a>>,
    played: Receiver<Turn<'a>>,
}

impl<'a> Player<'a> {
    fn start<'scope>(
        scope: &'scope Scope<'scope, 'a>,
        replay: u32,
        mut name: Option<&'a str>,
    ) -> io::Result<Self> {
        let ((turns, to_play), (done, played)) = (mpsc::channel::<Turn<'a>>(), mpsc::channel());
        thread::Builder::new().spawn_scoped(scope, move || {
            runtime::emit_link(replay, Link::Adopt, 0);
            for mut turn in to_play {
                name.take().inspect(|name| turn.emitter.name_this_thread(name));
                for event in turn.events.drain(..) {
                    match &mut turn.schedule {
                        Some(schedule) => {
                            schedule.emit_when_due(event, |event| turn.emitter.emit(event));
                        }
                        None => turn.emitter.emit(event),
                    }
                }
                let _ = done.send(turn);
            }
        })?;
        Ok(Self { turns, played })
    }

    fn play(&self, turn: Turn<'a>) -> io::Result<Turn<'a>> {
        let played = self.turns.send(turn).ok().and_then(|()| self.played.recv().ok());
        played.ok_or_else(|| io::Error::other("it ended early"))
    }
}
