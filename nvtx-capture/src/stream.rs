//! Sends every thread's events to the application's own sink, from a thread of its own.

use std::io::{self, BufWriter, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use nvtx_formats::NdjsonWriter;
use nvtx_model::TraceBuilder;
use nvtx_runtime::__private as runtime;
use nvtx_trace::{Event, EventKind};
use parking_lot::Mutex;

use crate::error::Error;
use crate::reader::Reader;

/// The bytes of records that may wait for the sink, beside as many that it is working through.
const BACKLOG: usize = 16 << 20;
const INTERVAL: Duration = Duration::from_millis(10);
/// How long closing waits for the sink.
const PATIENCE: Duration = Duration::from_secs(5);

/// Sends every NVTX event of the process to a sink, until it is finished or dropped.
///
/// ```
/// use nvtx_capture::{EventKind, Stream};
///
/// let stream = Stream::to_callback(|event| {
///     if let EventKind::Mark(mark) = event.kind {
///         println!("{} at {} ns", mark.name, event.time);
///     }
/// })?;
/// nvtx_runtime::nvtx_mark!("ready");
/// assert_eq!(stream.finish().lost, 0);
/// # Ok::<(), nvtx_capture::Error>(())
/// ```
///
/// The sink runs on a thread of its own, and gets each thread's events in order. It cannot hold the
/// program up: if it falls 16 MiB behind, fails or panics, events are dropped and counted.
///
/// Closing the stream flushes it, waiting up to five seconds. Events after that are discarded, which
/// is said once on standard error.
#[derive(Debug)]
#[must_use = "the stream closes when it is dropped"]
pub struct Stream {
    shared: Arc<Mutex<Shared>>,
    /// Dropping the sender asks the sink's thread to end, and the receiver says that it has.
    running: Option<(Sender<()>, Mutex<Receiver<()>>)>,
}

/// How a [`Stream`] went.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct StreamReport {
    /// The events that the sink was given. In all these counts, fields are part of their event.
    pub delivered: u64,
    /// The events that it may lack, because it was too slow or failed. The whole batch in which it
    /// failed counts, since a writer cannot say how much of it arrived.
    pub lost: u64,
    /// The events that the sink itself emitted. They are left out, or it would feed itself.
    pub from_sink: u64,
    /// The sink's failure: an I/O error, a panic, or not finishing in time.
    pub error: Option<io::Error>,
}

#[derive(Debug)]
struct Shared {
    /// `None` once the stream has closed.
    reader: Option<Reader>,
    report: StreamReport,
    sink_tid: Option<u32>,
}

impl Stream {
    /// Calls `callback` with each event.
    ///
    /// # Errors
    ///
    /// If another tool holds NVTX, annotations are compiled away, or no thread can be started.
    pub fn to_callback(
        mut callback: impl FnMut(Event<&str>) + Send + 'static,
    ) -> Result<Self, Error> {
        Self::start(move |pump| {
            let deliver = |event: Option<Event<&str>>| {
                // Readings of CPU time are no calls, and differ from run to run.
                event
                    .filter(|event| !matches!(event.kind, EventKind::CpuClock { .. }))
                    .map(&mut callback);
                Ok(())
            };
            pump.run(deliver)
        })
    }

    /// Writes the events as ndjson, which `Trace::open` and the `nvtx` command read.
    ///
    /// # Errors
    ///
    /// If another tool holds NVTX, annotations are compiled away, or no thread can be started.
    pub fn to_ndjson(out: impl Write + Send + 'static) -> Result<Self, Error> {
        Self::start(move |pump| {
            let mut writer = NdjsonWriter::new(BufWriter::new(out))?;
            pump.run(|event| match event {
                Some(event) => writer.write(&event),
                None => writer.flush(),
            })
        })
    }

