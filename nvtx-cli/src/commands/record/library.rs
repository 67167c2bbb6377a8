//! Unpacks the recorder's library, which this command carries, where only the user can change it.

use std::fs::{self, DirBuilder, Permissions};
use std::hash::{DefaultHasher, Hasher};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use rustix::fs::StatVfsMountFlags;
use rustix::process::Resource;

const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libnvtx_recorder.so"));

/// The library's path. It stays there, since the program's children may load it at any time.
pub fn unpack() -> anyhow::Result<PathBuf> {
    let user = rustix::process::geteuid().as_raw();
    let variable =
        |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let cache = variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
    let temporary = std::path::absolute(std::env::temp_dir().join(format!("nvtx-{user}")))?;
    let mut folders: Vec<_> = cache.map(|cache| cache.join("nvtx")).into_iter().collect();
    folders.push(temporary.clone());
    // Root's program may become another user before it loads the library.
    if user == 0 {
        folders.sort_by_key(|folder| !folder.ancestors().skip(1).all(is_open_to_all));
    }
    let (first, others) = (unpack_in(&folders[0], user), &folders[1..]);
    let unpacked = others.iter().fold(first, |done, next| done.or_else(|_| unpack_in(next, user)));
    unpacked.with_context(|| {
        format!("cannot unpack the recorder to {}, nor to XDG_CACHE_HOME", temporary.display())
    })
}

/// A folder that is missing would be made private.
fn is_open_to_all(folder: &Path) -> bool {
    folder.metadata().is_ok_and(|folder| folder.mode() & 0o001 != 0)
}

fn unpack_in(folder: &Path, user: u32) -> anyhow::Result<PathBuf> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let metadata = fs::symlink_metadata(folder)?;
    let is_private = metadata.is_dir() && metadata.uid() == user && metadata.mode() & 0o022 == 0;
    ensure!(is_private, "other users can write to the folder");
    fs::set_permissions(folder, Permissions::from_mode(0o755))?;
    let flags = rustix::fs::statvfs(folder)?.f_flag;
    ensure!(!flags.contains(StatVfsMountFlags::NOEXEC), "the folder is mounted noexec");

    // Each build has a name of its own, so that none is replaced under a running program.
    let mut hasher = DefaultHasher::new();
    hasher.write(LIBRARY);
    let path = folder.join(format!("libnvtx-recorder-{:016x}.so", hasher.finish()));
    if !fs::read(&path).is_ok_and(|found| found == LIBRARY) {
        // Past the limit, a signal would end this process without a word.
        let limit = rustix::process::getrlimit(Resource::Fsize).current.unwrap_or(u64::MAX);
        ensure!(LIBRARY.len() as u64 <= limit, "it is larger than `ulimit -f` allows");
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(LIBRARY)?;
        file.as_file().set_permissions(Permissions::from_mode(0o644))?;
        file.persist(&path)?;
    }
    Ok(path)
}
