//! The runs so far: their files and their figures.

use std::ffi::OsStr;
use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, ensure};
use nvtx_analysis::RangeReport;
use tempfile::TempDir;

use super::recording::Recording;
use crate::filters::Filters;
use crate::progress::Progress;

const SIDES: [&str; 2] = ["base", "new"];

pub struct Rounds<'a> {
    commands: [&'a OsStr; 2],
    filters: &'a Filters,
    keep: Option<&'a Path>,
    scratch: TempDir,
    files: [Vec<PathBuf>; 2],
    reports: [Vec<RangeReport>; 2],
}

impl<'a> Rounds<'a> {
    pub fn new(
        commands: [&'a OsStr; 2],
        keep: Option<&'a Path>,
        filters: &'a Filters,
    ) -> anyhow::Result<Self> {
        let scratch =
            TempDir::with_prefix("nvtx-gate-").context("cannot make a temporary folder")?;
        for folder in SIDES.map(|side| keep.unwrap_or(scratch.path()).join(side)) {
            let entries = fs::create_dir_all(&folder).and_then(|()| fs::read_dir(&folder));
            let is_empty = entries.with_context(|| folder.display().to_string())?.next().is_none();
            ensure!(
                is_empty,
                "{}: the folder is not empty, and old runs must not mix with new",
                folder.display()
            );
        }
        let (files, reports) = Default::default();
        Ok(Self { commands, filters, keep, scratch, files, reports })
    }

    /// Runs both commands, for at most `limit` each. Chance decides which goes first, so that no
    /// rhythm of the machine favours one.
    pub fn add(&mut self, limit: Duration) -> anyhow::Result<()> {
        let round = self.files[0].len() + 1;
        let first = (RandomState::new().hash_one(round) % 2) as usize;
        for side in [first, 1 - first] {
            let _progress = Progress::start(["running the base", "running the new"][side]);
            let folder = self.keep.unwrap_or(self.scratch.path()).join(SIDES[side]);
            let file = folder.join(format!("{round:03}.nvtx"));
            let recording = Recording {
                name: format!("{} run {round}", SIDES[side]),
                command: self.commands[side],
                file: &file,
                log: &self.scratch.path().join("log"),
            };
            recording.make(limit, round == 1)?;
            self.files[side].push(file);
        }
        self.read()
    }

    fn read(&mut self) -> anyhow::Result<()> {
        // Whether a field's values go into buckets depends on all runs, so all are read again.
        let rereads = self.filters.group_by.is_some();
        let known = if rereads { 0 } else { self.reports[0].len() };
        let files = [&self.files[0][known..], &self.files[1][known..]].concat();
        let mut reports = self.filters.runs(&files)?;
        let new = reports.split_off(files.len() / 2);
        for (side, read) in self.reports.iter_mut().zip([reports, new]) {
            side.splice(known.., read);
        }
        if !rereads && self.keep.is_none() {
            files.iter().try_for_each(fs::remove_file).context("cannot remove a recording")?;
        }
        Ok(())
    }

    pub fn reports(&self) -> [&[RangeReport]; 2] {
        self.reports.each_ref().map(Vec::as_slice)
    }

    /// The files that will outlast the command.
    pub fn kept(&self) -> [&[PathBuf]; 2] {
        self.files.each_ref().map(|files| if self.keep.is_some() { &files[..] } else { &[] })
    }
}
