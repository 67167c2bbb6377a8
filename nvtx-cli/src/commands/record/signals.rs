//! Signals as the command found them, which is how the program must get them.

use std::mem::MaybeUninit;
use std::os::unix::process::ExitStatusExt;
use std::process::{ExitCode, ExitStatus};
use std::ptr;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use libc::{c_int, sigset_t};

const FORWARDED: [c_int; 8] = [
    libc::SIGHUP,
    libc::SIGINT,
    libc::SIGQUIT,
    libc::SIGTERM,
    libc::SIGUSR1,
    libc::SIGUSR2,
    libc::SIGALRM,
    libc::SIGWINCH,
];

/// Rust ignores SIGPIPE before `main` and resets it for `exec`. A service manager may have wanted it
/// ignored, so the C library's start-up code looks first.
static PIPE_WAS_IGNORED: AtomicBool = AtomicBool::new(false);

#[used]
#[unsafe(link_section = ".init_array")]
static LOOK_AT_PIPE: extern "C" fn() = {
    extern "C" fn look() {
        // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills it.
        let action = unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(libc::SIGPIPE, ptr::null(), &mut action);
            action
        };
        PIPE_WAS_IGNORED.store(action.sa_sigaction == libc::SIG_IGN, Relaxed);
    }
    look
};

pub fn set_of(signals: impl IntoIterator<Item = c_int>) -> sigset_t {
    let mut set = MaybeUninit::uninit();
    // SAFETY: `sigemptyset` initialises the set.
    unsafe {
        libc::sigemptyset(set.as_mut_ptr());
        for signal in signals {
            libc::sigaddset(set.as_mut_ptr(), signal);
        }
        set.assume_init()
    }
}

/// The signals that are passed on to the program.
pub fn forwarded() -> sigset_t {
    set_of(FORWARDED.into_iter().chain(libc::SIGRTMIN()..=libc::SIGRTMAX()))
}

/// Leaves only SIGKILL and SIGSTOP to act on this thread, and on those that it starts.
pub fn block_all() {
    // SAFETY: the set is valid.
    unsafe { libc::sigprocmask(libc::SIG_BLOCK, &set_of(1..=libc::SIGRTMAX()), ptr::null_mut()) };
}

/// What the command was started with.
#[derive(Clone, Copy)]
pub struct Inherited {
    mask: sigset_t,
    on_child: libc::sighandler_t,
}

impl Inherited {
    /// Holds back the signals that are forwarded.
    pub fn take() -> Self {
        let mut mask = set_of([]);
        // SAFETY: the sets are valid.
        unsafe {
            libc::sigprocmask(libc::SIG_BLOCK, &forwarded(), &mut mask);
            // Were it ignored, a child's status would be thrown away.
            Self { mask, on_child: libc::signal(libc::SIGCHLD, libc::SIG_DFL) }
        }
    }

    /// It may be called between `fork` and `exec`.
    pub fn restore(&self) {
        // SAFETY: these calls take only numbers and a valid set.
        unsafe {
            if PIPE_WAS_IGNORED.load(Relaxed) {
                libc::signal(libc::SIGPIPE, libc::SIG_IGN);
            }
            libc::signal(libc::SIGCHLD, self.on_child);
            libc::sigprocmask(libc::SIG_SETMASK, &self.mask, ptr::null_mut());
        }
    }
}

/// Ends as the program did: with its status, or by its signal.
pub fn pass_on(status: ExitStatus) -> ExitCode {
    let Some(signal) = status.signal() else {
        return ExitCode::from(status.code().unwrap_or(1) as u8);
    };
    // SAFETY: these calls take only numbers and a valid set.
    unsafe {
        // A core dump of this process would overwrite the program's.
        libc::prctl(libc::PR_SET_DUMPABLE, 0);
        libc::signal(signal, libc::SIG_DFL);
        libc::sigprocmask(libc::SIG_UNBLOCK, &set_of([signal]), ptr::null_mut());
        libc::raise(signal);
    }
    ExitCode::from(128 + signal as u8)
}
