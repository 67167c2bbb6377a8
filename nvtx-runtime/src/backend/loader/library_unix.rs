//! A tool's shared library.

use std::ffi::{CStr, CString, OsStr, c_void};
use std::os::unix::ffi::OsStrExt;
use std::ptr::NonNull;

use nvtx_protocol::abi::Initialize;

pub(super) struct Library(NonNull<c_void>);

impl Library {
    pub(super) fn open(path: &OsStr) -> Option<Self> {
        if is_privileged() {
            return None;
        }
        let path = CString::new(path.as_bytes()).ok()?;
        // SAFETY: the path ends in NUL, and whoever set it asked for this library's code to run.
        NonNull::new(unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_LAZY) }).map(Self)
    }

    pub(super) fn entry_point(&self, name: &CStr) -> Option<Initialize> {
        // SAFETY: the library is open, NVTX fixes this symbol's type, and null becomes `None`.
        unsafe {
            let symbol = libc::dlsym(self.0.as_ptr(), name.as_ptr());
            std::mem::transmute::<*mut c_void, Option<Initialize>>(symbol)
        }
    }
}

/// Whether the program has rights that its caller, who wrote the environment, lacks.
#[cfg(target_os = "linux")]
fn is_privileged() -> bool {
    // SAFETY: it only reads what the kernel gave the process.
    unsafe { libc::getauxval(libc::AT_SECURE) != 0 }
}

#[cfg(not(target_os = "linux"))]
fn is_privileged() -> bool {
    // SAFETY: these take no arguments and cannot fail.
    unsafe { libc::getuid() != libc::geteuid() || libc::getgid() != libc::getegid() }
}

impl Drop for Library {
    fn drop(&mut self) {
        // SAFETY: the handle came from `dlopen`, and nothing of a tool that failed is called again.
        unsafe { libc::dlclose(self.0.as_ptr()) };
    }
}
