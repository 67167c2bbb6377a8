//! A file that takes its name only once it is whole.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

/// Dropped without [`commit`](Self::commit), it leaves a file as it was.
#[derive(Debug)]
pub enum PendingFile {
    /// On Linux it has no name at all, so that not even Ctrl-C leaves it behind.
    Draft(AtomicWriteFile),
    /// A device or a pipe, which is written directly.
    Stream(File),
}

impl PendingFile {
    /// It gets the permissions of any file at `path`. A link there is followed, not replaced.
    pub fn create(path: &Path) -> io::Result<Self> {
        // Opening what exists also refuses a folder, or a file that is read-only.
        match File::options().append(true).open(path) {
            Ok(file) if is_descriptor(path) || !path.is_file() => Ok(Self::Stream(file)),
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
            _ => AtomicWriteFile::open(follow_links(path)?).map(Self::Draft),
        }
    }

    /// Where to write.
    pub fn file(&self) -> &File {
        match self {
            Self::Draft(draft) => draft.as_file(),
            Self::Stream(file) => file,
        }
    }

    /// Puts the file in its place.
    pub fn commit(self) -> io::Result<()> {
        match self {
            Self::Draft(draft) => draft.commit(),
            Self::Stream(_) => Ok(()),
        }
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
