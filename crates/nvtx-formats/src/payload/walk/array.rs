//! Arrays: a text, a field for each element, or a list.

use std::fmt::Write;

use nvtx_model::Value;
use nvtx_protocol::ext::entry::{self, flag, types};

use super::{About, Buffers, Leaf, Walk};
use crate::payload::layout::{Length, Member, Type};
use crate::payload::place::At;
use crate::payload::problem::Problem;
use crate::payload::scalar;

/// A fixed array up to this long is a field for each element. Any other is one text, so that a site
/// has few fields, and always the same.
const MAX_SPREAD: usize = 16;

impl<'a> Walk<'a, '_> {
    /// Reads all of a member's elements. Returns the bytes that they take, and those that they hold.
    #[inline]
    pub(super) fn elements(
        &mut self,
        member: &Member,
        at: At<'a>,
        given: Option<usize>,
        about: About<'_>,
    ) -> Result<(usize, &'a [u8]), Problem> {
        let stride = member.element.size().unwrap_or(1);
        let (count, terminator) = match member.length {
            Length::Single => {
                let size = self.element(&member.element, at, given, about)?;
                return Ok((size, at.take(size).unwrap_or_default()));
            }
            Length::Fixed(count) => (count, 0),
            Length::InMember(_) => (given.unwrap_or(0), 0),
            Length::InPayload(index) => (self.around.length_in_payload(index)?, 0),
            Length::Terminated => {
                let is_zero = |element: &[u8]| element.iter().all(|&byte| byte == 0);
                let count = at.rest().chunks_exact(stride).position(is_zero);
                self.spend(count.map_or(at.rest().len(), |count| count * stride))?;
                (count.ok_or(Problem::Short)?, stride)
            }
        };
        let bytes = at.take(count.saturating_mul(stride))?;
        let is_spread = matches!(member.length, Length::Fixed(..=MAX_SPREAD));
        self.array(&member.element, at, count, is_spread, about)?;
        Ok((bytes.len() + terminator, bytes))
    }

    pub(super) fn array(
        &mut self,
        element: &Type,
        at: At<'a>,
        count: usize,
        is_spread: bool,
        about: About<'_>,
    ) -> Result<(), Problem> {
        let stride = element.size().unwrap_or(1);
        if let Type::Predefined { id, .. } = *element
            && (entry::is_string(id) || scalar::is_character(id) || id == types::BYTE)
        {
            let (bytes, mut text) =
                (at.take(count * stride)?, std::mem::take(&mut self.buffers.text));
            let value = match id {
                types::BYTE => scalar::hex(bytes, &mut text),
                _ => scalar::string(stride, bytes, &mut text),
            };
            let emitted = self.emit(Value::Text(value), 0, about);
            self.buffers.text = text;
            return emitted;
        }
        if is_spread && !self.in_list {
            let outer_name = self.buffers.name.len();
            for index in 0..count {
                let _ = write!(self.buffers.name, "[{index}]");
                self.element(element, at.plus(index * stride), None, about)?;
                self.buffers.name.truncate(outer_name);
            }
            return Ok(());
        }
        self.list(element, at, count, about)
    }

    /// As `[1, 2]` or `[{x=1, y=2}]`.
    fn list(
        &mut self,
        element: &Type,
        at: At<'a>,
        count: usize,
        about: About<'_>,
    ) -> Result<(), Problem> {
        let has_names = matches!(element, Type::Nested(layout) if !layout.is_wrapper);
        let (open, close) = if has_names { ("{", "}") } else { ("", "") };
        let mut inner = Buffers::default();
        let mut list = std::mem::take(&mut self.buffers.list);
        list.clear();
        list.push('[');
        for index in 0..count {
            let before = list.len();
            list.extend([if index == 0 { "" } else { ", " }, open]);
            let mut separator = "";
            let mut append = |leaf: Leaf<'_>| {
                if leaf.about.flags & flag::HIDE == 0 {
                    let equals = if leaf.name.is_empty() { "" } else { "=" };
                    let _ = write!(list, "{separator}{}{equals}{}", leaf.name, leaf.value);
                    separator = ", ";
                }
            };
            let mut walk = Walk::new(self.around, &mut inner, self.budget, &mut append);
            walk.in_list = true;
            walk.element(
                element,
                at.plus(index * element.size().unwrap_or(1)),
                None,
                About::default(),
            )?;
            self.skipped = self.skipped.or(walk.skipped);
            list.push_str(close);
            self.spend(list.len() - before)?;
        }
        list.push(']');
        (self.visit)(Leaf {
            name: &self.buffers.name,
            value: Value::Text(&list),
            type_id: 0,
            about,
        });
        self.buffers.list = list;
        Ok(())
    }
}
