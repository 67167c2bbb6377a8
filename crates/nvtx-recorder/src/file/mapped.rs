//! The side of a recorded process, which takes chunks from the file.

use std::fs::File;
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;

use nvtx_protocol::file;
use nvtx_protocol::record::ChunkKind;

use super::header::Header;
use crate::chunk::Chunk;
use crate::clock::Clock;
use crate::shared::Mode;
use crate::sys::{self, Mapping};

/// A chunk this large is stretched to end where a huge page does. Those after it are then whole huge
/// pages, which the kernel prepares faster, and without making threads wait for each other.
const LARGE_CHUNK: usize = 1 << 20;
const LARGEST_CHUNK: usize = LARGE_CHUNK + sys::HUGE_PAGE;

/// Untouched zeros take no memory. A static that is not `mut` would be stored in the library.
fn zeros() -> &'static [u8] {
    static mut ZEROS: [u8; LARGEST_CHUNK] = [0; LARGEST_CHUNK];
    // SAFETY: nothing ever writes it.
    unsafe { std::slice::from_raw_parts((&raw const ZEROS).cast(), LARGEST_CHUNK) }
}

/// No descriptor is kept: a program may close them all, and the number would then be its own file's.
#[derive(Debug)]
pub(crate) struct MappedFile {
    path: PathBuf,
    identity: (u64, u64),
    header: Header,
}

fn open_with_identity(path: &Path) -> io::Result<(File, (u64, u64))> {
    let file = File::options().read(true).write(true).open(path)?;
    let metadata = file.metadata()?;
    Ok((file, (metadata.dev(), metadata.ino())))
}

impl MappedFile {
    pub(super) fn open(path: PathBuf) -> io::Result<Self> {
        let (file, identity) = open_with_identity(&path)?;
        let header = Header::map(&file)?;
        header.word::<{ file::PROCESSES }>().fetch_add(1, Relaxed);
        Ok(Self { path, identity, header })
    }

    pub(super) fn clock(&self) -> Clock {
        self.header.clock()
    }

    pub(crate) fn next_domain(&self) -> u32 {
        self.header.word::<{ file::DOMAINS }>().fetch_add(1, Relaxed).saturating_add(1)
    }

    pub(crate) fn next_string(&self) -> u32 {
        self.header.word::<{ file::STRINGS }>().fetch_add(1, Relaxed).saturating_add(1)
    }

    pub(crate) fn count_lost(&self) {
        self.header.wide::<{ file::LOST }>().fetch_add(1, Relaxed);
    }

    /// The first failure stops the recording, so that the file is whole up to a point.
    pub(crate) fn chunk(&self, kind: ChunkKind, needed: usize, written: usize) -> Option<Chunk> {
        // A thread's last chunk is partly empty. Growing slowly keeps that a small share.
        let size = (written / 16).max(needed).min(LARGE_CHUNK).next_multiple_of(sys::page_size());
        let stopped_by = self.header.word::<{ file::ERROR }>();
        if stopped_by.load(Relaxed) == 0 {
            match sys::uncancelled(|| self.map_next(size)) {
                Ok(mapping) => {
                    return Some(Chunk::mapped(mapping, kind, self.clock().anchor()));
                }
                Err(error) => {
                    stopped_by
                        .store(error.raw_os_error().unwrap_or(sys::EIO).cast_unsigned(), Relaxed);
                }
            }
        }
        Mode::Failed.set();
        None
    }

    fn map_next(&self, size: usize) -> io::Result<Mapping> {
        let (file, identity) = open_with_identity(&self.path)?;
        if identity != self.identity {
            return Err(io::Error::from_raw_os_error(sys::ESTALE));
        }
        let alignment = if size < LARGE_CHUNK { 1 } else { sys::HUGE_PAGE as u64 };
        let end_from = |offset: u64| (offset + size as u64).next_multiple_of(alignment);
        let next = self.header.wide::<{ file::NEXT_CHUNK }>();
        let (Ok(offset) | Err(offset)) =
            next.fetch_update(Relaxed, Relaxed, |offset| Some(end_from(offset)));
        let end = end_from(offset);
        let size = (end - offset) as usize;
        if end > sys::file_size_limit() {
            return Err(io::Error::from_raw_os_error(sys::EFBIG));
        }
        // Writing reserves the space, so a full disk is an error here and not SIGBUS later. It also
        // fills the page cache faster than faults do.
        file.write_all_at(&zeros()[..size], offset)?;
        let mapping = Mapping::new(&file, offset, size)?;
        self.header.wide::<{ file::END }>().fetch_max(end, Relaxed);
        Ok(mapping)
    }
}
