//! Reads files side by side, and a long one in parts, so that every core works.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc;
use std::{io, panic, thread};

use nvtx_model::{Part, Parts, Stopped, Timeline};
use parking_lot::Mutex;

use crate::message;
use crate::parallel::{self, Turn};
use crate::progress::Progress;

/// Files are read side by side up to this many bytes, since each may be in memory whole.
const BYTES_AT_ONCE: u64 = 1 << 30;

/// Parts of about so many rows are summed up while they are still in a core's cache.
pub const ROWS_IN_CACHE: usize = 1 << 14;

/// Reads one file of a command's.
pub struct Reader<'a> {
    pub path: &'a Path,
    cores: usize,
    progress: &'a (dyn Fn(nvtx_formats::Progress) + Sync),
    warnings: Mutex<Vec<String>>,
}

/// Gives `take` what `read` makes of each file, in order, after that file's warnings.
pub fn each_file<'f, T>(
    files: &'f [PathBuf],
    read: impl Fn(&Reader<'_>) -> anyhow::Result<T> + Sync,
    mut take: impl FnMut(&'f Path, T) -> anyhow::Result<()> + Send,
) -> anyhow::Result<()> {
    let size =
        |file: &PathBuf| file.metadata().ok().filter(|file| file.is_file()).map(|file| file.len());
    let (total, largest) = (files.iter().map(size).sum(), files.iter().filter_map(size).max());
    let fit = BYTES_AT_ONCE / largest.unwrap_or(0).max(1);
    let cores = parallel::cores();
    let threads = cores.min(files.len()).min(fit as usize).max(1);
    let (bar, done) = (Progress::start("reading"), AtomicU64::new(0));
    parallel::in_order(files.iter(), threads, &mut take, |path, turn| {
        let reached = AtomicU64::new(0);
        let progress = |state: nvtx_formats::Progress| {
            let new = state.done.wrapping_sub(reached.swap(state.done, Relaxed));
            bar.set(done.fetch_add(new, Relaxed).wrapping_add(new), total);
        };
        let reader = Reader {
            path,
            cores: cores / threads,
            progress: &progress,
            warnings: Mutex::default(),
        };
        let read = read(&reader)?;
        turn.take(|take| {
            bar.suspend(|| {
                reader.warnings.into_inner().into_iter().for_each(message::warning);
                take(path, read)
            })
        })
    })
}

impl Reader<'_> {
    /// Says something of the file, once its turn has come.
    pub fn warn(&self, text: impl std::fmt::Display) {
        self.warnings.lock().push(format!("{}: {text}", self.path.display()));
    }

    /// Forgets what it has to say, for a file that is read again.
    pub fn keep_quiet(&self) {
        self.warnings.lock().clear();
    }

    pub fn timeline(&self) -> anyhow::Result<Timeline> {
        let timeline = nvtx_formats::open_timeline(&[self.path], self.progress)?;
        self.warnings.lock().extend(timeline.warnings().map(str::to_owned));
        self.warn_of_faults(&timeline);
        Ok(timeline)
    }

    /// Shows `work` the file's parts, of at least `least_rows`, while the next are read.
    pub fn parts<S: Send>(
        &self,
        least_rows: usize,
        state: &mut S,
        work: impl Fn(&Timeline, &mut Turn<'_, '_, S>) -> anyhow::Result<()> + Sync,
    ) -> anyhow::Result<()> {
        let (sender, parts) = mpsc::sync_channel::<Part>(1);
        let read = move || {
            let mut send =
                |part| sender.send(part).map_err(|_| Stopped(io::ErrorKind::BrokenPipe.into()));
            let mut sink = Parts::new(least_rows, &mut send);
            let warnings = nvtx_formats::read_files(&[self.path], self.progress, &mut sink)?;
            self.warnings.lock().extend(warnings.into_iter().map(|warning| warning.line));
            Ok(sink.finish().map_err(|Stopped(error)| error)?)
        };
        thread::scope(|scope| {
            let reading = scope.spawn(read);
            let worked = parallel::in_order(parts.into_iter(), self.cores, state, |part, turn| {
                let timeline = part.finish();
                self.warn_of_faults(&timeline);
                work(&timeline, turn)
            });
            worked.and(reading.join().unwrap_or_else(|panic| panic::resume_unwind(panic)))
        })
    }

    fn warn_of_faults(&self, timeline: &Timeline) {
        if !timeline.faults().is_empty() {
            self.warn(timeline.faults());
        }
    }
}
