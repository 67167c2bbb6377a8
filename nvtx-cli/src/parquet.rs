//! `nvtx export --to parquet`.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::slice;

use anyhow::Context;
use nvtx_model::Trace;
use nvtx_parquet::Source;
use nvtx_protocol::file::MAGIC;

use crate::input;
use crate::message::{self, Usage};
use crate::progress::Progress;

/// Each trace is a source of its own, and one is in memory at a time.
/// `part_of` reads the part of a file that was asked for, unless that is all.
pub fn export(
    paths: &[PathBuf],
    folder: &Path,
    part_of: impl Fn(&[PathBuf]) -> anyhow::Result<Option<Trace>>,
) -> anyhow::Result<()> {
    if folder == Path::new("-") {
        return Err(Usage("Parquet is a folder of tables; name it with -o".to_owned()).into());
    }
    let files = input::files(paths)?;
    fs::create_dir_all(folder)
        .with_context(|| format!("cannot make the folder {}", folder.display()))?;
    let mut written = HashMap::new();
    for file in &files {
        let (timeline, may_grow) = match part_of(slice::from_ref(file))? {
            Some(part) => (part.timeline, false),
            None => (input::timeline(slice::from_ref(file))?, is_recording(file)),
        };
        let _progress = Progress::start("writing");
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let source = Source::new(&timeline, &name, may_grow);
        match written.insert(source.name().to_owned(), file) {
            None => source.write(folder).with_context(|| file.display().to_string())?,
            Some(first) => {
                message::warning(format_args!(
                    "{}: left out as a copy of {}",
                    file.display(),
                    first.display()
                ));
            }
        }
    }
    Ok(())
}

fn is_recording(file: &Path) -> bool {
    let mut start = [0; MAGIC.len()];
    file.is_file()
        && File::open(file).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == MAGIC
}
