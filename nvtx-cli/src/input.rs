//! The traces that a command line names: files, folders of them, and `-` for standard input.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use nvtx_formats::{self as reading, Content, Opener};
use nvtx_model::{Sink, Timeline, Trace};

use crate::message;
use crate::progress::Progress;

/// In a folder, files with these are read even if they turn out to be damaged.
const EXTENSIONS: [&str; 5] = ["nvtx", "ndjson", "jsonl", "json", "sqlite"];

/// Opens `paths` as one timeline, and prints its warnings and faults.
pub fn timeline(paths: &[PathBuf]) -> anyhow::Result<Timeline> {
    timeline_with(paths, Opener::default())
}

/// The same, as `opener` says.
pub fn timeline_with(paths: &[PathBuf], opener: Opener<'_>) -> anyhow::Result<Timeline> {
    let timeline = with_progress(paths, |files, report| opener.timeline(files, report))?;
    warn_about(&timeline, paths);
    Ok(timeline)
}

/// Opens `paths` as one trace, and prints its warnings and faults.
pub fn trace(paths: &[PathBuf]) -> anyhow::Result<Trace> {
    let trace = with_progress(paths, reading::open_trace)?;
    warn_about(&trace, paths);
    Ok(trace)
}

/// Opens `paths` as one trace, as `opener` says, and prints nothing.
pub fn trace_with(paths: &[PathBuf], opener: Opener<'_>) -> anyhow::Result<Trace> {
    with_progress(paths, |files, report| opener.trace(files, report))
}

/// Gives `sink` the events of `paths` without keeping them, and prints the warnings.
pub fn stream(paths: &[PathBuf], sink: &mut dyn Sink) -> anyhow::Result<()> {
    let warnings = with_progress(paths, |files, report| reading::read_files(files, report, sink))?;
    warnings
        .iter()
        .for_each(|line| if line.is_note { message::note(line) } else { message::warning(line) });
    Ok(())
}

/// The files that `paths` stand for. A folder stands for the traces right inside it, by name. What
/// looks like a trace there and is left out gets a warning.
pub fn files(paths: &[PathBuf]) -> anyhow::Result<Vec<PathBuf>> {
    list(paths, &mut |warning| message::warning(warning))
}

/// The same, with the warnings given to `warn`.
pub fn list(paths: &[PathBuf], warn: &mut dyn FnMut(String)) -> anyhow::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if path == Path::new("-") {
            files.push(reading::STDIN.into());
        } else if path.is_dir() {
            files.extend(traces_in(path, warn).with_context(|| path.display().to_string())?);
        } else {
            files.push(path.clone());
        }
    }
    Ok(files)
}

fn traces_in(folder: &Path, warn: &mut dyn FnMut(String)) -> anyhow::Result<Vec<PathBuf>> {
    let mut files = BTreeSet::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if !entry.file_name().as_encoded_bytes().starts_with(b".") && entry.path().is_file() {
            files.insert(entry.path());
        }
    }
    let mut traces = Vec::new();
    for file in &files {
        let has_trace_name = EXTENSIONS.iter().any(|end| has_extension(&unpacked(file), end));
        match (reading::content_of(file), has_trace_name) {
            (Content::Trace, _) | (Content::Unknown, true) => match original(file, &files) {
                None => traces.push(file.clone()),
                Some(original) => warn(format!(
                    "{}: left out as a copy of {}",
                    file.display(),
                    original.display()
                )),
            },
            (Content::OtherData, true) => {
                warn(format!("{}: left out, since it is no trace", file.display()))
            }
            _ => {}
        }
    }
    // A report that has been exported would count twice.
    let lacks_export = |file: &&PathBuf| {
        has_extension(file, "nsys-rep")
            && ["sqlite", "sqlite.gz"].iter().all(|end| !files.contains(&file.with_extension(end)))
    };
    traces.extend(files.iter().filter(lacks_export).cloned());
    ensure!(!traces.is_empty(), "the folder holds no trace");
    Ok(traces)
}

/// The file that has the same trace, by their names. Content cannot tell, since two runs may be alike.
fn original<'a>(file: &Path, files: &'a BTreeSet<PathBuf>) -> Option<&'a PathBuf> {
    let plain = unpacked(file);
    let is_jax_original =
        |other: &&PathBuf| unpacked(other).to_string_lossy().ends_with(".trace.json");
    // JAX writes its trace a second time for Perfetto.
    let of_jax = plain.ends_with("perfetto_trace.json").then(|| files.iter().find(is_jax_original));
    of_jax.flatten().or(files.get(&plain).filter(|other| *other != file))
}

pub fn unpacked(file: &Path) -> PathBuf {
    if has_extension(file, "gz") { file.with_extension("") } else { file.to_owned() }
}

fn has_extension(file: &Path, extension: &str) -> bool {
    file.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

fn with_progress<T>(
    paths: &[PathBuf],
    read: impl FnOnce(&[PathBuf], &dyn Fn(reading::Progress)) -> Result<T, reading::Error>,
) -> anyhow::Result<T> {
    let progress = Progress::start("reading");
    Ok(read(&files(paths)?, &|state| progress.set(state.done, state.total))?)
}

/// Prints the warnings and faults of a timeline that was read from `paths`.
pub fn warn_about(timeline: &Timeline, paths: &[PathBuf]) {
    timeline.warnings().for_each(message::warning);
    timeline.notes().for_each(message::note);
    match (timeline.faults(), paths) {
        (faults, _) if faults.is_empty() => {}
        (faults, [path]) => message::warning(format_args!("{}: {faults}", path.display())),
        (faults, _) => message::warning(faults),
    }
}
