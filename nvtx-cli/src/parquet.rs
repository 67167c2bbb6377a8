//! `nvtx export --to parquet`.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::slice;

use anyhow::Context;
use nvtx_analysis::Shares;
use nvtx_model::{Timeline, Trace};
use nvtx_parquet::{Batch, Source};
use nvtx_protocol::file::MAGIC;

use crate::input;
use crate::message::{self, Usage};
use crate::reader::{Reader, each_file};

/// A long trace gets a file for about so many rows. Engines are slow with many smaller ones.
const ROWS_IN_FILE: usize = 1 << 18;

/// Each trace is a source of its own. `part_of` reads the part of a file that was asked for, unless that
/// is all.
pub fn export(
    paths: &[PathBuf],
    folder: &Path,
    part_of: impl Fn(&[PathBuf]) -> anyhow::Result<Option<Trace>> + Sync,
) -> anyhow::Result<()> {
    if folder == Path::new("-") {
        return Err(Usage("Parquet is a folder of tables; name it with -o".to_owned()).into());
    }
    let files = input::files(paths)?;
    fs::create_dir_all(folder)
        .with_context(|| format!("cannot make the folder {}", folder.display()))?;
    let write = |reader: &Reader<'_>| {
        let (file, mut source) = (reader.path, None);
        let named = || file.display().to_string();
        match part_of(slice::from_ref(&file.to_owned()))? {
            Some(part) => {
                let shares = Shares::of(&part);
                add(&mut source, folder, file, false, &part, shares)?
                    .write()
                    .with_context(named)?;
            }
            None => reader.parts(ROWS_IN_FILE, &mut source, |part, turn| {
                let shares = Shares::of(part);
                let batch = turn
                    .take(|source| add(source, folder, file, is_recording(file), part, shares))?;
                batch.write().with_context(named)
            })?,
        }
        source.with_context(named)
    };
    let mut written = HashMap::new();
    each_file(&files, write, |file, source| match written.insert(source.name().to_owned(), file) {
        None => source.commit().with_context(|| file.display().to_string()),
        Some(first) => {
            let [file, first] = [file, first].map(Path::display);
            message::warning(format_args!("{file}: left out as a copy of {first}"));
            Ok(())
        }
    })
}

/// Gives the source of `file` its next part. The first one names it.
fn add<'a>(
    source: &mut Option<Source>,
    folder: &Path,
    file: &Path,
    may_grow: bool,
    part: &'a Timeline,
    shares: Shares,
) -> anyhow::Result<Batch<'a>> {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let own = source.take().map_or_else(|| Source::new(folder, part, &name, may_grow), Ok);
    Ok(source.insert(own.with_context(|| file.display().to_string())?).add(part, shares))
}

fn is_recording(file: &Path) -> bool {
    let mut start = [0; MAGIC.len()];
    file.is_file()
        && File::open(file).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == MAGIC
}
