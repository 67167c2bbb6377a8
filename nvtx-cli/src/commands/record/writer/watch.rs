//! Learns when a process has ended and how, whether or not it is a child of this one.

use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use nvtx_protocol::ending::Ending;
use rustix::event::{PollFd, PollFlags};
use rustix::io::Errno;
use rustix::process::{Pid, PidfdFlags};

pub fn ending_of(status: ExitStatus) -> Ending {
    let exited = Ending::Exited(status.code().map(|code| code as u8));
    status.signal().map_or(exited, |signal| Ending::Killed(signal as u8))
}

pub fn is_gone(pid: Pid) -> bool {
    rustix::process::test_kill_process(pid) == Err(Errno::SRCH)
}

pub fn is_thread_gone(pid: Pid, tid: u32) -> bool {
    // SAFETY: it takes only numbers, and signal 0 is not sent.
    let failed = unsafe { libc::syscall(libc::SYS_tgkill, pid.as_raw_pid(), tid, 0) } != 0;
    failed && std::io::Error::last_os_error().raw_os_error() == Some(libc::ESRCH)
}

pub struct Watch {
    pid: Pid,
    /// `None` before Linux 5.3.
    handle: Option<OwnedFd>,
}

impl Watch {
    pub fn begin(pid: Pid) -> Self {
        Self { pid, handle: rustix::process::pidfd_open(pid, PidfdFlags::empty()).ok() }
    }

    /// Returns once none of its threads can run.
    pub fn await_end(&self) {
        let has_ended = |handle: &OwnedFd| {
            rustix::event::poll(&mut [PollFd::new(handle, PollFlags::IN)], None) == Ok(1)
        };
        while !self.handle.as_ref().is_some_and(has_ended) && !is_gone(self.pid) {
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    /// The system keeps the status until the parent has asked for it, and since Linux 6.15 for a handle
    /// after that.
    pub fn ending(&self) -> Ending {
        let status = self.status_of_zombie().or_else(|| self.status_by_handle());
        status.map_or(Ending::Unknown, |status| ending_of(ExitStatus::from_raw(status)))
    }

    fn status_of_zombie(&self) -> Option<i32> {
        const EXIT_CODE: usize = 52;
        const STATE: usize = 3;
        // Without the right to look, the status reads as 0. That right is what these need too.
        std::fs::read(format!("/proc/{}/io", self.pid)).ok()?;
        let stat = std::fs::read(format!("/proc/{}/stat", self.pid)).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        let fields: Vec<_> = stat.rsplit_once(')')?.1.split_whitespace().collect();
        fields.get(EXIT_CODE - STATE).filter(|_| fields[0] == "Z")?.parse().ok()
    }

    fn status_by_handle(&self) -> Option<i32> {
        /// A `pidfd_info`.
        #[repr(C)]
        struct Info {
            mask: u64,
            others: [u32; 13],
            exit_code: i32,
        }
        const PIDFD_GET_INFO: u32 = 0xC040_FF0B;
        const PIDFD_INFO_EXIT: u64 = 1 << 3;

        let mut info = Info { mask: PIDFD_INFO_EXIT, others: [0; 13], exit_code: 0 };
        let handle = self.handle.as_ref()?.as_raw_fd();
        // SAFETY: the request's number holds the size of `info`, which is all that it writes.
        let answered = unsafe { libc::ioctl(handle, PIDFD_GET_INFO as _, &raw mut info) } == 0;
        (answered && info.mask & PIDFD_INFO_EXIT != 0).then_some(info.exit_code)
    }
}
