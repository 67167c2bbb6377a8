//! Offers a tool the slots of the payload and counter extensions.

use std::ffi::c_void;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::{mem, ptr};

use nvtx_protocol::ext::{self, Initialize, ModuleInfo, Segment, counter, entry, payload};

use crate::backend::tool::{Counters, Payloads};

/// A tool may keep their address.
struct Slots([AtomicUsize; ext::SLOTS]);

impl Slots {
    const fn new() -> Self {
        Self([const { AtomicUsize::new(ext::SLOT_FRESH) }; ext::SLOTS])
    }

    /// `None` if the tool refuses the module.
    fn offer(&'static self, tool: Initialize, ids: [u16; 2], info: *const c_void) -> Option<()> {
        let slots = self.0.as_ptr().cast_mut().cast();
        let mut segment = Segment { id: 0, slot_count: ext::SLOTS, slots };
        let mut module = ModuleInfo::new(ids[0], ids[1], &mut segment, info);
        // SAFETY: the module and its segment outlive the call, and the slots are static.
        (unsafe { tool(&raw mut module) } != 0).then_some(())
    }

    /// # Safety
    /// `F` must be the function pointer that NVTX defines for `slot`.
    unsafe fn callback<F: Copy>(&self, slot: usize) -> Option<F> {
        let address = self.0[slot].load(Relaxed);
        let function = ptr::with_exposed_provenance::<c_void>(address);
        // SAFETY: a slot that is filled holds a function of the type that the caller names.
        (address > ext::SLOT_DISABLED).then(|| unsafe { mem::transmute_copy(&function) })
    }
}

pub(super) fn payloads(tool: Initialize) -> Option<Payloads> {
    static SLOTS: Slots = Slots::new();
    SLOTS.offer(tool, [payload::MODULE, payload::COMPAT_ID], entry::TYPE_INFO.as_ptr().cast())?;
    // SAFETY: each member has the type of its slot.
    unsafe {
        Some(Payloads {
            register_schema: SLOTS.callback(payload::Slot::RegisterSchema as usize)?,
            register_enum: SLOTS.callback(payload::Slot::RegisterEnum as usize)?,
            pop: SLOTS.callback(payload::Slot::Pop as usize),
        })
    }
}

pub(super) fn counters(tool: Initialize) -> Option<Counters> {
    static SLOTS: Slots = Slots::new();
    SLOTS.offer(tool, [counter::MODULE, counter::COMPAT_ID], ptr::null())?;
    // SAFETY: each member has the type of its slot.
    unsafe {
        Some(Counters {
            register: SLOTS.callback(counter::Slot::Register as usize)?,
            sample_i64: SLOTS.callback(counter::Slot::SampleI64 as usize)?,
            sample_f64: SLOTS.callback(counter::Slot::SampleF64 as usize)?,
            sample: SLOTS.callback(counter::Slot::Sample as usize)?,
        })
    }
}
