//! One trace, and the name that its files and rows have.

use std::fs;
use std::hash::Hasher;
use std::io;
use std::path::Path;
use std::time::SystemTime;

use nvtx_analysis::Shares;
use nvtx_model::{Timeline, nanos};
use twox_hash::XxHash64;

use crate::fields::plain;
use crate::tables::{self, Origin};

/// How much of a file's name is kept, in characters.
const STEM_LENGTH: usize = 48;

/// A trace with a name that no other has, and that is the same each time it is exported.
#[derive(Debug)]
pub struct Source<'a> {
    timeline: &'a Timeline,
    name: String,
}

impl<'a> Source<'a> {
    /// `file_name` is that of the trace. One that `may_grow` is known by where and when it began, so
    /// that a later export replaces an earlier one. Any other is known by what it holds.
    pub fn new(timeline: &'a Timeline, file_name: &str, may_grow: bool) -> Self {
        let mut hash = XxHash64::with_seed(0);
        hash.write(file_name.as_bytes());
        let began = timeline.processes().find_map(|process| {
            Some((
                process.host()?,
                process.wall_clock()?.duration_since(SystemTime::UNIX_EPOCH).ok()?,
            ))
        });
        match began.filter(|_| may_grow) {
            Some((host, time)) => add(&mut hash, host, [nanos(time)]),
            None => add_content(&mut hash, timeline),
        }
        // Spark passes over a file whose name begins with `_`.
        let stem: String =
            plain(file_name).trim_start_matches('_').chars().take(STEM_LENGTH).collect();
        Self { timeline, name: format!("{stem}-{:016x}", hash.finish()) }
    }

    /// The value of the column `source`, and the stem of its files.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Writes its file of each table into `folder`. An error names the file.
    pub fn write(&self, folder: &Path) -> io::Result<()> {
        let shares = Shares::of(self.timeline);
        let origin = Origin { name: &self.name, timeline: self.timeline, shares: &shares };
        for (table, write) in tables::ALL {
            let path = folder.join(table).join(format!("{}.parquet", self.name));
            let written =
                fs::create_dir_all(folder.join(table)).and_then(|()| write(origin, &path));
            written.map_err(|error| {
                io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()))
            })?;
        }
        Ok(())
    }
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
    for range in timeline.ranges().chain(timeline.marks().map(|mark| mark.as_range())) {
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
