//! What a replay needs of the runtime, so that it shares domains and schemas with live annotations.

use nvtx_protocol::Payload;
use nvtx_protocol::abi::Handle;
use nvtx_protocol::ext::payload::Data;

use crate::backend;
use crate::counter::Counter;
use crate::fields::{Shape, Title, Value, Values};
use crate::registry::{self, LiveDomain};
use crate::text::Text;

/// The tool's handle for a domain.
pub fn domain_handle(name: &str) -> Option<Handle> {
    LiveDomain::named(name).map(|domain| domain.handle)
}

/// Gives `send` these fields as payloads for an event in `domain`; none if the tool takes none.
/// `site` is a name or template, a file and a line.
pub fn with_fields<T>(
    domain: &str,
    site: Option<(&str, &str, u32)>,
    fields: &[(&str, Value<'_>)],
    send: impl FnOnce(&[Data]) -> T,
) -> T {
    let title = site.map_or(Title::None, |(name, file, line)| Title::Site(name, (file, line)));
    let chunks = fields.chunks(Shape::MAX_FIELDS);
    let mut all: Vec<_> = chunks.filter_map(|fields| Values::of(title, fields)).collect();
    let mut payloads = Vec::new();
    if let Some(domain) = LiveDomain::named(domain) {
        let mut room = Values::ROOM;
        for values in &mut all {
            payloads.extend_from_slice(values.encode(domain, None, None, &mut room));
        }
    }
    send(&payloads)
}

/// Takes one sample of a counter, whatever the filter says.
pub fn sample(domain: &str, name: &str, unit: &str, value: Payload) {
    if let Some(counter) = LiveDomain::named(domain).and_then(|it| Counter::named(it, name, unit)) {
        counter.sample(Some(value));
    }
}

/// Registers a name with its place in the source. 0 is a refusal.
///
/// # Safety
/// `domain` must be the tool's handle.
pub unsafe fn register_site(domain: Handle, name: &str, file: &str, line: u32) -> Handle {
    let register = |tool| registry::register(tool, domain, &Text::new(name), Some((file, line)));
    backend::tool().map_or(0, register)
}

/// Pops, with payloads if the tool takes them there.
///
/// # Safety
/// `domain` must be the tool's handle, and `payloads` must come from [`with_fields`].
pub unsafe fn pop_with(domain: Handle, payloads: &[Data]) {
    let Some(tool) = backend::tool() else { return };
    // SAFETY: the caller vouches for both arguments.
    unsafe {
        match tool.payloads.and_then(|it| it.pop).filter(|_| !payloads.is_empty()) {
            Some(pop) => pop(domain, payloads.as_ptr(), payloads.len()),
            None => (tool.core.pop)(domain),
        };
    }
}
