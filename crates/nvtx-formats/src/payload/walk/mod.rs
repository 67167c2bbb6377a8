//! Reads a payload member by member, and hands each value to a visitor under its flattened name.

mod array;

use nvtx_model::Value;
use nvtx_protocol::ext::entry::{self, flag, types};
use nvtx_protocol::ext::payload::Data;

use super::layout::{Layout, Length, Member, POINTER_SIZE, Place, Shape, Type};
use super::place::{At, Surroundings, fixed_integer, product};
use super::problem::Problem;
use super::scalar;
use super::schema::Semantics;

/// The flags that a struct passes on to its members.
const INHERITED: u64 = flag::HIDE | flag::MESSAGE | flag::TIMESTAMP | flag::ROLE;
/// What a member costs of the budget, beside its text.
const STEP: usize = 16;
/// The most text of one event, so that it fits a line of ndjson however it is escaped.
pub(super) const MAX_BUDGET: usize = 2 << 20;

/// A value, and what its entry says of it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Leaf<'a> {
    /// As `outer.inner[2]`; empty for a payload that is one value with no name.
    pub(super) name: &'a str,
    pub(super) value: Value<&'a str>,
    /// 0 unless it is one value of a predefined type.
    pub(super) type_id: u64,
    pub(super) about: About<'a>,
}

/// What the entries around a value say of it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct About<'a> {
    pub(super) flags: u64,
    pub(super) semantics: Option<&'a Semantics>,
}

/// What is reused from one payload to the next.
#[derive(Debug, Default)]
pub(super) struct Buffers {
    name: String,
    text: String,
    list: String,
}

pub(super) struct Walk<'a, 'w> {
    around: Surroundings<'a>,
    buffers: &'w mut Buffers,
    visit: &'w mut dyn FnMut(Leaf<'_>),
    /// Whether values go into the text of a list.
    in_list: bool,
    /// Entries may share bytes, so a small payload could otherwise stand for endless text.
    budget: &'w mut usize,
    /// The first member that had to be left out.
    skipped: Option<Problem>,
}

/// The work that `size` bytes of payloads may cause.
pub(super) fn budget(size: usize) -> usize {
    size.saturating_mul(8 * STEP).saturating_add(256 << 10)
}

