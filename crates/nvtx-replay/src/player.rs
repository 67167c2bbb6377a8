//! The threads that stand in for the recorded ones.

use std::io;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, Scope};

use nvtx_protocol::link::Link;
use nvtx_runtime::__private as runtime;

use crate::emitter::Emitter;
use crate::schedule::Schedule;
use crate::script::Step;

/// Steps of one thread, and the emitter. Only the thread that holds this emits, which keeps order.
pub(crate) struct Turn<'a> {
    pub(crate) emitter: Emitter<'a>,
    pub(crate) steps: Vec<Step<'a>>,
    /// There is none when events are emitted at once.
    pub(crate) schedule: Option<Schedule>,
}

/// The thread that stands in for a recorded one. It ends when this is dropped.
pub(crate) struct Player<'a> {
    turns: Sender<Box<Turn<'a>>>,
    played: Receiver<Box<Turn<'a>>>,
}

impl<'a> Player<'a> {
    pub(crate) fn start<'scope>(
        scope: &'scope Scope<'scope, '_>,
        replay: u32,
        mut name: Option<&'a str>,
    ) -> io::Result<Self>
    where
        'a: 'scope,
    {
        let ((turns, to_play), (done, played)) =
            (mpsc::channel::<Box<Turn<'a>>>(), mpsc::channel());
        thread::Builder::new().spawn_scoped(scope, move || {
            runtime::emit_link(replay, Link::Adopt, 0);
            for mut turn in to_play {
                let Turn { emitter, steps, schedule } = &mut *turn;
                name.take().inspect(|name| emitter.name_this_thread(name));
                for step in steps.drain(..) {
                    match schedule {
                        Some(schedule) => schedule.emit_when_due(step, |step| emitter.emit(step)),
                        None => emitter.emit(step),
                    }
                }
                let _ = done.send(turn);
            }
        })?;
        Ok(Self { turns, played })
    }

    pub(crate) fn play(&self, turn: Box<Turn<'a>>) -> io::Result<Box<Turn<'a>>> {
        let played = self.turns.send(turn).ok().and_then(|()| self.played.recv().ok());
        played.ok_or_else(|| io::Error::other("it ended early"))
    }
}
