//! The NVTX v3 C ABI, as far as the CORE and CORE2 modules go.

use core::ffi::{c_char, c_int, c_uint, c_void};

use crate::Payload;

/// `NVTX_VERSION`.
pub const VERSION: u16 = 3;
/// The variable that names a tool's library.
pub const INJECTION_PATH: &str = "NVTX_INJECTION64_PATH";

/// `NVTX_COLOR_ARGB`.
pub const COLOR_ARGB: i32 = 1;
/// The alpha of each colour that this project sends.
pub const OPAQUE: u32 = 0xFF00_0000;
/// `NVTX_MESSAGE_TYPE_ASCII`, which is UTF-8 in practice.
pub const MESSAGE_ASCII: i32 = 1;
/// `NVTX_MESSAGE_TYPE_UNICODE`.
pub const MESSAGE_WIDE: i32 = 2;
/// `NVTX_MESSAGE_TYPE_REGISTERED`.
pub const MESSAGE_REGISTERED: i32 = 3;
/// `NVTX_NO_PUSH_POP_TRACKING`.
pub const NO_PUSH_POP_TRACKING: c_int = -2;

/// A domain, string or resource handle. The tool picks it, and nobody dereferences it; 0 is none.
pub type Handle = usize;

/// `nvtxEventAttributes_v2`.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct EventAttributes {
    pub version: u16,
    pub size: u16,
    pub category: u32,
    pub color_type: i32,
    pub color: u32,
    pub payload_type: i32,
    pub reserved: i32,
    /// A union, whose 32-bit members are the low half on the little-endian targets that have tools.
    pub payload: u64,
    pub message_type: i32,
    /// The address of a string, or a registered string's handle.
    pub message: usize,
}

impl EventAttributes {
    /// The attributes that a client sends.
    #[inline]
    pub fn new(
        message_type: i32,
        message: usize,
        category: u32,
        argb: Option<u32>,
        payload: Option<Payload>,
    ) -> Self {
        let (payload_type, payload) = payload.map_or((0, 0), Payload::to_raw);
        Self {
            version: VERSION,
            size: size_of::<Self>() as u16,
            category,
            color_type: argb.map_or(0, |_| COLOR_ARGB),
            color: argb.unwrap_or(0),
            payload_type: payload_type.into(),
            reserved: 0,
            payload,
            message_type,
            message,
        }
    }
}

/// `nvtxResourceAttributes_v0`.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct ResourceAttributes {
    pub version: u16,
    pub size: u16,
    pub identifier_type: i32,
    pub identifier: u64,
    pub message_type: i32,
    pub message: usize,
}

/// A tool's entry point. Zero means failure.
pub type Initialize = unsafe extern "C" fn(GetExportTable) -> c_int;
/// The client's answer to "which tables do you have?". Null for an unknown id.
pub type GetExportTable = unsafe extern "C" fn(id: u32) -> *const c_void;
/// Where a tool stores a callback's address.
pub type Slot = *mut *const c_void;

/// `NvtxExportTableCallbacks`.
#[derive(Debug)]
#[repr(C)]
pub struct CallbacksTable {
    pub struct_size: usize,
    /// Gives a module's slots. The size counts index 0, which is null.
    pub get_module_function_table:
        unsafe extern "C" fn(module: c_int, slots: *mut *const Slot, size: *mut c_uint) -> c_int,
}

impl CallbacksTable {
    pub const ID: u32 = 1;
}

/// `NvtxExportTableVersionInfo`.
#[derive(Debug)]
#[repr(C)]
pub struct VersionTable {
    pub struct_size: usize,
    pub version: u32,
    pub reserved: u32,
    pub set_injection_version: Option<unsafe extern "C" fn(version: u32)>,
}

impl VersionTable {
    pub const ID: u32 = 3;
}

/// The slots of CORE and of CORE2, index 0 included.
pub const MODULE_SIZE: usize = 16;

/// The callback ids of the CORE module, whose calls are in the default domain.
#[derive(Clone, Copy, Debug)]
pub enum Core {
    MarkEx = 1,
    MarkA,
    MarkW,
    RangeStartEx,
    RangeStartA,
    RangeStartW,
    RangeEnd,
    RangePushEx,
    RangePushA,
    RangePushW,
    RangePop,
    NameCategoryA,
    NameCategoryW,
    NameOsThreadA,
    NameOsThreadW,
}

impl Core {
    pub const MODULE: c_int = 1;
}

/// The callback ids of the CORE2 module.
#[derive(Clone, Copy, Debug)]
pub enum Core2 {
    MarkEx = 1,
    RangeStartEx,
    RangeEnd,
    RangePushEx,
    RangePop,
    ResourceCreate,
    ResourceDestroy,
    NameCategoryA,
    NameCategoryW,
    RegisterStringA,
    RegisterStringW,
    CreateA,
    CreateW,
    Destroy,
    Initialize,
}

impl Core2 {
    pub const MODULE: c_int = 5;
}

/// The calls that this project's client makes.
#[derive(Clone, Copy, Debug)]
pub struct Functions {
    pub mark: unsafe extern "C" fn(Handle, *const EventAttributes),
    pub start: unsafe extern "C" fn(Handle, *const EventAttributes) -> u64,
    pub end: unsafe extern "C" fn(Handle, u64),
    pub push: unsafe extern "C" fn(Handle, *const EventAttributes) -> c_int,
    pub pop: unsafe extern "C" fn(Handle) -> c_int,
    pub create_resource: unsafe extern "C" fn(Handle, *const ResourceAttributes) -> Handle,
    pub destroy_resource: unsafe extern "C" fn(Handle),
    pub name_category: unsafe extern "C" fn(Handle, u32, *const c_char),
    pub register_string: unsafe extern "C" fn(Handle, *const c_char) -> Handle,
    pub create_domain: unsafe extern "C" fn(*const c_char) -> Handle,
    pub name_thread: unsafe extern "C" fn(u32, *const c_char),
}
