//! Checks a schema once, and works out what C would: each member's size, alignment and place.

use std::sync::Arc;

use nvtx_protocol::ext::entry::{self, flag, types};
use nvtx_protocol::ext::schema::kind;

use super::problem::Problem;
use super::scalar::{self, Names};
use super::schema::{Entry, Schema, Semantics};
use super::site::Site;

/// Bounds the decoder's recursion.
const MAX_DEPTH: usize = 32;
/// The bytes of a pointer, and of an offset that stands for one.
pub(super) const POINTER_SIZE: usize = 8;

/// What one element of a member is.
#[derive(Clone, Debug)]
pub(super) enum Type {
    /// One of `types`. A string's element is its code unit.
    Predefined {
        id: u64,
        size: usize,
    },
    Enum(Arc<Names>),
    Nested(Arc<Layout>),
}

impl Type {
    pub(super) fn predefined(id: u64) -> Option<Self> {
        entry::size_of_type(id).map(|size| Self::Predefined { id, size })
    }

    /// `None` if it depends on the bytes.
    pub(super) fn size(&self) -> Option<usize> {
        match self {
            Self::Predefined { size, .. } => Some(*size),
            Self::Enum(names) => Some(names.size),
            Self::Nested(layout) => layout.size,
        }
    }

    pub(super) fn align(&self) -> usize {
        match self {
            Self::Nested(layout) => layout.align,
            scalar => scalar.size().unwrap_or(1),
        }
    }

    /// The type and size as which it can be read for a length or a selector.
    pub(super) fn as_integer(&self) -> Option<(u64, usize)> {
        match *self {
            Self::Predefined { id, size } => scalar::is_integer(id).then_some((id, size)),
            Self::Enum(ref names) => Some((types::U64, names.size)),
            Self::Nested(_) => None,
        }
    }
}

/// How many elements a member has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Length {
    /// One, and it is no array.
    Single,
    Fixed(usize),
    Terminated,
    /// The product of what the member with this index holds.
    InMember(usize),
    /// The product of what the event's payload with this index holds.
    InPayload(usize),
}

/// Where a member's elements are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Inline,
    Pointer,
    FromBase,
    FromHere,
}

#[derive(Debug)]
pub(super) struct Member {
    /// Its index if it has none, or empty if it is the only one.
    pub(super) name: String,
    pub(super) flags: u64,
    pub(super) element: Type,
    pub(super) length: Length,
    pub(super) place: Place,
    /// `None` if it follows a member whose size depends on the bytes.
    pub(super) offset: Option<usize>,
    pub(super) align: usize,
    /// The index of the member that selects this union's.
    pub(super) selector: Option<usize>,
    pub(super) semantics: Option<Semantics>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Struct,
    /// The struct around it selects the member.
    Union,
    /// The member with this index does.
    TaggedUnion(usize),
}

#[derive(Debug)]
pub(super) struct Layout {
    pub(super) shape: Shape,
    pub(super) flags: u64,
    pub(super) members: Vec<Member>,
    /// Padding included; `None` if it depends on the bytes.
    pub(super) size: Option<usize>,
    pub(super) align: usize,
    /// Whether it has one member and no name, as Python makes of each number in a struct.
    pub(super) is_wrapper: bool,
    /// Whether a member needs the value of another.
    pub(super) has_references: bool,
    pub(super) site: Option<Site>,
    depth: usize,
}

impl Layout {
    /// `elements` has the type of each entry.
    pub(super) fn new(schema: Schema, elements: Vec<Type>) -> Result<Self, Problem> {
        let is_selector = |entry: &Entry| entry.type_id == types::UNION_SELECTOR;
        let shape = match schema.kind {
            kind::STATIC | kind::DYNAMIC => Shape::Struct,
            kind::UNION => Shape::Union,
            kind::TAGGED_UNION => Shape::TaggedUnion(
                schema.entries.iter().position(is_selector).ok_or(Problem::NoSelector)?,
            ),
            other => return Err(Problem::UnknownKind(other)),
        };
        let depths = elements.iter().map(|element| match element {
            Type::Nested(layout) => layout.depth,
            _ => 0,
        });
        let depth = 1 + depths.max().unwrap_or(0);
        if depth > MAX_DEPTH {
            return Err(Problem::TooLarge);
        }

        let (pack_align, is_alone) = (to_usize(schema.pack_align)?, schema.entries.len() == 1);
        let site = Site::of(&schema);
        let mut members = Vec::with_capacity(elements.len());
        for (index, (entry, element)) in schema.entries.into_iter().zip(elements).enumerate() {
            let mut member = Member::new(index, entry, element)?;
            if pack_align != 0 {
                member.align = member.align.min(pack_align);
            }
            if member.name.is_empty() && !is_alone {
                member.name = index.to_string();
            }
            members.push(member);
        }
        let has_references = check_references(&members, shape)?;
        let align = members.iter().map(|member| member.align).max().unwrap_or(1);
        let end = place_members(&mut members, shape, align)?;
        let size = match schema.static_size {
            given @ 1.. if schema.kind != kind::DYNAMIC => Some(to_usize(given)?),
            _ => end.map(|end| end.next_multiple_of(align)),
        };
        let (flags, is_wrapper) = (schema.flags, is_alone && schema.name.is_empty());
        Ok(Self { shape, flags, members, size, align, is_wrapper, has_references, site, depth })
    }
}

