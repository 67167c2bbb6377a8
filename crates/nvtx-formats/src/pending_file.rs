//! A file that takes its name only once it is whole.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

/// Dropped without [`commit`](Self::commit), it leaves a file as it was.
#[derive(Debug)]
pub struct PendingFile {
    file: File,
    /// `None` for a device or a pipe, which is written directly.
    draft: Option<Draft>,
}

#[derive(Debug)]
struct Draft {
    /// `None` while it has no name at all, so that not even Ctrl-C leaves it behind.
    temporary: Option<TempPath>,
    target: PathBuf,
}

impl PendingFile {
    /// It gets the permissions of any file at `path`. A link there is followed, not replaced.
    pub fn create(path: &Path) -> io::Result<Self> {
        // Opening what exists also refuses a folder, or a file that is read-only.
        let permissions = match File::options().append(true).open(path) {
            Ok(file) if is_descriptor(path) || !path.is_file() => {
                return Ok(Self { file, draft: None });
            }
            Ok(file) => Some(file.metadata()?.permissions()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        let target = follow_links(path)?;
        fs::metadata(folder(&target))?;
        let (file, temporary) = match nameless::create(folder(&target)) {
            Some(file) => (file, None),
            None => {
                let (file, temporary) = beside(&target, |name| File::create_new(name))?;
                (file, Some(temporary))
            }
        };
        if let Some(permissions) = permissions {
            file.set_permissions(permissions)?;
        }
        Ok(Self { file, draft: Some(Draft { temporary, target }) })
    }

    /// Where to write.
    pub fn file(&self) -> &File {
        &self.file
    }

    /// Puts the file in its place.
    pub fn commit(self) -> io::Result<()> {
        let Some(Draft { temporary, target }) = self.draft else { return Ok(()) };
        let temporary = match temporary {
            Some(temporary) => temporary,
            // Only a rename can replace a file.
            None => beside(&target, |name| nameless::link(&self.file, name))?.1,
        };
        drop(self.file);
        Ok(temporary.persist(target)?)
    }
}

/// Lets `write` fill a [`PendingFile`], and commits it.
pub fn replace_file(path: &Path, write: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
    let pending = PendingFile::create(path)?;
    write(pending.file())?;
    pending.commit()
}

/// Whether `path` names a stream that the shell opened, whatever file is behind it.
fn is_descriptor(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"].iter().any(|prefix| path.starts_with(prefix))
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

#[cfg(all(test, unix))]
mod tests {
    use std::fs::Permissions;
    use std::io::Write;
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn a_failure_leaves_the_old_file_and_a_success_its_permissions() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        fs::write(&path, "old").unwrap();
        fs::set_permissions(&path, Permissions::from_mode(0o604)).unwrap();
        let half = |mut file: &File| file.write_all(b"ne").and(Err(io::Error::other("full")));
        assert!(replace_file(&path, half).is_err());
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);

        replace_file(&path, |mut file| file.write_all(b"new")).unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"new");
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o604);
    }

    #[test]
    fn a_link_to_a_file_that_is_yet_to_be_is_followed() {
        let folder = tempfile::tempdir().unwrap();
        let link = folder.path().join("link");
        std::os::unix::fs::symlink("file", &link).unwrap();
        replace_file(&link, |mut file| file.write_all(b"new")).unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read(folder.path().join("file")).unwrap(), b"new");
    }
}
