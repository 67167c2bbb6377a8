//! Captures: of a closure, of a future, or from a start to a finish.

use std::future::poll_fn;
use std::marker::PhantomData;
use std::pin::pin;
use std::time::{Duration, Instant};

use nvtx_model::{Ownership, TraceBuilder};
use nvtx_protocol::link::Link;
use nvtx_runtime::__private as runtime;
use nvtx_trace::Trace;

use crate::error::Error;
use crate::reader::Reader;

/// How long a capture waits for its running tasks.
const PATIENCE: Duration = Duration::from_secs(2);

/// Runs `work`, and returns its value and a trace of what it caused: the ranges of this thread, and
/// those of its tasks wherever they ran.
///
/// A job often signals its result just before its range closes, so this waits up to two seconds for
/// tasks that are running. It does not wait for one that has not started.
///
/// NVTX cannot see where a job without `nvtx_task!` came from. Its ranges are left out, which a failed
/// assertion says, or land in another capture if a worker steals it while waiting in a task of that. A job that was
/// wrapped before the capture began is not its own either.
///
/// # Panics
///
/// If another tool holds NVTX, or annotations are compiled away. [`try_capture`] does not.
#[track_caller]
pub fn capture<T>(work: impl FnOnce() -> T) -> (T, Trace) {
    let capture = expect(Capture::start());
    (work(), capture.finish())
}

/// Like [`capture`], but runs `work` even if it cannot be captured, as under Nsight.
pub fn try_capture<T>(work: impl FnOnce() -> T) -> (T, Result<Trace, Error>) {
    let capture = Capture::start();
    (work(), capture.map(Capture::finish))
}

/// Like [`capture`], but takes what every thread does meanwhile, other tests included.
///
/// # Panics
///
/// As [`capture`] does.
#[track_caller]
pub fn capture_all_threads<T>(work: impl FnOnce() -> T) -> (T, Trace) {
    let capture = expect(Capture::start_all_threads());
    (work(), capture.finish())
}

/// Like [`capture`], for a future. It takes what happens in that future's polls, on whichever thread,
/// and in its tasks, and not what other futures do in between.
///
/// The wait for running tasks blocks the thread. It is usually over in microseconds.
///
/// # Panics
///
/// As [`capture`] does.
pub async fn capture_async<F: IntoFuture>(future: F) -> (F::Output, Trace) {
    let recording = expect(Recording::start(false));
    let mut future = pin!(future.into_future());
    let value = poll_fn(|context| {
        let _own = OwnCode::begin(recording.number, true);
        future.as_mut().poll(context)
    })
    .await;
    (value, recording.finish(PATIENCE))
}

#[track_caller]
fn expect<T>(started: Result<T, Error>) -> T {
    match started {
        Ok(started) => started,
        Err(error) => panic!("{error}"),
    }
}

/// A capture of this thread and its tasks, from its start to its finish. Dropping it discards it.
///
/// ```
/// let capture = nvtx_capture::Capture::start()?;
/// nvtx_runtime::nvtx_mark!("ready");
/// assert_eq!(capture.finish().marks().count(), 1);
/// # Ok::<(), nvtx_capture::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "nothing is captured once it is dropped; call `finish` for the trace"]
pub struct Capture {
    own: OwnCode,
    recording: Recording,
}

impl Capture {
    /// Begins to capture, as [`capture`] does.
    ///
    /// # Errors
    ///
    /// If another tool holds NVTX, or annotations are compiled away.
    pub fn start() -> Result<Self, Error> {
        Recording::start(false).map(Self::on_this_thread)
    }

    /// Begins to capture, as [`capture_all_threads`] does.
    ///
    /// # Errors
    ///
    /// If another tool holds NVTX, or annotations are compiled away.
    pub fn start_all_threads() -> Result<Self, Error> {
        Recording::start(true).map(Self::on_this_thread)
    }

    fn on_this_thread(recording: Recording) -> Self {
        Self { own: OwnCode::begin(recording.number, false), recording }
    }

    /// Waits up to two seconds for its running tasks, and returns the trace.
    #[must_use]
    pub fn finish(self) -> Trace {
        self.finish_within(PATIENCE)
    }

    /// Waits up to `patience` for its running tasks. One that is still running then is unclosed.
    #[must_use]
    pub fn finish_within(self, patience: Duration) -> Trace {
        drop(self.own);
        self.recording.finish(patience)
    }
}

/// While it lives, what this thread does is the capture's.
#[derive(Debug)]
struct OwnCode {
    number: u32,
    _this_thread: PhantomData<*const ()>,
}

impl OwnCode {
    fn begin(number: u32, is_poll: bool) -> Self {
        runtime::emit_link(number, Link::Begin, is_poll.into());
        Self { number, _this_thread: PhantomData }
    }
}

impl Drop for OwnCode {
    fn drop(&mut self) {
        runtime::emit_link(self.number, Link::End, 0);
    }
}

#[derive(Debug)]
struct Recording {
    reader: Reader,
    /// The category of its `begin` and `end` marks.
    number: u32,
    all_threads: bool,
}

impl Recording {
    fn start(all_threads: bool) -> Result<Self, Error> {
        Ok(Self {
            reader: Reader::start(usize::MAX)?,
            number: runtime::new_copy_number(),
            all_threads,
        })
    }

    fn finish(mut self, patience: Duration) -> Trace {
        let (began, mut pause) = (Instant::now(), Duration::from_micros(20));
        let mut everything = TraceBuilder::default();
        let ownership = loop {
            self.reader.read_all(&mut everything);
            let ownership =
                Ownership::of(everything.events(), self.number, runtime::os_thread_id());
            let left = patience.saturating_sub(began.elapsed());
            if !ownership.has_running_tasks || left.is_zero() {
                break ownership;
            }
            std::thread::sleep(pause.min(left));
            pause = (2 * pause).min(Duration::from_millis(20));
        };
        drop(self.reader);
        if self.all_threads {
            return everything.finish().into();
        }
        let events = everything.events().zip(ownership.owned);
        let mut trace: nvtx_model::Trace =
            events.filter_map(|(event, owned)| owned.then_some(event)).collect();
        trace.timeline.outside = ownership.outside;
        trace.into()
    }
}
