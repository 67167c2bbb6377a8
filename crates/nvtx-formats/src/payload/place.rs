//! Places in an event's bytes, and the pointers, offsets and lengths that lead to them.

use nvtx_protocol::ext::entry;

use super::layout::{Member, POINTER_SIZE, Place, Type};
use super::problem::Problem;
use super::registry::Schemas;
use super::scalar;
use super::schema::{Blob, Strings};

/// A place in some bytes.
#[derive(Clone, Copy, Debug)]
pub(super) struct At<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) offset: usize,
}

impl<'a> At<'a> {
    pub(super) fn start(bytes: &'a [u8]) -> Self {
        Self { bytes, offset: 0 }
    }

    pub(super) fn plus(self, distance: usize) -> Self {
        Self { offset: self.offset.saturating_add(distance), ..self }
    }

    pub(super) fn rest(self) -> &'a [u8] {
        self.bytes.get(self.offset..).unwrap_or_default()
    }

    pub(super) fn take(self, size: usize) -> Result<&'a [u8], Problem> {
        self.rest().get(..size).ok_or(Problem::Short)
    }
}

/// [`Strings`] without its lifetime, which would tie every other to it.
pub(super) trait Lookup {
    fn text(&self, handle: u64) -> Option<&str>;
}

impl Lookup for Strings<'_> {
    fn text(&self, handle: u64) -> Option<&str> {
        self(handle)
    }
}

/// What the pointers, offsets and handles of one event lead to.
#[derive(Clone, Copy)]
pub(super) struct Surroundings<'a> {
    pub(super) schemas: &'a Schemas,
    pub(super) blobs: &'a [Blob<'a>],
    /// What an offset from the base counts in.
    pub(super) base: &'a [u8],
    pub(super) strings: &'a dyn Lookup,
}

impl<'a> Surroundings<'a> {
    /// `None` for a null pointer.
    pub(super) fn follow(&self, place: Place, at: At<'a>) -> Result<Option<At<'a>>, Problem> {
        let word = scalar::unsigned(at.take(POINTER_SIZE)?) as u64;
        let within = |bytes: &'a [u8], offset: u64| {
            (offset <= bytes.len() as u64).then_some(At { bytes, offset: offset as usize })
        };
        let target = match place {
            Place::FromBase => within(self.base, word),
            Place::FromHere => {
                within(at.bytes, word.wrapping_add((at.offset + POINTER_SIZE) as u64))
            }
            _ if word == 0 => return Ok(None),
            _ => (self.blobs.iter().filter(|blob| blob.address != 0))
                .filter_map(|blob| within(blob.bytes, word.checked_sub(blob.address)?))
                .max_by_key(|target| target.rest().len()),
        };
        target.map(Some).ok_or(Problem::Dangling)
    }

    pub(super) fn length_in_payload(&self, index: usize) -> Result<usize, Problem> {
        let blob = self.blobs.get(index).ok_or(Problem::Dangling)?;
        if let Some(element) = Type::predefined(blob.schema_id) {
            return product(&element, blob.bytes);
        }
        match self.schemas.registered(blob.schema_id)? {
            Type::Nested(layout) if layout.members.len() == 1 => {
                product(&layout.members[0].element, blob.bytes)
            }
            element => product(element, blob.bytes),
        }
    }
}

/// A selector that has not been read yet, so its place must not depend on the bytes.
pub(super) fn fixed_integer(member: &Member, within: At<'_>) -> Result<usize, Problem> {
    let offset = member.offset.filter(|_| member.place == Place::Inline);
    let (offset, size) = offset.zip(member.element.size()).ok_or(Problem::NoSelector)?;
    product(&member.element, within.plus(offset).take(size)?)
}

/// The number of elements of an array with these dimensions.
pub(super) fn product(element: &Type, dimensions: &[u8]) -> Result<usize, Problem> {
    let (type_id, size) = element.as_integer().ok_or(Problem::NotANumber)?;
    let lengths = dimensions.chunks_exact(size).map(|length| entry::length_in(type_id, length));
    Ok(lengths.reduce(usize::saturating_mul).unwrap_or(0))
}
