//! NVIDIA's own loader, which does not say whether it found a tool.

use std::ffi::{c_char, c_int};
use std::ptr::with_exposed_provenance_mut as handle;

use nvtx::sys::ffi;
use nvtx_protocol::abi::{EventAttributes, Functions, Handle, ResourceAttributes};
use once_cell::race::OnceBox;

use super::search::{self, Found};
use super::tool::Tool;
use crate::cold;

#[inline(always)]
pub(crate) fn may_be_attached() -> bool {
    true
}

/// NVIDIA's crate has no extensions, so the tool that it has started is found again for those.
pub(crate) fn tool() -> Option<&'static Tool> {
    static TOOL: OnceBox<Tool> = OnceBox::new();
    let attach = || {
        // SAFETY: the argument is reserved, and must be null.
        unsafe { ffi::nvtxInitialize(std::ptr::null()) };
        let (payloads, counters) = search::find().map(Found::extensions).unwrap_or_default();
        Box::new(Tool { core: FUNCTIONS, shortcuts: None, is_foreign: false, payloads, counters })
    };
    cold::once(|| TOOL.get(), |_| TOOL.get_or_init(attach))
}

const _: () = assert!(size_of::<EventAttributes>() == size_of::<ffi::nvtxEventAttributes_t>());

macro_rules! forward {
    ($($name:ident($($argument:ident: $type:ty),*) $(-> $output:ty)? { $call:expr })*) => {
        static FUNCTIONS: Functions = Functions {$(
            $name: {
                unsafe extern "C" fn $name($($argument: $type),*) $(-> $output)? {
                    // SAFETY: this is the same NVTX call, whose contract the caller keeps.
                    unsafe { $call }
                }
                $name
            },
        )*};
    };
}

forward! {
    mark(domain: Handle, event: *const EventAttributes) {
        ffi::nvtxDomainMarkEx(handle(domain), event.cast())
    }
    start(domain: Handle, event: *const EventAttributes) -> u64 {
        ffi::nvtxDomainRangeStartEx(handle(domain), event.cast())
    }
    end(domain: Handle, id: u64) {
        ffi::nvtxDomainRangeEnd(handle(domain), id)
    }
    push(domain: Handle, event: *const EventAttributes) -> c_int {
        ffi::nvtxDomainRangePushEx(handle(domain), event.cast())
    }
    pop(domain: Handle) -> c_int {
        ffi::nvtxDomainRangePop(handle(domain))
    }
    create_resource(domain: Handle, resource: *const ResourceAttributes) -> Handle {
        ffi::nvtxDomainResourceCreate(handle(domain), resource.cast_mut().cast()).expose_provenance()
    }
    destroy_resource(resource: Handle) {
        ffi::nvtxDomainResourceDestroy(handle(resource))
    }
    name_category(domain: Handle, category: u32, name: *const c_char) {
        ffi::nvtxDomainNameCategoryA(handle(domain), category, name)
    }
    register_string(domain: Handle, text: *const c_char) -> Handle {
        ffi::nvtxDomainRegisterStringA(handle(domain), text).expose_provenance()
    }
    create_domain(name: *const c_char) -> Handle {
        ffi::nvtxDomainCreateA(name).expose_provenance()
    }
    name_thread(thread: u32, name: *const c_char) {
        ffi::nvtxNameOsThreadA(thread, name)
    }
}
