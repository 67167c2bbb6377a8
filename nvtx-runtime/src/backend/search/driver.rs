//! A tool that the CUDA driver hands out. Loading the driver is slow, so such a tool leaves a file
//! to say that it is worth it.

use std::ffi::{c_int, c_void};
use std::path::PathBuf;
use std::{env, mem, ptr};

use libloading::Library;
use nvtx_protocol::{abi, ext};

const MARKER: &str = "nvtx-cuda.yaml";
const CORE: c_int = 1;
const EXTENSIONS: c_int = 2;

/// Zero means success.
type GetInitializer = unsafe extern "C" fn(kind: c_int, found: *mut *const c_void) -> c_int;

/// The driver, and the entry points that are valid while it is loaded.
pub(super) fn find() -> Option<(Library, abi::Initialize, Option<ext::Initialize>)> {
    marker_folders().into_iter().flatten().find(|folder| folder.join(MARKER).exists())?;
    let driver = load()?;
    // SAFETY: NVTX fixes the type of this symbol, and of what it gives for each kind. Null is `None`.
    unsafe {
        let get: GetInitializer = *driver.get(b"cuNvtxGetInjectionInitializer\0").ok()?;
        let address = |kind| {
            let mut found = ptr::null();
            if get(kind, &raw mut found) == 0 { found } else { ptr::null() }
        };
        let core = mem::transmute::<*const c_void, Option<abi::Initialize>>(address(CORE))?;
        let extensions =
            mem::transmute::<*const c_void, Option<ext::Initialize>>(address(EXTENSIONS));
        Some((driver, core, extensions))
    }
}

fn below(variable: &str, folder: &str) -> Option<PathBuf> {
    env::var_os(variable)
        .filter(|path| !path.is_empty())
        .map(|path| PathBuf::from(path).join(folder))
}

#[cfg(unix)]
fn marker_folders() -> [Option<PathBuf>; 2] {
    // SAFETY: it takes no arguments and cannot fail.
    let own = match unsafe { libc::geteuid() } {
        0 => Some("/run/nvidia/nvtx/user.0".into()),
        _ => below("XDG_RUNTIME_DIR", "nvidia/nvtx"),
    };
    [Some("/run/nvidia/nvtx".into()), own]
}

#[cfg(windows)]
fn marker_folders() -> [Option<PathBuf>; 2] {
    [
        below("ProgramFiles", r"NVIDIA Corporation\NVTX\runtime"),
        below("LOCALAPPDATA", r"NVIDIA Corporation\NVTX"),
    ]
}

#[cfg(unix)]
fn load() -> Option<Library> {
    // SAFETY: the driver is made to be loaded into any program.
    unsafe { Library::new("libcuda.so.1") }.ok()
}

#[cfg(windows)]
fn load() -> Option<Library> {
    use libloading::os::windows::{
        self, LOAD_LIBRARY_SEARCH_SYSTEM32, LOAD_LIBRARY_SEARCH_USER_DIRS,
    };

    let folders = LOAD_LIBRARY_SEARCH_SYSTEM32 | LOAD_LIBRARY_SEARCH_USER_DIRS;
    // SAFETY: the driver is made to be loaded into any program.
    unsafe { windows::Library::load_with_flags("nvcuda.dll", folders) }.ok().map(Library::from)
}
