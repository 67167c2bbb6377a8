//! A file that takes its name only once it is whole.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

/// Dropped without [`commit`](Self::commit), it leaves nothing behind.
pub struct PendingFile {
    pub file: File,
    /// `None` while it has no name at all, so that not even Ctrl-C leaves it behind.
    temporary: Option<TempPath>,
    target: PathBuf,
}

impl PendingFile {
    /// It gets the permissions of any new file. A link at `path` is followed, not replaced.
    pub fn create(path: &Path) -> io::Result<Self> {
        let target = follow_links(path)?;
        fs::metadata(folder(&target))?;
        if let Some(file) = nameless::create(folder(&target)) {
            return Ok(Self { file, temporary: None, target });
        }
        let (file, temporary) = beside(&target, |name| File::create_new(name))?;
        Ok(Self { file, temporary: Some(temporary), target })
    }

    pub fn commit(self) -> io::Result<()> {
        let temporary = match self.temporary {
            Some(temporary) => temporary,
            // Only a rename can replace a file.
            None => beside(&self.target, |name| nameless::link(&self.file, name))?.1,
        };
        drop(self.file);
        Ok(temporary.persist(self.target)?)
    }
}

/// Makes something under a free name in the folder of `target`.
fn beside<T>(target: &Path, make: impl FnMut(&Path) -> io::Result<T>) -> io::Result<(T, TempPath)> {
    Ok(tempfile::Builder::new().prefix(".nvtx-").make_in(folder(target), make)?.into_parts())
}

fn folder(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// The absolute path that writing to `path` would reach, whether or not a file is there.
pub fn follow_links(path: &Path) -> io::Result<PathBuf> {
    /// As many as Linux follows.
    const MAX_LINKS: usize = 40;
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

#[cfg(target_os = "linux")]
mod nameless {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    use super::{File, Path, io};

    /// `None` if the file system lacks `O_TMPFILE`, or there is no `/proc` to link it through.
    pub fn create(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666)).ok()?);
        Path::new(&descriptor_path(&file)).exists().then_some(file)
    }

    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, descriptor_path(file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }

    fn descriptor_path(file: &File) -> String {
        format!("/proc/self/fd/{}", file.as_raw_fd())
    }
}

#[cfg(not(target_os = "linux"))]
mod nameless {
    use super::{File, Path, io};

    pub fn create(_folder: &Path) -> Option<File> {
        None
    }

    pub fn link(_file: &File, _name: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
