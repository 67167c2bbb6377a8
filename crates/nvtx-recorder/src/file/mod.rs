//! Recording to a `.nvtx` file that every process of a program maps. What is stored in a mapping is
//! the kernel's at once, so a crash loses nothing.

mod header;
mod mapped;
mod recording;

use std::ffi::c_int;

use nvtx_protocol::abi::GetExportTable;

pub(crate) use mapped::MappedFile;
pub use recording::{Outcome, Recording};

use crate::shared::Store;

/// The variable that holds the file's absolute path.
pub const PATH_VARIABLE: &str = "NVTX_RECORD_FILE";

/// The NVTX entry point of the injected library.
///
/// # Safety
/// `get_export_table` must keep NVTX's contract.
pub unsafe extern "C" fn initialize(get_export_table: GetExportTable) -> c_int {
    let open = || {
        let file = MappedFile::open(std::env::var_os(PATH_VARIABLE)?.into()).ok()?;
        let clock = file.clock();
        Some((Store::File(file), clock))
    };
    // SAFETY: the caller vouches for the argument.
    unsafe { crate::attach::attach(get_export_table, open) }
}

/// The name by which NVTX finds [`initialize`].
#[cfg(nvtx_injected)]
#[unsafe(no_mangle)]
unsafe extern "C" fn InitializeInjectionNvtx2(get_export_table: GetExportTable) -> c_int {
    // SAFETY: NVTX is the caller.
    unsafe { initialize(get_export_table) }
}
