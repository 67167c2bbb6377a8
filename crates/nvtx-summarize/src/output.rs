//! Writes the CSV files and `summary.json`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use nvtx_formats::{replace_file, spreadsheet_text};
use serde_json::{Map, Value, json};

use super::columns::{self, Row};
use super::files::{MANIFEST, Pair};
use super::ledger::{Ledger, Tables};
use super::paths::with_slashes;
use super::slice::Slice;
use super::{BASELINE, CURRENT, Error, Plan};

/// Something that the user should hear of. It prints as one line.
#[derive(Clone, Debug)]
pub enum Outcome {
    /// A file was written.
    Wrote {
        /// The file.
        path: PathBuf,
        /// Its rows, if it is a report.
        rows: Option<usize>,
    },
    /// A slice has nothing to show.
    Warning(String),
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Wrote { path, rows: None } => write!(f, "wrote {}", path.display()),
            Self::Wrote { path, rows: Some(1) } => write!(f, "wrote {} (1 row)", path.display()),
            Self::Wrote { path, rows: Some(rows) } => {
                write!(f, "wrote {} ({rows} rows)", path.display())
            }
            Self::Warning(text) => write!(f, "warning: {text}"),
        }
    }
}

pub(super) fn write(plan: &Plan, pairs: &[Pair], ledger: &Ledger) -> Result<Vec<Outcome>, Error> {
    if plan.is_single && !plan.compares() && ledger.rows.is_empty() {
        let traces = if pairs.len() == 1 { "trace" } else { "traces" };
        let why = why_empty(&plan.slices[0]);
        return Err(Error::Failed(format!("in {} {traces}, {why}", pairs.len())));
    }
    let paired = pairs.iter().filter(|pair| pair.iter().all(Option::is_some)).count();
    let mut writer = Writer { plan, ledger, paired, outcomes: Vec::new() };
    let entries =
        plan.slices.iter().zip(&ledger.tables).map(|(slice, tables)| writer.slice(slice, tables));
    let entries = entries.collect::<Result<_, _>>()?;

    let folders = plan.trace_dirs.each_ref().map(|folder| folder.as_deref().map(with_slashes));
    let manifest = json!({
        "schema_version": 1,
        "mode": if plan.compares() { "comparison" } else { "single" },
        "trace_dir": folders[CURRENT],
        "baseline_dir": folders[BASELINE],
        "repo_root": with_slashes(&plan.repo_roots[CURRENT]),
        "baseline_repo_root": with_slashes(&plan.repo_roots[BASELINE]),
        "slices": as_tree(&plan.slices, entries),
    });
    writer.file(&plan.output_dir.join(MANIFEST), None, || {
        Ok(serde_json::to_vec_pretty(&manifest)?)
    })?;
    Ok(writer.outcomes)
}

fn why_empty(slice: &Slice) -> String {
    let condition = match &slice.scope_filter {
        _ if slice.filter.is_file_processing() => " with a header below the repo root",
        Some(_) => " and the scope filter",
        None => "",
    };
    format!("no event matches the filter `{}`{condition}", slice.report.filter)
}

/// Moves each slice's entry into its parent's.
fn as_tree(slices: &[Slice], entries: Vec<Value>) -> Vec<Value> {
    let (mut roots, mut children) = (Vec::new(), vec![Vec::new(); slices.len()]);
    for (index, mut entry) in entries.into_iter().enumerate().rev() {
        entry["children"] = children[index].drain(..).rev().collect::<Vec<Value>>().into();
        slices[index].parent.map_or(&mut roots, |parent| &mut children[parent]).push(entry);
    }
    roots.reverse();
    roots
}

struct Writer<'a> {
    plan: &'a Plan,
    ledger: &'a Ledger,
    /// How many traces both sides have.
    paired: usize,
    outcomes: Vec<Outcome>,
}

