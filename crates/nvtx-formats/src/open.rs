//! From paths to events, timelines and traces.

use std::fs;
use std::path::Path;

use nvtx_model::{Sink, Timeline, TimelineBuilder, Trace, TraceBuilder, Warning};

use super::detect::{Binary, Text};
use super::error::{Error, Problem};
use super::pids::DistinctPids;
use super::source::{Reading, Source};
use super::window::Window;
use super::{native, ndjson, unicode};

/// How far reading has come, in bytes of the files as they are stored.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// The bytes dealt with.
    pub done: u64,
    /// All bytes; `None` if a file is a pipe.
    pub total: Option<u64>,
}

/// Reads several files as one timeline.
pub fn open_timeline(
    paths: &[impl AsRef<Path>],
    progress: &dyn Fn(Progress),
) -> Result<Timeline, Error> {
    let mut builder = TimelineBuilder::default();
    let warnings = read_files(paths, progress, &mut builder)?;
    let mut timeline = builder.finish();
    timeline.warnings = warnings;
    Ok(timeline)
}

/// Reads several files as one trace.
pub fn open_trace(paths: &[impl AsRef<Path>], progress: &dyn Fn(Progress)) -> Result<Trace, Error> {
    open_around(paths, Window::default(), progress)
}

/// The same, but the trace may lack what is wholly outside `window`.
pub fn open_around(
    paths: &[impl AsRef<Path>],
    window: Window,
    progress: &dyn Fn(Progress),
) -> Result<Trace, Error> {
    let mut builder = TraceBuilder::default();
    // With several files, no reader knows where the window is.
    let window = if paths.len() == 1 { window } else { Window::default() };
    let warnings = read_around(paths, window, progress, &mut builder)?;
    let mut trace = builder.finish();
    trace.timeline.warnings = warnings;
    Ok(trace)
}

/// Gives `sink` the events of several files, and returns the warnings.
///
/// Each file keeps its own time 0. A process id that an earlier file used is replaced.
pub fn read_files(
    paths: &[impl AsRef<Path>],
    progress: &dyn Fn(Progress),
    sink: &mut dyn Sink,
) -> Result<Vec<Warning>, Error> {
    read_around(paths, Window::default(), progress, sink)
}

fn read_around(
    paths: &[impl AsRef<Path>],
    window: Window,
    progress: &dyn Fn(Progress),
    sink: &mut dyn Sink,
) -> Result<Vec<Warning>, Error> {
    let size = |path| fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|file| file.len());
    let sizes: Vec<Option<u64>> = paths.iter().map(size).collect();
    let total = sizes.iter().try_fold(0u64, |sum, size| sum.checked_add((*size)?));
    let mut sink = DistinctPids::new(sink);
    let (mut warnings, mut before) = (Vec::new(), 0);
    for (path, size) in paths.iter().map(AsRef::as_ref).zip(sizes) {
        let report = |bytes: u64| {
            progress(Progress { done: before + bytes.min(size.unwrap_or(bytes)), total });
        };
        let mut reading = Reading::new(Some(path), &report);
        reading.window = window;
        sink.next_file();
        let read = read_file(path, &reading, &mut sink).and_then(|()| reading.finish(&mut sink));
        warnings.extend(read.map_err(|problem| Error::new(Some(path), problem))?);
        before += size.unwrap_or(0);
    }
    Ok(warnings)
}

fn read_file(path: &Path, reading: &Reading<'_>, sink: &mut DistinctPids) -> Result<(), Problem> {
    let source = Source::open(path, reading)?;
    match Binary::of(source.content.head()) {
        Some(Binary::Native) => native::read(source.seekable()?, reading, sink),
        #[cfg(feature = "nsight")]
        Some(Binary::Sqlite) => {
            source.on_disk(path, |path| super::nsight::read(path, reading, sink))
        }
        #[cfg(not(feature = "nsight"))]
        Some(Binary::Sqlite) => Err(Problem::needs_feature("an SQLite database", "nsight")),
        Some(Binary::NsightReport) => Err(Problem::Invalid(format!(
            "a report that only Nsight Systems can read; export it with `nsys export --type sqlite \
             {}`, and open the .sqlite file",
            shell_word(&path.to_string_lossy())
        ))),
        None => {
            let text = unicode::decode(source.content)?;
            match Text::of(text.head())? {
                Text::Ndjson => ndjson::read(text, reading, sink),
                #[cfg(feature = "chrome")]
                Text::Chrome => super::chrome::read(text, reading, sink),
                #[cfg(not(feature = "chrome"))]
                Text::Chrome => Err(Problem::needs_feature("Chrome JSON", "chrome")),
            }
        }
    }
}

/// `word`, quoted if a shell needs that.
fn shell_word(word: &str) -> String {
    if word.chars().all(|character| character.is_alphanumeric() || "/._-".contains(character)) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// What a file holds, as far as its beginning shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// A trace, whole or damaged.
    Trace,
    /// JSON or a database of something else.
    OtherData,
    /// Anything else, or nothing that can be read.
    Unknown,
}

/// Looks into a file.
pub fn content_of(path: &Path) -> Content {
    let reading = Reading::new(None, &|_| {});
    let is_trace = |source: Source<'_>| match Binary::of(source.content.head()) {
        Some(Binary::NsightReport) => None,
        #[cfg(feature = "nsight")]
        Some(Binary::Sqlite) => Some(source.is_packed() || super::nsight::may_be_export(path)),
        Some(_) => Some(true),
        None => {
            let text = unicode::decode(source.content).ok()?;
            match Text::of(text.head()).ok()? {
                Text::Ndjson => Some(true),
                #[cfg(feature = "chrome")]
                Text::Chrome => super::chrome::holds_events(text),
                #[cfg(not(feature = "chrome"))]
                Text::Chrome => None,
            }
        }
    };
    match Source::open(path, &reading).ok().and_then(is_trace) {
        Some(true) => Content::Trace,
        Some(false) => Content::OtherData,
        None => Content::Unknown,
    }
}
