//! Registers schemas with the tool, each once in a domain.

use std::ffi::CStr;
use std::ptr;

use nvtx_protocol::ext::entry::{Entry, flag, types};
use nvtx_protocol::ext::schema::{self, Attributes, EnumAttributes, Variant};
use nvtx_protocol::ext::{DYNAMIC_ID_START, STATIC_ID_START};

use crate::cold::Exclusive;
use crate::registry::LiveDomain;
use crate::set::Set;
use crate::text::{Text, stable_hash};

/// The bytes that each number takes in a payload, whatever its type.
pub(super) const SLOT_BYTES: usize = size_of::<u64>();

/// What a schema says of one value.
#[derive(Clone, Copy, Debug)]
pub(super) struct Member<'a> {
    pub(super) name: &'a str,
    /// One of NVTX's entry types, or the id of an enum.
    pub(super) type_id: u64,
}

struct Registered {
    domain: &'static LiveDomain,
    /// All that it says, as text.
    content: String,
    asked: u64,
    given: u64,
}

static REGISTERED: Set<Registered> = Set::new();

/// The id that `register` gives when it is asked for a hash of `content`. Nsight's export does not
/// say which process a schema is from, so an id must mean the same in all of them.
fn once(
    only: &Exclusive,
    domain: &'static LiveDomain,
    content: String,
    register: impl FnOnce(u64) -> u64,
) -> Option<u64> {
    let mut hash = u64::from(stable_hash(content.as_bytes()));
    let given = loop {
        let asked = STATIC_ID_START + hash % (DYNAMIC_ID_START - STATIC_ID_START);
        let is_it = |other: &Registered| ptr::eq(other.domain, domain) && other.asked == asked;
        match REGISTERED.find(asked as u32, is_it) {
            Some(other) if other.content == content => break other.given,
            Some(_) => hash += 1,
            None => {
                let new = Registered { domain, content, asked, given: register(asked) };
                break REGISTERED.insert(only, asked as u32, new).given;
            }
        }
    };
    (given != 0).then_some(given)
}

/// The schema of a run of numbers, or of one string. `origin` describes its first entry.
pub(super) fn register(
    only: &Exclusive,
    domain: &'static LiveDomain,
    [name, origin]: [&str; 2],
    members: &[Member<'_>],
) -> Option<u64> {
    let tool = domain.tool.payloads?;
    once(only, domain, format!("{name:?} {origin:?} {members:?}"), |id| {
        let [name, origin] = [name, origin].map(Text::new);
        let names: Vec<_> = members.iter().map(|member| Text::new(member.name)).collect();
        let mut entries: Vec<_> = (members.iter().zip(&names).zip((0..).step_by(SLOT_BYTES)))
            .map(|((member, name), offset)| Entry::new(member.type_id, name.as_ptr(), offset))
            .collect();
        entries[0].description = origin.as_ptr();
        let (kind, static_size, has_size) = if members[0].type_id == types::STRING_UTF8 {
            entries[0].flags = flag::ARRAY_ZERO_TERMINATED;
            (schema::kind::DYNAMIC, 0, 0)
        } else {
            (schema::kind::STATIC, SLOT_BYTES * members.len(), Attributes::HAS_STATIC_SIZE)
        };
        let attributes = Attributes {
            mask: Attributes::REQUIRED | Attributes::HAS_NAME | Attributes::HAS_ID | has_size,
            name: name.as_ptr(),
            kind,
            flags: 0,
            entries: entries.as_ptr(),
            entry_count: entries.len(),
            static_size,
            pack_align: 0,
            id,
            extension: ptr::null_mut(),
        };
        // SAFETY: the handle is the tool's, and all that the attributes point to outlives the call.
        unsafe { (tool.register_schema)(domain.handle, &raw const attributes) }
    })
}

/// NVTX has no `bool`, so it is an enum.
pub(super) fn register_bool(only: &Exclusive, domain: &'static LiveDomain) -> Option<u64> {
    let tool = domain.tool.payloads?;
    once(only, domain, "bool".into(), |id| {
        let variant = |name: &CStr, value| Variant { name: name.as_ptr(), value, is_flag: 0 };
        let variants = [variant(c"false", 0), variant(c"true", 1)];
        let attributes = EnumAttributes {
            mask: EnumAttributes::REQUIRED | EnumAttributes::HAS_NAME | EnumAttributes::HAS_ID,
            name: c"bool".as_ptr(),
            variants: variants.as_ptr(),
            variant_count: variants.len(),
            size: SLOT_BYTES,
            id,
            extension: ptr::null_mut(),
        };
        // SAFETY: the handle is the tool's, and all that the attributes point to outlives the call.
        unsafe { (tool.register_enum)(domain.handle, &raw const attributes) }
    })
}
