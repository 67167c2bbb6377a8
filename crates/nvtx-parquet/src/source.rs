//! One trace, and the files that it becomes.

use std::hash::Hasher;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;
use std::{fs, io};

use nvtx_analysis::{Ledger, Shares, Totals};
use nvtx_model::{Timeline, nanos};
use tempfile::TempDir;
use twox_hash::XxHash64;

use crate::fields::plain;
use crate::tables::{self, Origin};

/// How much of a file's name is kept, in characters.
const STEM_LENGTH: usize = 48;

/// A trace that is being written. Its files wait in a hidden folder until all are whole.
#[derive(Debug)]
pub struct Source {
    name: Arc<str>,
    folder: PathBuf,
    drafts: TempDir,
    ledger: Ledger,
    parts: usize,
}

/// The rows of one part of a trace, which any thread can write.
#[derive(Debug)]
pub struct Batch<'a> {
    name: Arc<str>,
    drafts: PathBuf,
    number: usize,
    totals: Totals<'a>,
}

impl Source {
    /// Gives a trace, of which this is the first part, a name that no other has and that is the same each
    /// time. One that `may_grow` is known by where and when it began, so that a later export replaces an
    /// earlier one. Any other is known by what it holds.
    pub fn new(
        folder: &Path,
        timeline: &Timeline,
        file_name: &str,
        may_grow: bool,
    ) -> io::Result<Self> {
        let mut hash = XxHash64::with_seed(0);
        hash.write(file_name.as_bytes());
        let began = timeline.processes().find_map(|process| {
            Some((
                process.host()?,
                process.wall_clock()?.duration_since(SystemTime::UNIX_EPOCH).ok()?,
            ))
        });
        match began.filter(|_| may_grow || !timeline.is_last_part()) {
            Some((host, time)) => add(&mut hash, host, [nanos(time)]),
            None => add_content(&mut hash, timeline),
        }
        // Spark passes over a file whose name begins with `_`.
        let stem: String =
            plain(file_name).trim_start_matches('_').chars().take(STEM_LENGTH).collect();
        let name = format!("{stem}-{:016x}", hash.finish());
        let drafts = TempDir::with_prefix_in(".draft-", folder).map_err(at(folder))?;
        Ok(Self {
            name: name.into(),
            folder: folder.to_owned(),
            drafts,
            ledger: Ledger::default(),
            parts: 0,
        })
    }

    /// The value of the column `source`, and the stem of its files.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Takes the next part, with its shares.
    pub fn add<'a>(&mut self, timeline: &'a Timeline, shares: Shares) -> Batch<'a> {
        self.parts += 1;
        let (name, drafts) = (Arc::clone(&self.name), self.drafts.path().to_owned());
        Batch { name, drafts, number: self.parts, totals: self.ledger.add(timeline, shares) }
    }

    /// Puts its files in the place of those of an earlier export, once every batch is written.
    pub fn commit(self) -> io::Result<()> {
        let file = |table: &str, number: usize| {
            let suffix = if number == 0 { String::new() } else { format!(".{number}") };
            self.folder.join(table).join(format!("{}{suffix}.parquet", self.name))
        };
        let tables = tables::ALL.map(|(table, _)| table);
        for folder in tables.map(|table| self.folder.join(table)) {
            fs::create_dir_all(&folder).map_err(at(&folder))?;
        }
        remove(&file(tables[tables.len() - 1], 0))?;
        for table in tables {
            let drafts = (1..=self.parts).map(|part| draft(self.drafts.path(), table, part));
            let mut paths = (0..).map(|number| file(table, number));
            for (draft, path) in drafts.filter(|draft| draft.exists()).zip(&mut paths) {
                fs::rename(draft, &path).map_err(at(&path))?;
            }
            while remove(&paths.next().expect("numbers do not run out"))? {}
        }
        Ok(())
    }
}

impl Batch<'_> {
    /// Writes a file for each table that it has rows of; the last part does for every table.
    pub fn write(&self) -> io::Result<()> {
        tables::ALL.into_iter().try_for_each(|(table, write)| {
            let path = draft(&self.drafts, table, self.number);
            write(Origin { name: &self.name, totals: &self.totals }, &path).map_err(at(&path))
        })
    }
}

fn draft(drafts: &Path, table: &str, part: usize) -> PathBuf {
    drafts.join(format!("{table}.{part}"))
}

/// Says whether there was such a file.
fn remove(path: &Path) -> io::Result<bool> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        removed => removed.map(|()| true).map_err(at(path)),
    }
}

fn at(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()))
}

/// The same on every machine, which `Hash` does not promise.
fn add<const N: usize>(hash: &mut XxHash64, text: &str, numbers: [u64; N]) {
    hash.write(text.as_bytes());
    numbers.iter().for_each(|number| hash.write(&number.to_le_bytes()));
}

fn add_content(hash: &mut XxHash64, timeline: &Timeline) {
    for process in timeline.processes() {
        let rank = process.rank().map_or(u64::MAX, u64::from);
        add(hash, process.host().unwrap_or_default(), [process.pid().into(), rank]);
    }
    for range in timeline.ranges_and_marks() {
        let (start, end) = range.nanos();
        add(hash, range.name(), [start, end.unwrap_or(u64::MAX)]);
    }
    for counter in timeline.counters() {
        for (time, value) in counter.samples() {
            add(hash, counter.name(), [nanos(time), value.as_f64().to_bits()]);
        }
    }
    for work in timeline.gpu_work() {
        add(hash, work.name(), <[u64; 2]>::from(work.nanos()));
    }
}
