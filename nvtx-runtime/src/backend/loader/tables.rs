//! The tables that a tool asks for, and the slots that it fills.

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::ptr;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::Relaxed;

use nvtx_protocol::abi::{
    self, CallbacksTable, Core, Core2, EventAttributes, Functions, Handle, ResourceAttributes,
    Slot, VersionTable,
};
use nvtx_protocol::shortcuts::{self, Shortcuts};

/// One module's slots, and the table of pointers to them that a tool is given.
struct Module {
    slots: [AtomicPtr<c_void>; abi::MODULE_SIZE],
    /// Null at both ends, as in C.
    table: [AtomicPtr<*mut c_void>; abi::MODULE_SIZE + 1],
}

impl Module {
    const fn new() -> Self {
        Self {
            slots: [const { AtomicPtr::new(ptr::null_mut()) }; abi::MODULE_SIZE],
            table: [const { AtomicPtr::new(ptr::null_mut()) }; abi::MODULE_SIZE + 1],
        }
    }

    fn table(&'static self) -> *const Slot {
        for (entry, slot) in self.table.iter().zip(&self.slots).skip(1) {
            entry.store(slot.as_ptr(), Relaxed);
        }
        self.table.as_ptr().cast()
    }

    /// The tool's callback, or `fallback` if it left the slot alone.
    ///
    /// # Safety
    /// `F` must be the function pointer that NVTX defines for `id`.
    unsafe fn callback<F: Copy>(&self, id: usize, fallback: F) -> F {
        let address = self.slots[id].load(Relaxed);
        // SAFETY: a slot that is not null holds a function of the type that the caller names.
        if address.is_null() { fallback } else { unsafe { std::mem::transmute_copy(&address) } }
    }
}

static CORE: Module = Module::new();
static CORE2: Module = Module::new();
static SHORTCUTS: Module = Module::new();

pub(super) extern "C" fn get_export_table(id: u32) -> *const c_void {
    extern "C" fn set_injection_version(_: u32) {}

    static CALLBACKS: CallbacksTable =
        CallbacksTable { struct_size: size_of::<CallbacksTable>(), get_module_function_table };
    static VERSION: VersionTable = VersionTable {
        struct_size: size_of::<VersionTable>(),
        version: abi::VERSION as u32,
        reserved: 0,
        set_injection_version: Some(set_injection_version),
    };

    match id {
        CallbacksTable::ID => (&raw const CALLBACKS).cast(),
        VersionTable::ID => (&raw const VERSION).cast(),
        _ => ptr::null(),
    }
}

unsafe extern "C" fn get_module_function_table(
    module: c_int,
    table: *mut *const Slot,
    size: *mut c_uint,
) -> c_int {
    let module = match module {
        Core::MODULE => &CORE,
        Core2::MODULE => &CORE2,
        shortcuts::MODULE => &SHORTCUTS,
        _ => return 0,
    };
    // SAFETY: by NVTX's contract each pointer is null or writable.
    unsafe {
        if !table.is_null() {
            table.write(module.table());
        }
        if !size.is_null() {
            size.write(abi::MODULE_SIZE as c_uint);
        }
    }
    1
}

/// Only this project's recorder does, whichever layout of them it has.
pub(super) fn has_asked_for_shortcuts() -> bool {
    !SHORTCUTS.table[1].load(Relaxed).is_null()
}

pub(super) fn shortcuts() -> Option<&'static Shortcuts> {
    // SAFETY: the slot is null or has the address of a static of this type, in a tool that stays loaded.
    unsafe { SHORTCUTS.slots[shortcuts::SLOT].load(Relaxed).cast::<Shortcuts>().as_ref() }
}

/// What the tool installed. Calls that it does not take do nothing.
pub(super) fn functions() -> Functions {
    macro_rules! functions {
        ($($name:ident: $module:ident[$id:expr]($($type:ty),*) $(-> $output:ty = $idle:expr)?;)*) => {
            Functions {$(
                $name: {
                    extern "C" fn idle($(_: $type),*) $(-> $output)? { $($idle)? }
                    let idle: unsafe extern "C" fn($($type),*) $(-> $output)? = idle;
                    // SAFETY: each line below gives an id with its signature in NVTX's headers.
                    unsafe { $module.callback($id as usize, idle) }
                },
            )*}
        };
    }

    functions! {
        mark: CORE2[Core2::MarkEx](Handle, *const EventAttributes);
        start: CORE2[Core2::RangeStartEx](Handle, *const EventAttributes) -> u64 = 0;
        end: CORE2[Core2::RangeEnd](Handle, u64);
        push: CORE2[Core2::RangePushEx](Handle, *const EventAttributes)
            -> c_int = abi::NO_PUSH_POP_TRACKING;
        pop: CORE2[Core2::RangePop](Handle) -> c_int = abi::NO_PUSH_POP_TRACKING;
        create_resource: CORE2[Core2::ResourceCreate](Handle, *const ResourceAttributes)
            -> Handle = 0;
        destroy_resource: CORE2[Core2::ResourceDestroy](Handle);
        name_category: CORE2[Core2::NameCategoryA](Handle, u32, *const c_char);
        register_string: CORE2[Core2::RegisterStringA](Handle, *const c_char) -> Handle = 0;
        create_domain: CORE2[Core2::CreateA](*const c_char) -> Handle = 0;
        name_thread: CORE[Core::NameOsThreadA](u32, *const c_char);
    }
}
