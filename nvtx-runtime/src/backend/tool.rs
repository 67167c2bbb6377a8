//! What a tool can be asked to do.

use nvtx_protocol::abi::Functions;
use nvtx_protocol::ext::{counter, payload};
use nvtx_protocol::shortcuts::Shortcuts;

/// An attached tool. Every tool takes the core's calls, if only to ignore them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tool {
    pub(crate) core: Functions,
    /// Only this project's recorder has them.
    pub(crate) shortcuts: Option<&'static Shortcuts>,
    /// Whether it is certain that no version of this project's recorder is the tool.
    pub(crate) is_foreign: bool,
    pub(crate) payloads: Option<Payloads>,
    pub(crate) counters: Option<Counters>,
}

/// The payload extension. Payloads ride on core calls, since Nsight fills few of its other slots.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Payloads {
    pub(crate) register_schema: payload::RegisterSchema,
    pub(crate) register_enum: payload::RegisterEnum,
    pub(crate) pop: Option<payload::PushOrPop>,
}

/// The counter extension.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Counters {
    pub(crate) register: counter::Register,
    pub(crate) sample_i64: counter::SampleI64,
    pub(crate) sample_f64: counter::SampleF64,
    pub(crate) sample: counter::Sample,
}
