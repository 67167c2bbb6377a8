//! Passes signals on to the program, unless it has had them too.
//!
//! Nothing in a signal says whether it was sent to this process or to its whole group. So a witness
//! waits in the group, and is asked whether it got one as well.

use std::io::{self, Read, Write};
use std::mem::MaybeUninit;
use std::os::unix::net::UnixStream;
use std::ptr;

use libc::c_int;
use rustix::process::{Pid, Signal};

use super::{fork, signals};

/// How long the witness waits, for a sender that signals one process after another, as systemd does.
const GRACE_NANOS: i64 = 20_000_000;

/// Forwards signals until it is dropped.
pub struct Relay {
    witness: Pid,
}

impl Relay {
    /// The witness does not keep `private` open. This process must have no other thread.
    pub fn start(program: Pid, private: UnixStream) -> io::Result<(Self, UnixStream)> {
        let (ours, theirs) = UnixStream::pair()?;
        let Some(witness) = fork::fork()? else {
            drop((ours, private));
            bear_witness(theirs);
        };
        drop(theirs);
        let relay = Self { witness };
        std::thread::Builder::new().spawn(move || forward(program, &ours))?;
        Ok((relay, private))
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        // It fails only if the witness is gone already.
        let _ = rustix::process::kill_process(self.witness, Signal::KILL);
        let _ = fork::wait(self.witness);
    }
}

/// Takes `signal` if it is pending, or comes in time.
fn take(signal: c_int, nanos: i64) -> bool {
    let (set, timeout) = (signals::set_of([signal]), libc::timespec { tv_sec: 0, tv_nsec: nanos });
    // SAFETY: the set and the timeout are valid.
    unsafe { libc::sigtimedwait(&set, ptr::null_mut(), &timeout) == signal }
}

/// Answers until the command is gone.
fn bear_witness(mut command: UnixStream) -> ! {
    signals::block_all();
    fork::rename(c"signal-witness");
    let mut asked = [0];
    while command.read_exact(&mut asked).is_ok()
        && command.write_all(&[take(asked[0].into(), GRACE_NANOS).into()]).is_ok()
    {}
    fork::exit(0)
}

fn has_seen(mut witness: &UnixStream, signal: c_int) -> bool {
    let mut answer = [0];
    let asked = witness.write_all(&[signal as u8]).and_then(|()| witness.read_exact(&mut answer));
    asked.is_ok() && answer == [1]
}

fn forward(program: Pid, witness: &UnixStream) {
    loop {
        let mut info = MaybeUninit::zeroed();
        // SAFETY: the set is valid, zeros are a valid `siginfo_t`, and any has a place for a sender.
        let (signal, sender) = unsafe {
            let signal = libc::sigwaitinfo(&signals::forwarded(), info.as_mut_ptr());
            (signal, info.assume_init().si_pid())
        };
        if signal < 0 {
            continue;
        }
        let was_for_group = has_seen(witness, signal);
        if was_for_group
            && rustix::process::getpgid(Some(program)) == Ok(rustix::process::getpgrp())
        {
            // Two of these that come close together count as one, so the witness may have one left.
            while signal < libc::SIGRTMIN() && take(signal, 0) {
                has_seen(witness, signal);
            }
        } else if sender != program.as_raw_pid() {
            // SAFETY: it takes only numbers.
            unsafe { libc::kill(program.as_raw_pid(), signal) };
        }
    }
}
