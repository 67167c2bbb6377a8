//! The C ABI of NVTX's payload and counter extensions.
//!
//! Each extension is a module with a table of slots, which a tool fills when the client calls its
//! [`Initialize`]. A slot that it leaves empty does nothing: no core call stands in for it.

pub mod counter;
pub mod entry;
pub mod payload;
pub mod schema;
pub mod time;

use core::ffi::{CStr, c_int, c_void};

/// The entry point of a tool that is loaded from a library.
pub const INITIALIZE_SYMBOL: &CStr = c"InitializeInjectionNvtxExtension";

/// Offers a tool one module's slots. Zero means failure, and the client then empties them all.
pub type Initialize = unsafe extern "C" fn(*mut ModuleInfo) -> c_int;

/// The slots of each module, counted from 0.
pub const SLOTS: usize = 63;
/// A slot that the tool has not filled.
pub const SLOT_FRESH: usize = 0;
/// What NVIDIA's client puts in such a slot once the tool has returned.
pub const SLOT_DISABLED: usize = 1;

/// The first id of a schema, enum, scope, clock or counter that a client may choose.
pub const STATIC_ID_START: u64 = 1 << 24;
/// The first that a tool chooses.
pub const DYNAMIC_ID_START: u64 = 1 << 32;

/// `nvtxExtModuleInfo_t`. It is valid only during the call of [`Initialize`].
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ModuleInfo {
    pub nvtx_version: u16,
    pub struct_size: u16,
    pub module_id: u16,
    pub compat_id: u16,
    pub segment_count: usize,
    /// Both modules have one segment.
    pub segments: *mut Segment,
    pub get_export_function: Option<unsafe extern "C" fn(id: u32) -> usize>,
    /// [`entry::TYPE_INFO`] for payloads, null for counters.
    pub ext_info: *const c_void,
}

impl ModuleInfo {
    /// What a client says of a module.
    pub fn new(
        module_id: u16,
        compat_id: u16,
        segment: &mut Segment,
        ext_info: *const c_void,
    ) -> Self {
        Self {
            nvtx_version: crate::abi::VERSION,
            struct_size: size_of::<Self>() as u16,
            module_id,
            compat_id,
            segment_count: 1,
            segments: segment,
            get_export_function: None,
            ext_info,
        }
    }
}

/// `nvtxExtModuleSegment_t`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Segment {
    pub id: usize,
    pub slot_count: usize,
    /// The slots themselves, where the core has pointers to them. They outlive the call.
    pub slots: *mut usize,
}

/// `nvtxSemanticsHeader_t`: how each item of a list of further properties begins.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Semantics {
    /// Of the whole item.
    pub struct_size: u32,
    pub id: u16,
    pub version: u16,
    pub next: *const Semantics,
}

#[cfg(all(test, target_pointer_width = "64"))]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_those_of_the_c_structs() {
        assert_eq!(size_of::<ModuleInfo>(), 40);
        assert_eq!(size_of::<Segment>(), 24);
        assert_eq!(size_of::<payload::Data>(), 24);
        assert_eq!(size_of::<payload::EventBatch>(), 64);
        assert_eq!(size_of::<payload::ScopeAttributes>(), 32);
        assert_eq!(size_of::<schema::Attributes>(), 80);
        assert_eq!(size_of::<schema::EnumAttributes>(), 56);
        assert_eq!(size_of::<schema::Variant>(), 24);
        assert_eq!(size_of::<entry::Entry>(), 64);
        assert_eq!(size_of::<counter::Attributes>(), 56);
        assert_eq!(size_of::<counter::Batch>(), 48);
        assert_eq!(size_of::<counter::CounterSemantics>(), 72);
        assert_eq!(size_of::<time::TimeSemantics>(), 24);
        assert_eq!(size_of::<time::DomainAttributes>(), 48);
    }
}
