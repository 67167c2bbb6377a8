//! How a process finds the pool. It inherits no descriptor, since a program may close them all.

use std::ffi::{c_int, c_void};
use std::fmt;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixStream};
use std::path::Path;
use std::time::Duration;

/// There are two ways in, since `/proc` is closed to another user, and the socket to a process with a
/// network of its own.
#[derive(Clone, Debug)]
pub struct Address {
    /// The writer's descriptor for the memory, under `/proc`.
    pub path: String,
    /// Of the memory, and of the abstract socket at which the writer hands it out.
    pub name: String,
    /// What a process must say there, as anybody can connect.
    pub secret: String,
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{},{}", self.path, self.name, self.secret)
    }
}

impl Address {
    /// The variable that holds it.
    pub const VARIABLE: &str = "NVTX_RECORD_POOL";

    pub(super) fn given() -> io::Result<Self> {
        let text = std::env::var(Self::VARIABLE).unwrap_or_default();
        match <[_; 3]>::try_from(text.split(',').map(String::from).collect::<Vec<_>>()) {
            Ok([path, name, secret]) => Ok(Self { path, name, secret }),
            Err(_) => Err(io::Error::other(format!("{} was removed or changed", Self::VARIABLE))),
        }
    }

    /// The socket's address.
    ///
    /// # Errors
    ///
    /// If the name is too long.
    pub fn socket(&self) -> io::Result<SocketAddr> {
        SocketAddr::from_abstract_name(&self.name)
    }

    pub(super) fn open(&self) -> io::Result<File> {
        // Once the writer is gone, its id may be another process's.
        let expected = format!("/memfd:{} (deleted)", self.name);
        let is_pool = fs::read_link(&self.path).is_ok_and(|found| found == Path::new(&expected));
        match is_pool.then(|| File::options().read(true).write(true).open(&self.path)) {
            Some(Ok(memory)) => Ok(memory),
            _ => self.ask(),
        }
    }

    fn ask(&self) -> io::Result<File> {
        let mut socket = UnixStream::connect_addr(&self.socket()?)?;
        socket.set_read_timeout(Some(Duration::from_secs(10)))?;
        socket.write_all(self.secret.as_bytes())?;
        loop {
            match receive_file(&socket) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                received => return received,
            }
        }
    }
}

fn receive_file(socket: &UnixStream) -> io::Result<File> {
    /// A `cmsghdr`, and one descriptor.
    #[repr(C)]
    struct Rights {
        len: usize,
        level_and_type: [c_int; 2],
        fd: c_int,
    }

    /// A `msghdr`.
    #[repr(C)]
    struct Message {
        name: [usize; 2],
        parts: *mut [usize; 2],
        part_count: usize,
        rights: *mut Rights,
        rights_len: usize,
        flags: c_int,
    }

    unsafe extern "C" {
        fn recvmsg(socket: c_int, message: *mut c_void, flags: c_int) -> isize;
    }
    const MSG_CMSG_CLOEXEC: c_int = 0x4000_0000;
    const SOCKET_RIGHTS: [c_int; 2] = [1, 1];

    let (mut byte, mut rights) = (0u8, Rights { len: 0, level_and_type: [0; 2], fd: -1 });
    let mut part = [(&raw mut byte).expose_provenance(), 1];
    let mut message = Message {
        name: [0; 2],
        parts: &raw mut part,
        part_count: 1,
        rights: &raw mut rights,
        rights_len: size_of::<Rights>(),
        flags: 0,
    };
    // SAFETY: the message points to buffers of the lengths that it gives.
    if unsafe { recvmsg(socket.as_raw_fd(), (&raw mut message).cast(), MSG_CMSG_CLOEXEC) } < 0 {
        return Err(io::Error::last_os_error());
    }
    if rights.level_and_type != SOCKET_RIGHTS || rights.fd < 0 {
        return Err(io::ErrorKind::ConnectionRefused.into());
    }
    // SAFETY: the kernel has just made the descriptor.
    Ok(unsafe { File::from_raw_fd(rights.fd) })
}
