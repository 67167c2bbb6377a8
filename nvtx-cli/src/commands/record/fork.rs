//! The command's other processes, which are copies of it.

use std::ffi::{CStr, c_char};
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use rustix::process::{Pid, WaitOptions};

/// `None` in the child, which must end with [`exit`]. This process must have no other thread.
pub fn fork() -> io::Result<Option<Pid>> {
    // SAFETY: with one thread, the child may do anything.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()),
        pid => Ok(Pid::from_raw(pid)),
    }
}

/// Ends a child, without the clean-up that is its parent's.
pub fn exit(status: u8) -> ! {
    // SAFETY: it takes only a number.
    unsafe { libc::_exit(status.into()) }
}

pub fn wait(child: Pid) -> io::Result<ExitStatus> {
    let ended = rustix::process::waitpid(Some(child), WaitOptions::empty())?;
    Ok(ExitStatus::from_raw(ended.map_or(0, |(_, status)| status.as_raw())))
}

/// Gives a child a name and a command line of its own, so that `pkill` takes it neither for the
/// command nor for the program.
pub fn rename(name: &CStr) {
    unsafe extern "C" {
        static program_invocation_name: *mut c_char;
    }
    let len = std::env::args_os().map(|argument| argument.len() + 1).sum();
    // SAFETY: the arguments lie one after another from there, and nothing refers to them.
    unsafe {
        program_invocation_name.write_bytes(0, len);
        program_invocation_name.copy_from(name.as_ptr(), name.count_bytes().min(len - 1));
        libc::prctl(libc::PR_SET_NAME, name.as_ptr());
    }
}
