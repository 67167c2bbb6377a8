//! The symbols by which NVTX finds a tool that is linked in.
//!
//! Clients refer to them weakly, which does not make a linker keep them. They share this module, and
//! so an object file, with a function that every capture calls.

use std::hint::black_box;

use nvtx_protocol::{abi, ext, link};
use nvtx_recorder::attach;
use nvtx_recorder::heap::{Beginning, Listener};
use nvtx_runtime::__private as runtime;

use crate::error::Error;

#[used]
#[unsafe(no_mangle)]
static InitializeInjectionNvtx2_fnptr: abi::Initialize = attach::linked;

#[used]
#[unsafe(no_mangle)]
static InitializeInjectionNvtxExtension_fnptr: ext::Initialize = attach::extension;

#[inline(never)]
#[unsafe(no_mangle)]
extern "C" fn nvtx_capture_keep_injection() {
    black_box((&InitializeInjectionNvtx2_fnptr, &InitializeInjectionNvtxExtension_fnptr));
}

/// Starts NVTX if nobody has, and listens to the recorder if that is the tool it found.
pub(crate) fn listen(limit: usize) -> Result<(Listener, Beginning), Error> {
    nvtx_capture_keep_injection();
    if runtime::OFF {
        return Err(Error::Off);
    }
    runtime::domain_handle(link::DOMAIN).and_then(|_| Listener::start(limit)).ok_or_else(|| {
        std::env::var_os(abi::INJECTION_PATH)
            .map_or(Error::NotAttached, |path| Error::OtherTool(path.into()))
    })
}
