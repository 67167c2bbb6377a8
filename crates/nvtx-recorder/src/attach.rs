//! The entry points, which fill a client's tables with the callbacks.

use std::ffi::{c_char, c_int, c_void};
use std::io::Write;
use std::ptr;

use nvtx_protocol::abi::{self, CallbacksTable, Core, Core2, GetExportTable, VersionTable};
use nvtx_protocol::ext::ModuleInfo;
use nvtx_protocol::ext::counter::{self, Slot as Counter};
use nvtx_protocol::ext::payload::{self, Slot as Payload};
use nvtx_protocol::shortcuts;

use crate::arguments::{Wide, array};
use crate::callbacks::{self, clocks, core, counters, payloads};
use crate::clock::Clock;
use crate::heap::hub;
use crate::mode::Flag;
use crate::pool::client::Client;
use crate::store::{STORE, Store};
use crate::sys::process::{KeepErrno, uncancelled};
use crate::{endings, fork};

macro_rules! table {
    ($module:ident: $($id:ident => $callback:expr),* $(,)?) => {
        [$(($module::$id as usize, $callback as *const c_void)),*]
    };
}

/// The NVTX entry point of a recorder that is linked in.
///
/// # Safety
/// `get_export_table` must keep NVTX's contract.
pub unsafe extern "C" fn linked(get_export_table: GetExportTable) -> c_int {
    let open = || {
        let clock = Clock::choose();
        hub::ATTACHED.get_or_init(|| clock.anchor());
        Some((Store::Heap, clock))
    };
    // SAFETY: the caller vouches for the argument.
    unsafe { attach(get_export_table, open) }
}

/// The NVTX entry point of the injected library.
///
/// # Safety
/// `get_export_table` must keep NVTX's contract.
#[cfg_attr(nvtx_injected, unsafe(export_name = "InitializeInjectionNvtx2"))]
pub unsafe extern "C" fn injected(get_export_table: GetExportTable) -> c_int {
    let open = || match Client::open() {
        Ok(client) => {
            let clock = client.pool().clock();
            Some((Store::Pool(client), clock))
        }
        Err(error) => {
            // There is nowhere to count its events.
            let pid = std::process::id();
            let line = format!(
                "nvtx: process {pid} cannot reach `nvtx record`, and is not recorded: {error}\n"
            );
            let _ = std::io::stderr().write_all(line.as_bytes());
            None
        }
    };
    // SAFETY: the caller vouches for the argument.
    unsafe { attach(get_export_table, open) }
}

/// Sets the store up. Each copy of NVTX in the process calls this, perhaps at once. Then all do the
/// work, which is harmless: a child forked meanwhile would wait for ever for the first.
fn install(open: impl FnOnce() -> Option<(Store, Clock)>) -> Option<()> {
    if STORE.get().is_some() {
        return Some(());
    }
    let (store, clock) = open()?;
    // A library that fails is unloaded, so nothing may fail once a handler is in place.
    endings::watch_threads()?;
    fork::watch();
    clock.put_to_use();
    if clock != Clock::Counter {
        Flag::SlowClock.set();
    }
    if let Store::Pool(_) = store {
        endings::watch_process();
        Flag::Recording.set();
    }
    STORE.get_or_init(|| store);
    Some(())
}

