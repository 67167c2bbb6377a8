//! From paths to events, timelines and traces.

use std::path::Path;
use std::{fs, io};

use nvtx_model::{
    Alignment, Extent, Sink, Timeline, TimelineBuilder, Trace, TraceBuilder, Warning,
};
use tempfile::{NamedTempFile, TempPath};

use super::ceiling::{Ceiling, under};
use super::detect::{Binary, Text};
use super::error::{Error, Problem};
use super::pids::DistinctPids;
use super::reading::Reading;
use super::source::{STDIN, Source};
use super::window::{self, Window};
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
    Opener::default().timeline(paths, progress)
}

/// Reads several files as one trace.
pub fn open_trace(paths: &[impl AsRef<Path>], progress: &dyn Fn(Progress)) -> Result<Trace, Error> {
    Opener::default().trace(paths, progress)
}

/// Gives `sink` the events of several files, and returns the warnings and notes.
pub fn read_files(
    paths: &[impl AsRef<Path>],
    progress: &dyn Fn(Progress),
    sink: &mut dyn Sink,
) -> Result<Vec<Warning>, Error> {
    Ok(Opener::default().read(paths, progress, sink)?.warnings)
}

/// Reads files as one. Several are put on one clock, and a process id that an earlier one used is replaced.
#[derive(Clone, Copy, Debug, Default)]
pub struct Opener<'a> {
    /// The name of the ranges whose ends are made to coincide.
    pub align_on: Option<&'a str>,
    /// What is wholly outside it may be left out.
    pub window: Window,
    /// What [`timeline`](Self::timeline) refuses to exceed.
    pub ceiling: Option<Ceiling>,
}

/// What is known of files beside their events.
struct Remarks {
    warnings: Vec<Warning>,
    /// Each file's name, and its processes.
    files: Vec<(String, Vec<u32>)>,
}

impl Remarks {
    fn add_to(self, timeline: &mut Timeline) {
        timeline.warnings = self.warnings;
        for (name, pids) in self.files {
            pids.into_iter().for_each(|pid| timeline.name_file(pid, &name));
        }
    }
}

