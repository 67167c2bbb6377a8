//! A tool's DLL.

use std::ffi::{CStr, OsStr, c_char, c_void};
use std::os::windows::ffi::OsStrExt;
use std::ptr::NonNull;

use nvtx_protocol::abi::Initialize;

#[link(name = "kernel32")]
unsafe extern "system" {
    fn LoadLibraryW(path: *const u16) -> *mut c_void;
    fn GetProcAddress(library: *mut c_void, name: *const c_char) -> *mut c_void;
    fn FreeLibrary(library: *mut c_void) -> i32;
}

pub(super) struct Library(NonNull<c_void>);

impl Library {
    pub(super) fn open(path: &OsStr) -> Option<Self> {
        let path: Vec<u16> = path.encode_wide().chain([0]).collect();
        // SAFETY: the path ends in NUL, and whoever set it asked for this library's code to run.
        NonNull::new(unsafe { LoadLibraryW(path.as_ptr()) }).map(Self)
    }

    pub(super) fn entry_point(&self, name: &CStr) -> Option<Initialize> {
        // SAFETY: the library is open, NVTX fixes this symbol's type, and null becomes `None`.
        unsafe {
            let symbol = GetProcAddress(self.0.as_ptr(), name.as_ptr());
            std::mem::transmute::<*mut c_void, Option<Initialize>>(symbol)
        }
    }
}

impl Drop for Library {
    fn drop(&mut self) {
        // SAFETY: the handle is open, and nothing of a tool that failed is called again.
        unsafe { FreeLibrary(self.0.as_ptr()) };
    }
}
