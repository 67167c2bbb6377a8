//! Unpacks the recorder's library, which this command carries, where only the user can change it.

use std::fs::{self, DirBuilder};
use std::hash::{DefaultHasher, Hasher};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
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
    if let Some(Ok(path)) = cache.map(|cache| unpack_in(&cache.join("nvtx"), user)) {
        return Ok(path);
    }
    let folder = std::path::absolute(std::env::temp_dir().join(format!("nvtx-{user}")))?;
    unpack_in(&folder, user).with_context(|| {
        format!("cannot unpack the recorder to {}, nor to XDG_CACHE_HOME", folder.display())
    })
}

fn unpack_in(folder: &Path, user: u32) -> anyhow::Result<PathBuf> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let metadata = fs::symlink_metadata(folder)?;
    let is_private = metadata.is_dir() && metadata.uid() == user && metadata.mode() & 0o022 == 0;
    ensure!(is_private, "other users can write to the folder");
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
        file.persist(&path)?;
    }
    Ok(path)
}
