//! Looks for a tool where NVTX's C headers do: in the library that the environment names, linked
//! into the program, and behind the CUDA driver.

mod driver;
mod extensions;
mod static_tool;

use std::ffi::OsStr;
use std::fmt::Arguments;
use std::io::Write;

use libloading::Library;
use nvtx_protocol::{abi, ext};

use super::tool::{Counters, Payloads};

/// A tool's entry points. Dropping this unloads the tool.
pub(super) struct Found {
    #[cfg_attr(feature = "nvtx", expect(dead_code, reason = "NVIDIA's crate calls it"))]
    pub(super) core: abi::Initialize,
    extensions: Option<ext::Initialize>,
    library: Option<Library>,
}

impl Found {
    /// Offers the extensions to a tool whose core has started, and keeps it loaded for good.
    pub(super) fn extensions(self) -> (Option<Payloads>, Option<Counters>) {
        std::mem::forget(self.library);
        (
            self.extensions.and_then(extensions::payloads),
            self.extensions.and_then(extensions::counters),
        )
    }
}

/// A path that is set ends the search, as in C.
pub(super) fn find() -> Option<Found> {
    if let Some(path) = std::env::var_os(abi::INJECTION_PATH) {
        return at_path(&path);
    }
    let linked = static_tool::core().map(|core| Found {
        core,
        extensions: static_tool::extensions(),
        library: None,
    });
    linked.or_else(|| {
        let (library, core, extensions) = (!is_privileged()).then(driver::find)??;
        Some(Found { core, extensions, library: Some(library) })
    })
}

fn at_path(path: &OsStr) -> Option<Found> {
    const VARIABLE: &str = abi::INJECTION_PATH;
    // The second is how NVIDIA's headers spell "no tool".
    if path.is_empty() || path == "./." {
        return None;
    }
    if is_privileged() {
        say_why_off(format_args!("a setuid or setgid program ignores {VARIABLE}"));
        return None;
    }
    // SAFETY: whoever set the path asked for this library's code to run, NVTX fixes the types of
    // its symbols, and they are kept with the library.
    let load = || unsafe {
        let library = Library::new(path)?;
        let core = *library.get(b"InitializeInjectionNvtx2\0")?;
        let extensions = library.get(ext::INITIALIZE_SYMBOL.to_bytes_with_nul()).map(|it| *it).ok();
        Ok(Found { core, extensions, library: Some(library) })
    };
    let explain = |error: &libloading::Error| {
        say_why_off(format_args!("cannot load {path:?}, which {VARIABLE} names: {error}"));
    };
    load().inspect_err(explain).ok()
}

/// The search runs once, so this is said once.
pub(super) fn say_why_off(cause: Arguments<'_>) {
    // `eprintln!` would panic on a closed pipe.
    let _ = writeln!(std::io::stderr(), "nvtx-runtime: annotations are off: {cause}");
}

/// Whether the program has rights that its caller, who wrote the environment, lacks.
#[cfg(target_os = "linux")]
fn is_privileged() -> bool {
    // SAFETY: it only reads what the kernel gave the process.
    unsafe { libc::getauxval(libc::AT_SECURE) != 0 }
}

#[cfg(all(unix, not(target_os = "linux")))]
fn is_privileged() -> bool {
    // SAFETY: these take no arguments and cannot fail.
    unsafe { libc::getuid() != libc::geteuid() || libc::getgid() != libc::getegid() }
}

#[cfg(windows)]
fn is_privileged() -> bool {
    false
}
