//! What a tool can be asked to do.

use nvtx_protocol::abi::{Functions, RegisterSite};
use nvtx_protocol::ext::{counter, payload};

/// An attached tool. Every tool takes the core's calls, if only to ignore them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tool {
    pub(crate) core: Functions,
    pub(crate) register_site: Option<RegisterSite>,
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
