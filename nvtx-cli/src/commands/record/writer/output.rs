//! The `.nvtx` file. It is reached only through a descriptor, so it may be moved or deleted.

use std::fs::File;
use std::io::{self, IoSlice, Seek};
use std::os::fd::IntoRawFd;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use nvtx_protocol::chunk::{self, Anchor};
use nvtx_protocol::ending::Ending;
use nvtx_protocol::file;
use nvtx_recorder::clock::Clock;

/// One instant on all the clocks.
#[derive(Clone, Copy)]
pub struct Moment {
    anchor: Anchor,
    wall: u64,
}

impl Moment {
    pub fn now(clock: Clock) -> Self {
        let (anchor, wall) = (clock.anchor(), SystemTime::now().duration_since(UNIX_EPOCH));
        Self { anchor, wall: wall.map_or(0, |wall| wall.as_nanos() as u64) }
    }
}

/// What a chunk's header says of it, beside its length.
#[derive(Clone, Copy)]
pub struct Label {
    pub kind: chunk::Kind,
    pub number: u64,
    pub anchor: Anchor,
}

impl Label {
    fn header(self, size: usize, fill: [u8; 4]) -> [u8; chunk::HEADER] {
        let mut header = [0; chunk::HEADER];
        for (at, bytes) in [
            (chunk::KIND, &(self.kind as u32).to_le_bytes()[..]),
            (chunk::SIZE, &(size as u32).to_le_bytes()),
            (chunk::USED, &fill),
            (chunk::NUMBER, &self.number.to_le_bytes()),
            (chunk::ANCHOR, &self.anchor.to_bytes()),
        ] {
            header[at..][..bytes.len()].copy_from_slice(bytes);
        }
        header
    }
}

/// What somebody else has done to the file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tampering {
    Truncated,
    /// It holds something else now, which is left alone.
    Overwritten,
}

pub struct Output {
    pub file: File,
    header: [u8; file::HEADER],
    /// Where the next chunk goes.
    end: u64,
    /// The first failure stops the recording, so that the file is whole up to a point.
    pub error: Option<io::Error>,
    pub tampering: Option<Tampering>,
    is_ring: bool,
}

impl Output {
    /// Makes `file`, which is empty, a recording that begins now.
    pub fn begin(file: File, clock: Clock, program: u32, is_ring: bool) -> io::Result<Self> {
        let (now, end) = (Moment::now(clock), file::HEADER as u64);
        let header = [0; file::HEADER];
        let mut output = Self { file, header, end, error: None, tampering: None, is_ring };
        output.set(0, &file::MAGIC);
        output.set(file::VERSION, &file::CURRENT_VERSION.to_le_bytes());
        output.set(file::COUNTER, &u32::from(clock == Clock::Counter).to_le_bytes());
        output.set(file::FIRST_ANCHOR, &now.anchor.to_bytes());
        output.set(file::FIRST_WALL, &now.wall.to_le_bytes());
        output.set(file::FIRST_CHUNK, &(end as u32).to_le_bytes());
        output.set(file::PROGRAM, &program.to_le_bytes());
        output.file.write_all_at(&output.header, 0)?;
        output.report(now, 0, true, None);
        Ok(output)
    }

    fn set(&mut self, offset: usize, bytes: &[u8]) {
        self.header[offset..][..bytes.len()].copy_from_slice(bytes);
    }

    fn is_ours(&self) -> bool {
        self.tampering != Some(Tampering::Overwritten)
    }

    /// Whether the recording goes on.
    pub fn is_open(&self) -> bool {
        self.error.is_none() && self.is_ours()
    }

    /// `None` once the recording has stopped.
    fn attempt<T>(&mut self, write: impl FnOnce(&File) -> io::Result<T>) -> Option<T> {
        self.is_open().then_some(())?;
        write(&self.file).map_err(|error| self.error = Some(error)).ok()
    }

    /// Adds a chunk, and gives its offset. One that is not sealed gets room to grow to `size`.
    pub fn append(&mut self, label: Label, records: &[u8], room: Option<usize>) -> Option<u64> {
        let (offset, used) = (self.end, chunk::HEADER + records.len());
        let size = room.unwrap_or(used.next_multiple_of(chunk::ALIGNMENT));
        let header = label.header(size, fill(records, room.is_none()));
        let end = offset + size as u64;
        let padding = &[0; chunk::ALIGNMENT][..if room.is_some() { 0 } else { size - used }];
        self.attempt(|mut file| {
            let mut parts = &mut [&header, records, padding].map(IoSlice::new)[..];
            file.seek(io::SeekFrom::Start(offset))?;
            while !parts.is_empty() {
                let written = io::Write::write_vectored(&mut file, parts)?;
                IoSlice::advance_slices(&mut parts, written);
            }
            if room.is_some() { file.write_all_at(&[0], end - 1) } else { Ok(()) }
        })?;
        self.end = end;
        Some(offset)
    }