/// 1 if the recorder is attached, else 0.
unsafe fn attach(
    get_export_table: GetExportTable,
    open: impl FnOnce() -> Option<(Store, Clock)>,
) -> c_int {
    let _errno = KeepErrno::new();
    // SAFETY: each id gives null or its table, which the client keeps for ever.
    let (callbacks, version) = unsafe {
        let callbacks = get_export_table(CallbacksTable::ID).cast::<CallbacksTable>();
        (callbacks.as_ref(), get_export_table(VersionTable::ID).cast::<VersionTable>().as_ref())
    };
    let Some(callbacks) = callbacks else { return 0 };
    if uncancelled(|| install(open)).is_none() {
        return 0;
    }
    if let Some(set_version) = version.and_then(|version| version.set_injection_version) {
        // SAFETY: the client gave this function for this purpose.
        unsafe { set_version(abi::VERSION.into()) };
    }

    let first = table! { Core:
        MarkEx => core::mark,
        MarkA => core::mark_text::<c_char>,
        MarkW => core::mark_text::<Wide>,
        RangeStartEx => core::start,
        RangeStartA => core::start_text::<c_char>,
        RangeStartW => core::start_text::<Wide>,
        RangeEnd => core::end,
        RangePushEx => core::push,
        RangePushA => core::push_text::<c_char>,
        RangePushW => core::push_text::<Wide>,
        RangePop => core::pop,
        NameCategoryA => core::name_category::<c_char>,
        NameCategoryW => core::name_category::<Wide>,
        NameOsThreadA => core::name_thread::<c_char>,
        NameOsThreadW => core::name_thread::<Wide>,
    };
    let second = table! { Core2:
        MarkEx => core::domain_mark,
        RangeStartEx => core::domain_start,
        RangeEnd => core::domain_end,
        RangePushEx => core::domain_push,
        RangePop => core::domain_pop,
        ResourceCreate => core::create_resource,
        ResourceDestroy => core::destroy_resource,
        NameCategoryA => core::domain_name_category::<c_char>,
        NameCategoryW => core::domain_name_category::<Wide>,
        RegisterStringA => core::register_string::<c_char>,
        RegisterStringW => core::register_string::<Wide>,
        CreateA => core::create_domain::<c_char>,
        CreateW => core::create_domain::<Wide>,
        Destroy => core::destroy_domain,
        Initialize => core::initialize,
    };
    let own = [(shortcuts::SLOT, (&raw const callbacks::shortcuts::ALL).cast())];
    // SAFETY: each callback has the signature that NVTX gives its id.
    unsafe {
        fill(callbacks, Core::MODULE, &first);
        fill(callbacks, Core2::MODULE, &second);
        fill(callbacks, shortcuts::MODULE, &own);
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

/// The entry point for NVTX's extensions, which a client calls after that of the core. It never says
/// that it failed, since Python's client then emits nothing at all.
///
/// # Safety
/// `module` must be null, or as NVTX's headers say.
#[cfg_attr(nvtx_injected, unsafe(export_name = "InitializeInjectionNvtxExtension"))]
pub unsafe extern "C" fn extension(module: *mut ModuleInfo) -> c_int {
    let payloads = table! { Payload:
        RegisterSchema => payloads::register_schema,
        RegisterEnum => payloads::register_enum,
        RegisterScope => payloads::register_scope,
        Mark => payloads::mark,
        Push => payloads::push,
        Pop => payloads::pop,
        Start => payloads::start,
        End => payloads::end,
        IsEnabled => payloads::is_enabled,
        Submit => payloads::submit,
        SubmitBatch => payloads::submit_batch,
        Timestamp => clocks::now,
        RegisterTimeDomain => clocks::register,
        TimerSource => clocks::timer,
        TimerSourceWithData => clocks::timer_with_data,
        SyncPoint => clocks::sync_point,
        SyncPointTable => clocks::sync_table,
        ConversionFactor => clocks::conversion_factor,
    };
    let counters = table! { Counter:
        Register => counters::register,
        SampleI64 => counters::sample_i64,
        SampleF64 => counters::sample_f64,
        Sample => counters::sample,
        SampleNoValue => counters::sample_no_value,
        SubmitBatch => counters::submit_batch,
    };
    // SAFETY: the caller vouches for the module, its segments and their slots.
    unsafe {
        let Some(module) = module.as_ref().filter(|_| STORE.get().is_some()) else { return 1 };
        // Another compatibility id may mean other layouts.
        let callbacks: &[_] = match (module.module_id, module.compat_id) {
            (payload::MODULE, id) if payload::COMPAT_IDS.contains(&id) => &payloads,
            (counter::MODULE, counter::COMPAT_ID) => &counters,
            _ => return 1,
        };
        clocks::sync_system_clocks();
        for segment in array(module.segments, module.segment_count.min(1)) {
            for &(id, callback) in callbacks.iter().filter(|&&(id, _)| id < segment.slot_count) {
                segment.slots.add(id).write(callback.expose_provenance());
            }
        }
    }
    1
}