impl Member {
    fn new(index: usize, entry: Entry, element: Type) -> Result<Self, Problem> {
        let (flags, detail) = (entry.flags, to_usize(entry.detail));
        let is_string = entry::is_string(entry.type_id);
        let is_c_string = is_string && flags & flag::ARRAY == 0 && entry.detail == 0;
        let length = match flags & flag::ARRAY {
            0 if is_c_string => Length::Terminated,
            0 if !is_string => Length::Single,
            0 | flag::ARRAY_FIXED => Length::Fixed(detail?),
            flag::ARRAY_ZERO_TERMINATED if !is_string || entry.detail == 0 => Length::Terminated,
            flag::ARRAY_LENGTH_INDEX => Length::InMember(detail?),
            flag::ARRAY_LENGTH_PAYLOAD => Length::InPayload(detail?),
            _ => return Err(Problem::BadArray(index)),
        };
        let place = match flags {
            _ if flags & flag::OFFSET_FROM_BASE != 0 => Place::FromBase,
            _ if flags & flag::OFFSET_FROM_HERE != 0 => Place::FromHere,
            _ if flags & (flag::POINTER | flag::DEEP_COPY) != 0 || is_c_string => Place::Pointer,
            _ => Place::Inline,
        };
        let is_union = matches!(&element, Type::Nested(layout) if layout.shape == Shape::Union);
        if length != Length::Single && (is_union || matches!(element.size(), None | Some(0))) {
            return Err(Problem::BadArray(index));
        }
        Ok(Self {
            flags,
            length,
            place,
            offset: Some(to_usize(entry.offset)?).filter(|&offset| offset != 0 || index == 0),
            align: if place == Place::Inline { element.align() } else { POINTER_SIZE },
            selector: if is_union { Some(detail?) } else { None },
            semantics: Some(entry.semantics).filter(|given| *given != Semantics::default()),
            name: entry.name,
            element,
        })
    }

    /// The bytes that it takes in its struct; `None` if that depends on them.
    fn footprint(&self) -> Option<usize> {
        match (self.place, self.length) {
            (Place::Inline, Length::Single) => self.element.size(),
            (Place::Inline, Length::Fixed(count)) => {
                Some(self.element.size()?.saturating_mul(count))
            }
            (Place::Inline, _) => None,
            _ => Some(POINTER_SIZE),
        }
    }
}

/// Says whether there are any.
fn check_references(members: &[Member], shape: Shape) -> Result<bool, Problem> {
    let mut has_any = false;
    for (index, member) in members.iter().enumerate() {
        let length = match member.length {
            Length::InMember(source) if source >= index => return Err(Problem::BadIndex(index)),
            Length::InMember(source) => Some(source),
            _ => None,
        };
        for source in length.into_iter().chain(member.selector) {
            let integer = members.get(source).and_then(|source| source.element.as_integer());
            if integer.is_none() || shape != Shape::Struct {
                return Err(Problem::BadIndex(index));
            }
            has_any = true;
        }
    }
    Ok(has_any)
}

/// Gives each member the offset that C would, and returns where the last one ends.
fn place_members(
    members: &mut [Member],
    shape: Shape,
    align: usize,
) -> Result<Option<usize>, Problem> {
    let (mut next, mut end) = (Some(0), Some(0));
    for (index, member) in members.iter_mut().enumerate() {
        if shape == Shape::TaggedUnion(index) {
            // It follows the members before it.
            next = end;
        }
        member.offset =
            member.offset.or(next.map(|next: usize| next.next_multiple_of(member.align)));
        let after = member.offset.zip(member.footprint()).map(|(at, size)| at.saturating_add(size));
        after.map(|after| to_usize(after as u64)).transpose()?;
        end = end.zip(after).map(|(end, after): (usize, _)| end.max(after));
        next = match shape {
            Shape::Struct => after,
            // The members that follow the selector share one place, as in a struct of it and a union.
            Shape::TaggedUnion(selector) if selector == index => {
                after.map(|after| after.next_multiple_of(align))
            }
            _ => next,
        };
    }
    Ok(end)
}

/// No size comes near this, so sums of them cannot overflow.
fn to_usize(number: u64) -> Result<usize, Problem> {
    i32::try_from(number).map(|number| number as usize).map_err(|_| Problem::TooLarge)
}
