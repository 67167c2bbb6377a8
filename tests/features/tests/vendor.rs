//! Our ABI beside the bindings that NVIDIA's crate generates from its headers, and that crate's own
//! events in our recorder.
#![cfg(not(feature = "off"))]

use std::mem::offset_of;

use nvtx_protocol::Payload;
use nvtx_protocol::abi::{self, Core, Core2};
use nvtx_sys::ffi;

#[test]
fn structs_match_the_headers() {
    /// The size of the field that `field` picks.
    fn size<S, F>(_field: fn(S) -> F) -> usize {
        size_of::<F>()
    }

    macro_rules! compare {
        ($ours:ty, $theirs:ty: $($our:ident = $their:ident),*) => {
            assert_eq!(std::alloc::Layout::new::<$ours>(), std::alloc::Layout::new::<$theirs>());
            $(assert_eq!(
                (offset_of!($ours, $our), size(|it: $ours| it.$our)),
                (offset_of!($theirs, $their), size(|it: $theirs| it.$their)),
                stringify!($their),
            );)*
        };
    }

    compare!(abi::EventAttributes, ffi::nvtxEventAttributes_t:
        version = version, size = size, category = category, color_type = colorType, color = color,
        payload_type = payloadType, reserved = reserved0, payload = payload,
        message_type = messageType, message = message);
    compare!(abi::ResourceAttributes, ffi::nvtxResourceAttributes_t:
        version = version, size = size, identifier_type = identifierType, identifier = identifier,
        message_type = messageType, message = message);
    compare!(abi::CallbacksTable, ffi::NvtxExportTableCallbacks:
        struct_size = struct_size, get_module_function_table = GetModuleFunctionTable);
    compare!(abi::VersionTable, ffi::NvtxExportTableVersionInfo:
        struct_size = struct_size, version = version, reserved = reserved0,
        set_injection_version = SetInjectionNvtxVersion);
}

macro_rules! assert_same {
    ($($ours:expr => $theirs:expr),* $(,)?) => {
        $(assert_eq!($ours as i64, $theirs as i64, stringify!($theirs));)*
    };
}

#[test]
fn constants_match_the_headers() {
    use ffi::NvtxCallbackModule::*;
    use ffi::NvtxExportTableID::*;
    use ffi::nvtxMessageType_t::*;
    use ffi::nvtxPayloadType_t::*;

    assert_same! {
        abi::VERSION => ffi::NVTX_VERSION,
        abi::COLOR_ARGB => ffi::nvtxColorType_t::NVTX_COLOR_ARGB,
        abi::MESSAGE_ASCII => NVTX_MESSAGE_TYPE_ASCII,
        abi::MESSAGE_WIDE => NVTX_MESSAGE_TYPE_UNICODE,
        abi::MESSAGE_REGISTERED => NVTX_MESSAGE_TYPE_REGISTERED,
        abi::CallbacksTable::ID => NVTX_ETID_CALLBACKS,
        abi::VersionTable::ID => NVTX_ETID_VERSIONINFO,
        Core::MODULE => NVTX_CB_MODULE_CORE,
        Core2::MODULE => NVTX_CB_MODULE_CORE2,
        Payload::U64(0).to_raw().0 => NVTX_PAYLOAD_TYPE_UNSIGNED_INT64,
        Payload::I64(0).to_raw().0 => NVTX_PAYLOAD_TYPE_INT64,
        Payload::F64(0.0).to_raw().0 => NVTX_PAYLOAD_TYPE_DOUBLE,
        Payload::U32(0).to_raw().0 => NVTX_PAYLOAD_TYPE_UNSIGNED_INT32,
        Payload::I32(0).to_raw().0 => NVTX_PAYLOAD_TYPE_INT32,
        Payload::F32(0.0).to_raw().0 => NVTX_PAYLOAD_TYPE_FLOAT,
    }
}

#[test]
fn callback_ids_match_the_headers() {
    use ffi::NvtxCallbackIdCore::*;
    use ffi::NvtxCallbackIdCore2::*;

    assert_same! {
        Core::MarkEx => NVTX_CBID_CORE_MarkEx,
        Core::MarkA => NVTX_CBID_CORE_MarkA,
        Core::MarkW => NVTX_CBID_CORE_MarkW,
        Core::RangeStartEx => NVTX_CBID_CORE_RangeStartEx,
        Core::RangeStartA => NVTX_CBID_CORE_RangeStartA,
        Core::RangeStartW => NVTX_CBID_CORE_RangeStartW,
        Core::RangeEnd => NVTX_CBID_CORE_RangeEnd,
        Core::RangePushEx => NVTX_CBID_CORE_RangePushEx,
        Core::RangePushA => NVTX_CBID_CORE_RangePushA,
        Core::RangePushW => NVTX_CBID_CORE_RangePushW,
        Core::RangePop => NVTX_CBID_CORE_RangePop,
        Core::NameCategoryA => NVTX_CBID_CORE_NameCategoryA,
        Core::NameCategoryW => NVTX_CBID_CORE_NameCategoryW,
        Core::NameOsThreadA => NVTX_CBID_CORE_NameOsThreadA,
        Core::NameOsThreadW => NVTX_CBID_CORE_NameOsThreadW,
        abi::MODULE_SIZE => NVTX_CBID_CORE_SIZE,
        Core2::MarkEx => NVTX_CBID_CORE2_DomainMarkEx,
        Core2::RangeStartEx => NVTX_CBID_CORE2_DomainRangeStartEx,
        Core2::RangeEnd => NVTX_CBID_CORE2_DomainRangeEnd,
        Core2::RangePushEx => NVTX_CBID_CORE2_DomainRangePushEx,
        Core2::RangePop => NVTX_CBID_CORE2_DomainRangePop,
        Core2::ResourceCreate => NVTX_CBID_CORE2_DomainResourceCreate,
        Core2::ResourceDestroy => NVTX_CBID_CORE2_DomainResourceDestroy,
        Core2::NameCategoryA => NVTX_CBID_CORE2_DomainNameCategoryA,
        Core2::NameCategoryW => NVTX_CBID_CORE2_DomainNameCategoryW,
        Core2::RegisterStringA => NVTX_CBID_CORE2_DomainRegisterStringA,
        Core2::RegisterStringW => NVTX_CBID_CORE2_DomainRegisterStringW,
        Core2::CreateA => NVTX_CBID_CORE2_DomainCreateA,
        Core2::CreateW => NVTX_CBID_CORE2_DomainCreateW,
        Core2::Destroy => NVTX_CBID_CORE2_DomainDestroy,
        Core2::Initialize => NVTX_CBID_CORE2_Initialize,
        abi::MODULE_SIZE => NVTX_CBID_CORE2_SIZE,
    }
}

#[test]
fn the_recorder_sees_the_nvtx_crate_inside_our_ranges() {
    let ((), trace) = nvtx_capture::capture(|| {
        nvtx_runtime::nvtx_scope!("ours", domain = "shared");
        let domain = nvtx::Domain::new(c"shared");
        let theirs = domain.event_attributes_builder().message(c"theirs").category_name(c"kernel");
        let _range = domain.local_range(theirs.payload(7_u32).color([1, 2, 3]).build());
        nvtx::mark(nvtx::Str::from_str_lossy("wide é"));
        drop(nvtx::Range::new(c"started"));
    });
    let expected =
        "ours [shared]\n  theirs category=kernel payload=7\n    • wide é []\n    started []";
    assert_eq!(trace.tree(), expected);
    assert_eq!(trace.range("theirs").color().unwrap().rgb(), 0x010203);
}