impl Opener<'_> {
    /// Reads them as a timeline.
    pub fn timeline(
        self,
        paths: &[impl AsRef<Path>],
        progress: &dyn Fn(Progress),
    ) -> Result<Timeline, Error> {
        let (mut builder, mut left) = (TimelineBuilder::default(), self.ceiling);
        let remarks = under(&mut left, &mut builder, |sink| self.read(paths, progress, sink))?;
        let mut timeline = builder.finish();
        remarks.add_to(&mut timeline);
        Ok(timeline)
    }

    /// Reads them as a trace.
    pub fn trace(
        self,
        paths: &[impl AsRef<Path>],
        progress: &dyn Fn(Progress),
    ) -> Result<Trace, Error> {
        let mut builder = TraceBuilder::default();
        let remarks = self.read(paths, progress, &mut builder)?;
        let mut trace = builder.finish();
        remarks.add_to(&mut trace.timeline);
        Ok(trace)
    }

    /// Where a file goes depends on all the others, so several are read twice.
    fn read(
        self,
        paths: &[impl AsRef<Path>],
        progress: &dyn Fn(Progress),
        sink: &mut dyn Sink,
    ) -> Result<Remarks, Error> {
        let is_several = paths.len() > 1;
        let inputs = paths.iter().map(|path| Input::new(path.as_ref(), is_several));
        let inputs: Vec<_> = inputs.collect::<Result<_, _>>()?;
        let total = inputs.iter().try_fold(0u64, |sum, input| sum.checked_add(input.size?));
        let total = total.and_then(|total| total.checked_mul(1 + u64::from(is_several)));
        let mut before = 0;
        let mut read = |input: &Input<'_>, window: Window, sink: &mut DistinctPids<'_>| {
            let report = |bytes: u64| {
                progress(Progress { done: before + bytes.min(input.size.unwrap_or(bytes)), total })
            };
            let mut reading = Reading::new(Some(input.path), &report);
            reading.window = window;
            sink.next_file();
            let read = read_file(input.copy.as_deref().unwrap_or(input.path), &reading, sink)
                .and_then(|()| reading.finish(sink));
            before += input.size.unwrap_or(0);
            read.map_err(|problem| Error::new(Some(input.path), problem))
        };

        let (mut extents, mut bounds, mut left, all) =
            (Vec::new(), Vec::new(), self.ceiling, Window::default());
        for input in inputs.iter().filter(|_| is_several) {
            let timeline = if self.window == all {
                let mut builder = TimelineBuilder::default();
                under(&mut left, &mut builder, |sink| {
                    read(input, all, &mut DistinctPids::new(sink))
                })?;
                builder.finish()
            } else {
                let (mut builder, needed) =
                    (TraceBuilder::default(), self.align_on.map_or(Window::ENDS, |_| all));
                read(input, needed, &mut DistinctPids::new(&mut builder))?;
                let trace = builder.finish();
                bounds.push(window::bounds(&trace));
                trace.timeline
            };
            extents.push(Extent::of(input.name(), &timeline, self.align_on));
        }
        let Alignment { places, notes } =
            Alignment::of(&extents, self.align_on.filter(|_| is_several))
                .map_err(|cause| Error::new(None, Problem::Invalid(cause)))?;

        let windows =
            if bounds.is_empty() { Vec::new() } else { self.window.of_each(&bounds, &places) };
        let (mut sink, mut remarks) =
            (DistinctPids::new(sink), Remarks { warnings: Vec::new(), files: Vec::new() });
        for (place, input) in inputs.iter().enumerate() {
            sink.place = places.get(place).copied().unwrap_or_default();
            remarks.warnings.extend(read(
                input,
                windows.get(place).copied().unwrap_or(self.window),
                &mut sink,
            )?);
            remarks.files.push((input.name(), std::mem::take(&mut sink.given)));
        }
        remarks.warnings.extend(notes.into_iter().map(Warning::note));
        Ok(remarks)
    }
}

struct Input<'a> {
    path: &'a Path,
    /// What a pipe held, if it is to be read twice.
    copy: Option<TempPath>,
    size: Option<u64>,
}

impl<'a> Input<'a> {
    fn new(path: &'a Path, is_read_twice: bool) -> Result<Self, Error> {
        let metadata = fs::metadata(path).ok();
        let size = metadata.as_ref().filter(|file| file.is_file()).map(fs::Metadata::len);
        let is_pipe = path == Path::new(STDIN)
            || metadata.is_some_and(|file| !file.is_file() && !file.is_dir());
        let copy = || -> Result<_, Problem> {
            let (reading, mut copy) = (Reading::new(None, &|_| {}), NamedTempFile::new()?);
            let size = io::copy(&mut Source::raw(path, &reading)?, &mut copy)?;
            Ok(Self { path, copy: Some(copy.into_temp_path()), size: Some(size) })
        };
        match is_pipe && is_read_twice {
            true => copy().map_err(|problem| Error::new(Some(path), problem)),
            false => Ok(Self { path, copy: None, size }),
        }
    }

    fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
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
        #[cfg(feature = "nsight")]
        Some(Binary::NsightReport) => {
            let advice = format!(
                "export it with `nsys export --type sqlite --include-blobs true {}`, and open the .sqlite file",
                shell_word(&path.to_string_lossy())
            );
            let read = |export: &Path| super::nsight::read(export, reading, sink);
            source.on_disk(path, |report| super::nsight::with_export(report, &advice, read))
        }
        #[cfg(not(feature = "nsight"))]
        Some(Binary::NsightReport) => {
            Err(Problem::needs_feature("a report of Nsight Systems", "nsight"))
        }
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
#[cfg(feature = "nsight")]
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
