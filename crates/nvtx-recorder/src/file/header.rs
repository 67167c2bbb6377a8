//! The file's header, which all processes change at once through their mappings.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use nvtx_protocol::file;
use nvtx_protocol::record::Anchor;

use crate::clock::Clock;
use crate::sys::{self, Mapping};

#[derive(Debug)]
pub(super) struct Header(Mapping);

impl Header {
    pub(super) fn map(file: &File) -> io::Result<Self> {
        let mut start = [0; file::HEADER];
        file.read_exact_at(&mut start, 0)?;
        let version = &start[file::VERSION..][..size_of::<u32>()];
        if !start.starts_with(&file::MAGIC) || version != file::CURRENT_VERSION.to_le_bytes() {
            return Err(io::ErrorKind::InvalidData.into());
        }
        Mapping::new(file, 0, sys::page_size()).map(Self)
    }

    pub(super) fn word<const OFFSET: usize>(&self) -> &AtomicU32 {
        const { assert!(OFFSET.is_multiple_of(4) && OFFSET < file::HEADER) };
        // SAFETY: the word is aligned and mapped, and every process accesses it atomically.
        unsafe { self.0.base.add(OFFSET).cast().as_ref() }
    }

    pub(super) fn wide<const OFFSET: usize>(&self) -> &AtomicU64 {
        const { assert!(OFFSET.is_multiple_of(8) && OFFSET < file::HEADER) };
        // SAFETY: the word is aligned and mapped, and every process accesses it atomically.
        unsafe { self.0.base.add(OFFSET).cast().as_ref() }
    }

    pub(super) fn clock(&self) -> Clock {
        match self.word::<{ file::COUNTER }>().load(Relaxed) {
            0 => Clock::Monotonic,
            _ => Clock::Counter,
        }
    }

    pub(super) fn anchor_bytes(anchor: Anchor) -> Vec<u8> {
        [anchor.ticks.to_le_bytes(), anchor.nanos.to_le_bytes()].concat()
    }
}
