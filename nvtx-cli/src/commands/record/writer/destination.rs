//! The file to record to. Until the program has started, everything can be put back as it was.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use nvtx_formats::follow_links;
use tempfile::TempPath;

#[derive(Debug)]
pub struct Destination {
    /// What to remove, unless it is kept.
    created: Option<PathBuf>,
    /// The file that `--force` replaces: where it was, and where it waits.
    replaced: Option<(PathBuf, TempPath)>,
}

impl Destination {
    pub fn create(path: &Path, force: bool) -> anyhow::Result<(Self, File)> {
        ensure!(path != Path::new("-"), "a recording needs a real file");
        let mut destination = Self { created: None, replaced: None };
        let path = follow_links(path)?;
        if let Ok(existing) = fs::metadata(&path) {
            ensure!(existing.is_file(), "not a regular file, which a recording needs");
            if force {
                // A new file, since an earlier run may still be writing the old one.
                let folder = path.parent().unwrap_or(&path);
                let aside = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
                fs::rename(&path, &aside)?;
                destination.replaced = Some((path.clone(), aside));
            }
        }
        let file = match File::create_new(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                bail!("the file exists; choose another name, or replace it with --force")
            }
            file => file?,
        };
        destination.created = Some(path);
        Ok((destination, file))
    }

    pub fn keep(mut self) {
        (self.created, self.replaced) = (None, None);
    }
}

impl Drop for Destination {
    fn drop(&mut self) {
        // Another error is being reported already.
        if let Some(path) = &self.created {
            let _ = fs::remove_file(path);
        }
        if let Some((path, aside)) = self.replaced.take()
            && let Err(failure) = aside.persist(path)
        {
            let _ = failure.path.keep();
        }
    }
}