impl<'a, 'w> Walk<'a, 'w> {
    pub(super) fn new(
        around: Surroundings<'a>,
        buffers: &'w mut Buffers,
        budget: &'w mut usize,
        visit: &'w mut dyn FnMut(Leaf<'_>),
    ) -> Self {
        buffers.name.clear();
        Self { around, buffers, visit, in_list: false, budget, skipped: None }
    }

    /// Reads a whole payload. Returns its size, unless that is unknown, and what was wrong with it.
    pub(super) fn payload(mut self, id: u64, at: At<'a>) -> (Option<usize>, Option<Problem>) {
        let about = About::default();
        let size = match Type::predefined(if id == Data::RAW { types::BYTE } else { id }) {
            Some(element @ Type::Predefined { size, .. }) => match at.rest().len() / size {
                0 => Err(Problem::Short),
                1 if !entry::is_string(id) && id != Data::RAW => {
                    self.element(&element, at, None, about)
                }
                count => self.array(&element, at, count, false, about).map(|()| count * size),
            },
            _ => (self.around.schemas.registered(id))
                .and_then(|element| self.element(element, at, None, about)),
        };
        (size.ok(), size.err().or(self.skipped))
    }

    /// Returns the bytes that it takes.
    #[inline]
    fn element(
        &mut self,
        element: &Type,
        at: At<'a>,
        selector: Option<usize>,
        about: About<'_>,
    ) -> Result<usize, Problem> {
        let (size, type_id) = match *element {
            Type::Nested(ref layout) => return self.nested(layout, at, selector, about),
            Type::Predefined { id, size } => (size, id),
            Type::Enum(ref names) => (names.size, 0),
        };
        let (bytes, mut text) = (at.take(size)?, std::mem::take(&mut self.buffers.text));
        let value = match element {
            Type::Enum(names) => Some(names.read(bytes, &mut text)),
            _ if type_id != types::REGISTERED_STRING => {
                Some(scalar::read(type_id, bytes, &mut text))
            }
            _ => match scalar::unsigned(bytes) as u64 {
                0 => None,
                handle => {
                    let string = self.around.strings.text(handle).ok_or(Problem::UnknownString);
                    self.or_skip(string).map(Value::Text)
                }
            },
        };
        let emitted = value.map_or(Ok(()), |value| self.emit(value, type_id, about));
        self.buffers.text = text;
        emitted.map(|()| size)
    }

    fn nested(
        &mut self,
        layout: &Layout,
        at: At<'a>,
        selector: Option<usize>,
        about: About<'_>,
    ) -> Result<usize, Problem> {
        let chosen = match layout.shape {
            Shape::Struct => return self.members(layout, at, about),
            Shape::Union => selector.ok_or(Problem::NoSelector)?,
            Shape::TaggedUnion(index) => fixed_integer(&layout.members[index], at)?,
        };
        let is_member = |_: &&Member| layout.shape != Shape::TaggedUnion(chosen);
        let member = layout.members.get(chosen).filter(is_member).ok_or(Problem::BadSelector);
        let mut end = 0;
        if let Some(member) = self.or_skip(member) {
            let offset = member.offset.unwrap_or(0);
            end = offset + self.member(member, &member.name, at.plus(offset), None, about)?.0;
        }
        Ok(layout.size.unwrap_or(end))
    }

    fn members(&mut self, layout: &Layout, at: At<'a>, about: About<'_>) -> Result<usize, Problem> {
        let (mut next, mut end, mut earlier) = (0_usize, 0, Vec::<&[u8]>::new());
        let is_named = !layout.is_wrapper || (self.buffers.name.is_empty() && !self.in_list);
        for member in &layout.members {
            let offset = member.offset.unwrap_or_else(|| next.next_multiple_of(member.align));
            let source = match member.length {
                Length::InMember(index) => Some(index),
                _ => member.selector,
            };
            let given = source.map(|index| match earlier.get(index) {
                Some(bytes) => product(&layout.members[index].element, bytes),
                None => fixed_integer(&layout.members[index], at),
            });
            let name = if is_named { &*member.name } else { "" };
            let (size, bytes) =
                self.member(member, name, at.plus(offset), given.transpose()?, about)?;
            if layout.has_references {
                earlier.push(bytes);
            }
            next = offset + size;
            end = next.max(end);
        }
        Ok(layout.size.unwrap_or_else(|| end.next_multiple_of(layout.align)))
    }

    /// `given` is its length or selector. Returns its size in its struct, and its elements' bytes.
    #[inline]
    fn member(
        &mut self,
        member: &Member,
        name: &str,
        at: At<'a>,
        given: Option<usize>,
        outer: About<'_>,
    ) -> Result<(usize, &'a [u8]), Problem> {
        let about = About {
            flags: member.flags | outer.flags & INHERITED,
            semantics: member.semantics.as_ref().or(outer.semantics),
        };
        self.spend(STEP)?;
        let outer_name = self.buffers.name.len();
        if !name.is_empty() {
            self.buffers.name.push_str(if outer_name == 0 { "" } else { "." });
            self.buffers.name.push_str(name);
        }
        let read = if member.place == Place::Inline {
            self.elements(member, at, given, about)
        } else {
            // The struct goes on, whatever is wrong at the other end.
            let read = self.around.follow(member.place, at).and_then(|target| {
                target.map(|target| self.elements(member, target, given, about)).transpose()
            });
            let bytes = self.or_skip(read).flatten().map_or(&[][..], |(_, bytes)| bytes);
            at.take(POINTER_SIZE).map(|_| (POINTER_SIZE, bytes))
        };
        self.buffers.name.truncate(outer_name);
        read
    }

    #[inline]
    fn emit(&mut self, value: Value<&str>, type_id: u64, about: About<'_>) -> Result<(), Problem> {
        let text = if let Value::Text(text) = value { text.len() } else { 0 };
        self.spend(self.buffers.name.len() + text)?;
        (self.visit)(Leaf { name: &self.buffers.name, value, type_id, about });
        Ok(())
    }

    #[inline]
    fn spend(&mut self, cost: usize) -> Result<(), Problem> {
        let left = self.budget.checked_sub(cost);
        *self.budget = left.unwrap_or(0);
        left.map(drop).ok_or(Problem::TooLarge)
    }

    fn or_skip<T>(&mut self, result: Result<T, Problem>) -> Option<T> {
        result.inspect_err(|&problem| self.skipped = self.skipped.or(Some(problem))).ok()
    }
}
