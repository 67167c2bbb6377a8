//! Finds and starts a tool as NVTX's C headers do. Only the loader knows for certain that there is
//! none, which is what makes an annotation free.

#[cfg_attr(unix, path = "library_unix.rs")]
#[cfg_attr(windows, path = "library_windows.rs")]
mod library;
mod static_tool;
mod tables;

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use nvtx_protocol::abi::{self, Functions};
use once_cell::race::OnceBox;

use crate::cold;
use library::Library;

/// Set once the search has ended without a tool. It guards no data, so it needs no ordering.
static ABSENT: AtomicBool = AtomicBool::new(false);
static FUNCTIONS: OnceBox<Functions> = OnceBox::new();

#[inline(always)]
pub(crate) fn may_be_attached() -> bool {
    !ABSENT.load(Relaxed)
}

/// The attached tool's functions.
pub fn functions() -> Option<&'static Functions> {
    let outcome = || FUNCTIONS.get().map(Some).or(ABSENT.load(Relaxed).then_some(None));
    cold::once(outcome, |_| {
        if attach().is_some() {
            Some(FUNCTIONS.get_or_init(|| Box::new(tables::functions())))
        } else {
            ABSENT.store(true, Relaxed);
            None
        }
    })?
}

/// A failure is silent and final, and a path that is set ends the search, as in C.
fn attach() -> Option<()> {
    let Some(path) = std::env::var_os(abi::INJECTION_PATH) else {
        return initialize(static_tool::find()?);
    };
    let library = Library::open(&path)?;
    initialize(library.entry_point(c"InitializeInjectionNvtx2")?)?;
    // The tool's callbacks are in use from now on.
    std::mem::forget(library);
    Some(())
}

fn initialize(entry_point: abi::Initialize) -> Option<()> {
    // SAFETY: whoever attaches a tool vouches that its entry point keeps NVTX's contract.
    (unsafe { entry_point(tables::get_export_table) } != 0).then_some(())
}
