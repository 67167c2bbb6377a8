//! The side of `nvtx record`, which makes the file and looks at it afterwards.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::sync::atomic::Ordering::Relaxed;

use nvtx_protocol::file;

use super::header::Header;
use crate::clock::Clock;
use crate::sys;

/// A file that processes can record to.
#[derive(Debug)]
pub struct Recording {
    file: File,
    header: Header,
}

/// How a recording went.
#[derive(Debug)]
pub struct Outcome {
    /// How many processes loaded the recorder.
    pub processes: u32,
    /// The events that could not be recorded.
    pub lost: u64,
    /// What stopped the recording.
    pub error: Option<io::Error>,
}

impl Recording {
    /// Makes `file`, which is empty and open for reading and writing, a recording that begins now.
    pub fn begin(file: File) -> io::Result<Self> {
        let (clock, mut page) = (Clock::choose(), vec![0; sys::page_size()]);
        let first_chunk = (page.len() as u64).to_le_bytes();
        let fields: [(usize, &[u8]); 6] = [
            (0, &file::MAGIC),
            (file::VERSION, &file::CURRENT_VERSION.to_le_bytes()),
            (file::COUNTER, &u32::from(clock == Clock::Counter).to_le_bytes()),
            (file::FIRST_ANCHOR, &Header::anchor_bytes(clock.anchor())),
            (file::NEXT_CHUNK, &first_chunk),
            (file::END, &first_chunk),
        ];
        for (offset, bytes) in fields {
            page[offset..][..bytes.len()].copy_from_slice(bytes);
        }
        if sys::file_size_limit() < page.len() as u64 {
            return Err(io::Error::from_raw_os_error(sys::EFBIG));
        }
        file.write_all_at(&page, 0)?;
        Ok(Self { header: Header::map(&file)?, file })
    }

    /// Notes the clocks once more. Children that outlive the program may go on recording.
    pub fn finish(self) -> Outcome {
        let Self { file, header } = self;
        // The chunks have anchors too, so the file is good without this one.
        let anchor = Header::anchor_bytes(header.clock().anchor());
        let _ = file.write_all_at(&anchor, file::LAST_ANCHOR as u64);
        let error = header.word::<{ file::ERROR }>().load(Relaxed);
        Outcome {
            processes: header.word::<{ file::PROCESSES }>().load(Relaxed),
            lost: header.wide::<{ file::LOST }>().load(Relaxed),
            error: (error != 0).then(|| io::Error::from_raw_os_error(error.cast_signed())),
        }
    }
}