impl Writer<'_> {
    /// Writes the files of a slice, and returns its entry in the manifest.
    fn slice(&mut self, slice: &Slice, tables: &Tables) -> Result<Value, Error> {
        let Self { plan, ledger, .. } = *self;
        let folder: PathBuf = plan.output_dir.iter().chain(&slice.folder).collect();
        let mut entry = json!({
            "id": slice.id,
            "title": slice.title,
            "filter": slice.report.filter,
            "filter_label": slice.label(),
            "timing": slice.report.timing.word(),
            "exclusive_scope": slice.report.exclusive_scope.word(),
            "sort": slice.report.sort.word(),
            "top": slice.report.top,
            "threshold_s": slice.report.threshold,
            "output_dir": with_slashes(&folder),
        });
        let mut warnings = Vec::new();
        for (side, name) in [(BASELINE, "baseline"), (CURRENT, "current")] {
            let path = match &plan.output_csv {
                _ if plan.trace_dirs[side].is_none() => continue,
                _ if plan.compares() => folder.join(name).join(slice.file_name(None)),
                Some(path) => path.clone(),
                None => folder.join(slice.file_name(None)),
            };
            let rows = columns::report(ledger, slice, &tables.whole[side]);
            entry["reports"][name] = self.csv(&path, &columns::REPORT, &rows)?;
            if rows.is_empty() {
                warnings.push(format!("in the {name} traces, {}", why_empty(slice)));
            }
        }
        if plan.compares() {
            entry["comparison"] = self.comparison(slice, tables, &folder.join("comparison"))?;
            if self.paired == 0 {
                warnings.push("no trace has the same relative path on both sides".to_owned());
            } else if tables.paired[CURRENT].is_empty() {
                warnings.push("no row occurs in both traces of any pair".to_owned());
            }
        }
        if !warnings.is_empty() {
            let named = warnings.iter().map(|warning| format!("{}: {warning}", slice.id));
            self.outcomes.extend(named.map(Outcome::Warning));
            entry["warnings"] = warnings.into();
        }
        Ok(entry)
    }

    fn comparison(
        &mut self,
        slice: &Slice,
        tables: &Tables,
        folder: &Path,
    ) -> Result<Value, Error> {
        let mut entry = json!({ "matched_trace_count": self.paired });
        for (direction, sign) in [("worse", 1.0), ("better", -1.0)] {
            let rows = columns::comparison(self.ledger, slice, &tables.paired, sign);
            let path = folder.join(slice.file_name(Some(direction)));
            entry[direction] = self.csv(&path, &columns::COMPARISON, &rows)?;
            let named = |row: Row| {
                Map::from_iter(columns::COMPARISON.map(String::from).into_iter().zip(row))
            };
            entry[direction]["rows"] = rows.into_iter().map(named).collect();
        }
        Ok(entry)
    }

    /// Writes a report, and returns its entry in the manifest.
    fn csv(&mut self, path: &Path, header: &[&str], rows: &[Row]) -> Result<Value, Error> {
        self.file(path, Some(rows.len()), || {
            let mut csv =
                csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(Vec::new());
            csv.write_record(header)?;
            for row in rows {
                csv.write_record(row.iter().zip(header).map(|(value, &column)| match value {
                    Value::String(text) if matches!(column, "event_name" | "event_key") => {
                        spreadsheet_text(text).into_owned()
                    }
                    Value::String(seconds) => seconds.clone(),
                    count => count.to_string(),
                }))?;
            }
            csv.into_inner().map_err(csv::IntoInnerError::into_error)
        })?;
        Ok(json!({ "csv": with_slashes(path), "row_count": rows.len() }))
    }

    fn file(
        &mut self,
        path: &Path,
        rows: Option<usize>,
        content: impl FnOnce() -> io::Result<Vec<u8>>,
    ) -> Result<(), Error> {
        let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
        let written =
            folder.and_then(|()| replace_file(path, |mut file| file.write_all(&content()?)));
        written
            .map_err(|error| Error::Failed(format!("cannot write {}: {error}", path.display())))?;
        self.outcomes.push(Outcome::Wrote { path: path.to_owned(), rows });
        Ok(())
    }
}