    fn start(serve: impl FnOnce(&Pump) -> io::Result<()> + Send + 'static) -> Result<Self, Error> {
        let mut reader = Reader::start(BACKLOG)?;
        reader.listener.announces_end = true;
        let report = StreamReport::default();
        let shared = Arc::new(Mutex::new(Shared { reader: Some(reader), report, sink_tid: None }));
        let ((close, closing), (ending, ended)) = (mpsc::channel(), mpsc::channel());
        let pump = Pump { shared: Arc::clone(&shared), closing };
        let thread = std::thread::Builder::new().name("nvtx-stream".into()).spawn(move || {
            let _ending: Sender<()> = ending;
            pump.shared.lock().sink_tid = runtime::os_thread_id();
            let served = panic::catch_unwind(AssertUnwindSafe(|| serve(&pump)));
            if let Err(error) =
                served.unwrap_or_else(|_| Err(io::Error::other("the sink panicked")))
            {
                pump.shared.lock().report.error = Some(error);
            }
        });
        thread.map_err(Error::Thread)?;
        Ok(Self { shared, running: Some((close, Mutex::new(ended))) })
    }

    /// Flushes and closes the stream, and says how it went.
    #[must_use = "only the report tells of a failed sink; drop the stream to have that printed"]
    pub fn finish(mut self) -> StreamReport {
        self.close()
    }

    fn close(&mut self) -> StreamReport {
        let Some((close, ended)) = self.running.take() else { return StreamReport::default() };
        drop(close);
        let timed_out = ended.into_inner().recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout);

        let mut shared = self.shared.lock();
        if timed_out {
            shared.report.error =
                Some(io::Error::new(io::ErrorKind::TimedOut, "the sink did not finish in time"));
        }
        if let Some(mut reader) = shared.reader.take().filter(|_| shared.report.error.is_some()) {
            reader.read_all(&mut |event: Event<&str>| {
                shared.admit(&event);
            });
        }
        std::mem::take(&mut shared.report)
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        let StreamReport { lost, error, .. } = self.close();
        if lost > 0 || error.is_some() {
            let cause =
                error.map_or_else(|| "the sink was too slow".to_owned(), |error| error.to_string());
            let _ = writeln!(io::stderr(), "nvtx-capture: the stream lost {lost} events: {cause}");
        }
    }
}

impl Shared {
    /// Counts `event` as lost until it is delivered, and says whether it is for the sink.
    fn admit(&mut self, event: &Event<&str>) -> bool {
        let is_sinks = Some(event.thread.tid) == self.sink_tid;
        match event.kind {
            EventKind::Lost { count } => self.report.lost += count,
            _ if !is_counted(event) => {}
            _ if is_sinks => self.report.from_sink += 1,
            _ => self.report.lost += 1,
        }
        !is_sinks
    }
}

/// The recorder counts what it drops in NVTX calls, so the report does too.
fn is_counted(event: &Event<&str>) -> bool {
    !matches!(
        event.kind,
        EventKind::Lost { .. } | EventKind::Field { .. } | EventKind::CpuClock { .. }
    )
}

/// Moves events from the recorder to a sink. The lock is never held while the sink runs.
struct Pump {
    shared: Arc<Mutex<Shared>>,
    closing: Receiver<()>,
}

impl Pump {
    /// `deliver` gets `None` when it should flush.
    fn run(
        &self,
        mut deliver: impl FnMut(Option<Event<&str>>) -> io::Result<()>,
    ) -> io::Result<()> {
        loop {
            let is_last = self.closing.recv_timeout(INTERVAL) != Err(RecvTimeoutError::Timeout);
            let mut is_first = true;
            while let Some(mut batch) = self.next_batch(std::mem::take(&mut is_first)) {
                let mut count = 0;
                for event in batch.events() {
                    deliver(Some(event))?;
                    count += u64::from(is_counted(&event));
                }
                deliver(None)?;
                let mut shared = self.shared.lock();
                if shared.reader.is_none() {
                    return Ok(());
                }
                shared.report.delivered += count;
                shared.report.lost -= count;
            }
            if is_last {
                return Ok(());
            }
        }
    }

    fn next_batch(&self, begins_round: bool) -> Option<TraceBuilder> {
        let (mut shared, mut batch) = (self.shared.lock(), TraceBuilder::default());
        let mut reader = shared.reader.take()?;
        let mut admit = |event: Event<&str>| {
            if shared.admit(&event) {
                batch.add(event);
            }
        };
        if begins_round {
            reader.begin_round(&mut admit);
        }
        let has_read = begins_round || reader.read_chunk(&mut admit);
        shared.reader = Some(reader);
        has_read.then_some(batch)
    }
}
