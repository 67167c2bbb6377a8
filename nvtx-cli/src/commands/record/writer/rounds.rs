//! When the writer does what, from the program's start to the end of its last descendant.

use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use nvtx_protocol::chunk::Kind;
use nvtx_recorder::pool::Pool;

use super::drain::Drain;
use super::family::Family;
use super::output::Moment;
use super::summary::{self, Place};
use super::watch;
use crate::commands::record::outcome::Outcome;

/// How often the file gets the events of chunks that are not full yet.
const TICK: Duration = Duration::from_millis(20);
/// How often the chunks of threads that have ended are looked for.
const SWEEP: Duration = Duration::from_millis(500);
/// How long the command waits for helpers that end just after the program, as Python's do. Only a
/// writer that it has waited for passes the program's CPU time on to `time`.
const GRACE: Duration = Duration::from_millis(300);

pub fn run(
    pool: Pool,
    mut drain: Drain,
    mut family: Family,
    command: &UnixStream,
    place: &Place<'_>,
) {
    let (mut ticked, mut swept) = (Instant::now(), Instant::now());
    let (mut was_recording, mut has_told) = (true, false);
    let mut ended = None;
    while !(has_told && family.is_gone()) {
        let pause = match (was_recording, has_told) {
            (true, _) => TICK.saturating_sub(ticked.elapsed()),
            (false, false) => TICK,
            (false, true) => 100 * TICK,
        };
        pool.await_work(pause);
        let moment = Moment::now(pool.clock());
        drain.add(Kind::Definitions, &family.notice_members());
        let deaths = family.take_deaths();
        let (status, is_recording) = (family.status(), family.is_recording());
        ended = ended.or(status.map(|_| Instant::now()));
        let is_late = ended.is_some_and(|ended| ended.elapsed() >= GRACE);
        let is_ending = status.is_some() && !has_told && (is_late || family.is_gone());
        // While only processes that never recorded are left, the file is complete, and stays as it is.
        if !(is_recording || was_recording || is_ending || !deaths.members.is_empty()) {
            continue;
        }
        let is_tick = ticked.elapsed() >= TICK || is_ending || !(is_recording && was_recording);
        was_recording = is_recording;
        if swept.elapsed() >= SWEEP {
            drain.seal_abandoned(|member, tid| family.has_ended(member, tid));
            swept = Instant::now();
        }

        drain.recover();
        drain.round(is_tick, &deaths.members);
        drain.add(Kind::Events, &deaths.records);
        deaths.members.into_iter().for_each(|member| pool.free_member(member));
        if is_tick {
            if drain.recover() {
                drain.round(true, &[]);
            }
            drain.flush();
            drain.output.report(moment, drain.lost(), is_recording, status.map(watch::ending_of));
            ticked = Instant::now();
        }
        if let Some(status) = status.filter(|_| is_ending) {
            let messages = summary::conclude(&mut drain, pool, place);
            Outcome { status, lingers: !family.is_gone(), messages }.send(command);
            let _ = command.shutdown(Shutdown::Write);
            has_told = true;
        }
    }
}
