//! An NVTX module of this project's own, which only its recorder asks for.
//!
//! Each call stands for calls of the core, which a reader gives back. A client makes those itself for
//! any other tool.

use core::ffi::{c_char, c_int};

use crate::abi::{EventAttributes, Handle};

/// The module's id.
pub const MODULE: c_int = 0x5253;
/// The slot in which the recorder puts the address of its [`Shortcuts`]. Another layout takes another.
pub const SLOT: usize = 2;

/// What the ranges of one site have in common, with the copy of the runtime that links them.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Style {
    pub domain: Handle,
    /// A registered string.
    pub name: Handle,
    pub category: u32,
    /// ARGB, 0 for none, or [`Self::COLOR_OF_CALL`].
    pub color: u32,
    pub copy: u32,
}

impl Style {
    /// Each range has the palette's colour for its call.
    pub const COLOR_OF_CALL: u32 = 1;
}

/// NVTX's type of number, or 0 for none, and its bits.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct RawPayload(pub u8, pub u64);

/// The module's calls. A `style` is what `register_style` gave.
#[derive(Debug)]
#[repr(C)]
pub struct Shortcuts {
    /// Registers a name with the place in the source that uses it. Each place gets a handle of its own.
    pub register_site:
        unsafe extern "C" fn(Handle, name: *const c_char, file: *const c_char, line: u32) -> Handle,
    /// 0 is a refusal.
    pub register_style: extern "C" fn(&Style) -> u32,
    /// A mark that has the time of the thread's last event, since to read the clock costs half a range.
    pub follow: unsafe extern "C" fn(Handle, *const EventAttributes),
    /// A `submit` mark.
    pub submit: extern "C" fn(style: u32, id: u64),
    /// An `enter` mark and a push, whose payload is the call's index unless one is given.
    pub run: extern "C" fn(style: u32, id: u64, RawPayload),
    /// A pop and an `exit` mark.
    pub leave: extern "C" fn(style: u32, id: u64),
    /// A push and a `call` mark.
    pub call: extern "C" fn(Handle, style: u32, index: u32, RawPayload),
}
