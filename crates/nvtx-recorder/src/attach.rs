//! Fills a client's tables with the callbacks.

use std::ffi::{c_char, c_int, c_void};
use std::ptr;

use nvtx_protocol::abi::{self, CallbacksTable, Core, Core2, GetExportTable, VersionTable};

use crate::arguments::Wide;
use crate::callbacks::*;
use crate::clock::Clock;
use crate::shared::Store;

macro_rules! table {
    ($module:ident: $($id:ident => $callback:expr),* $(,)?) => {
        [$(($module::$id as usize, $callback as *const c_void)),*]
    };
}

/// The body of an NVTX entry point: 1 if the recorder is attached, else 0.
///
/// # Safety
/// `get_export_table` must keep NVTX's contract.
pub(crate) unsafe fn attach(
    get_export_table: GetExportTable,
    open: impl FnOnce() -> Option<(Store, Clock)>,
) -> c_int {
    let _errno = crate::sys::KeepErrno::new();
    // SAFETY: each id gives null or its table, which the client keeps for ever.
    let (callbacks, version) = unsafe {
        let callbacks = get_export_table(CallbacksTable::ID).cast::<CallbacksTable>();
        (callbacks.as_ref(), get_export_table(VersionTable::ID).cast::<VersionTable>().as_ref())
    };
    // A library that fails is unloaded, so nothing may fail once the store has handlers in place.
    let Some(callbacks) = callbacks else { return 0 };
    if crate::sys::uncancelled(|| Store::install(open)).is_none() {
        return 0;
    }
    if let Some(set_version) = version.and_then(|version| version.set_injection_version) {
        // SAFETY: the client gave this function for this purpose.
        unsafe { set_version(abi::VERSION.into()) };
    }

    let core = table! { Core:
        MarkEx => mark,
        MarkA => mark_text::<c_char>,
        MarkW => mark_text::<Wide>,
        RangeStartEx => start,
        RangeStartA => start_text::<c_char>,
        RangeStartW => start_text::<Wide>,
        RangeEnd => end,
        RangePushEx => push,
        RangePushA => push_text::<c_char>,
        RangePushW => push_text::<Wide>,
        RangePop => pop,
        NameCategoryA => name_category::<c_char>,
        NameCategoryW => name_category::<Wide>,
        NameOsThreadA => name_thread::<c_char>,
        NameOsThreadW => name_thread::<Wide>,
    };
    let core2 = table! { Core2:
        MarkEx => domain_mark,
        RangeStartEx => domain_start,
        RangeEnd => domain_end,
        RangePushEx => domain_push,
        RangePop => domain_pop,
        ResourceCreate => create_resource,
        ResourceDestroy => destroy_resource,
        NameCategoryA => domain_name_category::<c_char>,
        NameCategoryW => domain_name_category::<Wide>,
        RegisterStringA => register_string::<c_char>,
        RegisterStringW => register_string::<Wide>,
        CreateA => create_domain::<c_char>,
        CreateW => create_domain::<Wide>,
        Destroy => destroy_domain,
        Initialize => initialize,
    };
    // SAFETY: each callback has the signature that NVTX gives its id.
    unsafe {
        fill(callbacks, Core::MODULE, &core);
        fill(callbacks, Core2::MODULE, &core2);
    }
    1
}

/// An older client has fewer slots, or lacks the module.
unsafe fn fill(client: &CallbacksTable, module: c_int, callbacks: &[(usize, *const c_void)]) {
    let (mut slots, mut size) = (ptr::null(), 0);
    // SAFETY: on success the table has `size` entries, each null or a writable slot.
    unsafe {
        if (client.get_module_function_table)(module, &mut slots, &mut size) == 0 || slots.is_null()
        {
            return;
        }
        for &(id, callback) in callbacks.iter().filter(|&&(id, _)| id < size as usize) {
            let slot = slots.add(id).read();
            if !slot.is_null() {
                slot.write(callback);
            }
        }
    }
}