    /// Makes the chunk at `offset` a new and empty one.
    pub fn reuse(&mut self, offset: u64, label: Label, size: usize) -> Option<()> {
        self.attempt(|file| file.write_all_at(&label.header(size, fill(&[], false)), offset))
    }

    /// Adds to the chunk at `offset` its records from `from` on. A reader sees them once they are whole.
    pub fn extend(
        &mut self,
        offset: u64,
        records: &[u8],
        from: usize,
        is_sealed: bool,
    ) -> Option<()> {
        self.attempt(|file| {
            file.write_all_at(&records[from..], offset + (chunk::HEADER + from) as u64)?;
            file.write_all_at(&fill(records, is_sealed), offset + chunk::USED as u64)
        })
    }

    /// Lets readers see the chunks that have been added. It takes no more room, so a full disk allows it.
    pub fn publish(&mut self) {
        self.set(file::END, &self.end.to_le_bytes());
        if self.is_ours() {
            let written =
                self.file.write_all_at(&self.header[file::PROGRESS..], file::PROGRESS as u64);
            self.error = self.error.take().or(written.err());
        }
    }

    /// Says that every event before `moment` is in the file, or is one of those `lost`.
    pub fn report(&mut self, moment: Moment, lost: u64, is_live: bool, ending: Option<Ending>) {
        let errno =
            self.error.as_ref().map_or(0, |error| error.raw_os_error().unwrap_or(libc::EIO));
        let flag = |is_set: bool, flag: u32| if is_set { flag } else { 0 };
        let flags = flag(is_live, file::flag::LIVE)
            | flag(self.is_ring, file::flag::RING)
            | flag(self.tampering.is_some(), file::flag::TRUNCATED);
        self.set(file::LAST_ANCHOR, &moment.anchor.to_bytes());
        self.set(file::LAST_WALL, &moment.wall.to_le_bytes());
        self.set(file::LOST, &lost.to_le_bytes());
        self.set(file::ERROR, &errno.to_le_bytes());
        self.set(file::FLAGS, &flags.to_le_bytes());
        self.set(
            file::ENDING,
            ending.map_or([0; 2], Ending::to_words).map(u32::to_le_bytes).as_flattened(),
        );
        self.publish();
    }

    /// Begins again if the file has been truncated, and says whether it did.
    pub fn recover(&mut self) -> bool {
        let mut start = [0; file::PROGRESS];
        // On NFS, asking for the length would wait until all that is written has been sent.
        let last = self.file.read_at(&mut [0], self.end - 1);
        let (Ok(last), Ok(read)) = (last, self.file.read_at(&mut start, 0)) else { return false };
        let has_header = start[..read] == self.header[..read];
        if !self.is_ours() || has_header && last == 1 {
            return false;
        }
        // A write just after a truncation leaves zeros before it.
        if !has_header && start != [0; file::PROGRESS] {
            self.tampering = Some(Tampering::Overwritten);
            return false;
        }
        self.end = file::HEADER as u64;
        (self.tampering, self.error) = (Some(Tampering::Truncated), None);
        self.set(file::END, &self.end.to_le_bytes());
        let header = self.header;
        self.attempt(|file| file.set_len(0).and_then(|()| file.write_all_at(&header, 0)));
        true
    }

    /// A file system on another host takes what was written, and says if it cannot, only at a `close`.
    pub fn flush(&mut self) {
        // SAFETY: the copy of the descriptor is nothing else's.
        let close = |copy: File| unsafe { libc::close(copy.into_raw_fd()) };
        self.attempt(|file| match file.try_clone().map(close) {
            Ok(-1) => Err(io::Error::last_os_error()),
            _ => Ok(()),
        });
    }

    pub fn is_deleted(&self) -> bool {
        self.file.metadata().is_ok_and(|found| found.nlink() == 0)
    }

    /// Copies the recording to a new file, and goes on there.
    pub fn restore(&mut self, path: &Path) -> io::Result<()> {
        let mut copy = File::create_new(path)?;
        self.file.rewind()?;
        io::copy(&mut self.file, &mut copy)?;
        self.file = copy;
        Ok(())
    }
}

fn fill(records: &[u8], is_sealed: bool) -> [u8; 4] {
    ((chunk::HEADER + records.len()) as u32 | if is_sealed { chunk::SEALED } else { 0 })
        .to_le_bytes()
}
