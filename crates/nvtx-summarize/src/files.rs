//! Finds the traces, and pairs them with the baseline's.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{Error, Plan, Sides};

/// What lists the reports. It is JSON, but no trace.
pub(super) const MANIFEST: &str = "summary.json";

/// The traces that have one relative path. At least one side has such a trace.
pub(super) type Pair = Sides<Option<PathBuf>>;

/// In order of relative path.
pub(super) fn find(plan: &Plan) -> Result<Vec<Pair>, Error> {
    let mut pairs: BTreeMap<PathBuf, Pair> = BTreeMap::new();
    for (side, folder) in plan.trace_dirs.iter().enumerate().rev() {
        let Some(folder) = folder else { continue };
        for trace in traces_below(folder, &plan.output_dir)? {
            // One side may be compressed and the other not.
            let unpacked = trace.with_extension("");
            let is_packed = trace.extension().is_some_and(|end| end == "gz") && !unpacked.exists();
            let path = if is_packed { &unpacked } else { &trace };
            let relative = path.strip_prefix(folder).unwrap_or(path).to_owned();
            pairs.entry(relative).or_default()[side] = Some(trace);
        }
    }
    Ok(pairs.into_values().collect())
}

fn traces_below(folder: &Path, output_dir: &Path) -> Result<Vec<PathBuf>, Error> {
    if folder.is_file() {
        return Err(Error::in_file(folder, "a file, where a folder of traces is expected"));
    }
    // If the reports go right into the folder of traces, only the manifest is ours.
    let manifest = output_dir.join(MANIFEST);
    let is_output = |path: &Path| path == output_dir || path == manifest;
    let entries = WalkDir::new(folder).min_depth(1).into_iter();
    let mut traces = Vec::new();
    for entry in entries.filter_entry(|entry| !is_output(entry.path())) {
        let entry = entry.map_err(|error| match error.io_error() {
            Some(cause) => Error::in_file(error.path().unwrap_or(folder), cause),
            None => Error::in_file(folder, error),
        })?;
        let name = entry.file_name().as_encoded_bytes();
        let is_json = name.ends_with(b".json") || name.ends_with(b".json.gz");
        if is_json && (entry.file_type().is_file() || entry.path().is_file()) {
            traces.push(entry.into_path());
        }
    }
    if traces.is_empty() {
        return Err(Error::in_file(folder, "no *.json traces found"));
    }
    Ok(traces)
}
