//! The pool's memory, and the socket at which a process can ask for it.

use std::fs::File;
use std::io::{self, IoSlice, Read};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::net::{UnixListener, UnixStream};
use std::time::Duration;

use anyhow::Context;
use nvtx_recorder::clock::Clock;
use nvtx_recorder::pool::{Address, Pool};
use rustix::fs::{MemfdFlags, SealFlags};
use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags};
use rustix::process::Resource;
use rustix::rand::GetRandomFlags;

pub struct Memory {
    pub pool: Pool,
    pub address: Address,
    file: File,
    /// `None` where sockets are forbidden. The same user's processes do without.
    listener: Option<UnixListener>,
}

fn random_word() -> io::Result<String> {
    let mut bytes = [0; 16];
    rustix::rand::getrandom(&mut bytes, GetRandomFlags::empty())?;
    Ok(format!("{:032x}", u128::from_ne_bytes(bytes)))
}

impl Memory {
    pub fn create() -> anyhow::Result<Self> {
        // The limit on files holds for this one too, and the program needs most of its addresses.
        let limit = |of| rustix::process::getrlimit(of).current.unwrap_or(u64::MAX);
        let size = Pool::size_within(limit(Resource::Fsize).min(limit(Resource::As) / 16));
        let size = size.context("it is larger than `ulimit -f` or `ulimit -v` allows")?;
        let name = format!("nvtx-{}", random_word()?);
        let flags = MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING;
        let file = File::from(rustix::fs::memfd_create(&name, flags)?);
        file.set_len(size)?;
        rustix::fs::fcntl_add_seals(&file, SealFlags::SHRINK | SealFlags::GROW | SealFlags::SEAL)?;
        let pool = Pool::map(&file)?;
        pool.set_up(Clock::choose());

        let path = format!("/proc/{}/fd/{}", std::process::id(), file.as_raw_fd());
        let address = Address { path, name, secret: random_word()? };
        let listener = UnixListener::bind_addr(&address.socket()?).ok();
        Ok(Self { pool, address, file, listener })
    }

    /// Hands the memory to each process that knows the secret, for ever.
    pub fn serve(self) {
        for asker in self.listener.iter().flat_map(UnixListener::incoming) {
            // The asker says so, if it is one of ours.
            if asker.and_then(|asker| self.answer(asker)).is_err() {
                std::thread::sleep(Duration::from_millis(1));
            }
        }
    }

    fn answer(&self, mut asker: UnixStream) -> io::Result<()> {
        let mut said = vec![0; self.address.secret.len()];
        asker.set_read_timeout(Some(Duration::from_secs(2)))?;
        asker.read_exact(&mut said)?;
        if said == self.address.secret.as_bytes() {
            let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
            let (files, mut rights) = ([self.file.as_fd()], SendAncillaryBuffer::new(&mut space));
            rights.push(SendAncillaryMessage::ScmRights(&files));
            rustix::net::sendmsg(&asker, &[IoSlice::new(&[0])], &mut rights, SendFlags::NOSIGNAL)?;
        }
        Ok(())
    }
}
