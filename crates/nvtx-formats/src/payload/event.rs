//! What an event's payloads say: its fields, and when and where a deferred one was.

use std::ops::Range;

use nvtx_model::{EventKind, Sink, Stopped, Value, reserved};
use nvtx_protocol::ext::entry::{flag, types};

use super::call::{Call, Timestamp};
use super::problem::Problem;
use super::site::Site;
use super::walk::Leaf;

/// The field that tells why others are missing.
const UNDECODED: &str = "undecoded";

/// When and where a deferred event was.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Whereabouts {
    /// A value of `ext::schema::flag::ROLE`, or 0.
    pub(super) role: u64,
    pub(super) begin: Option<Timestamp>,
    pub(super) end: Option<Timestamp>,
    /// A mark's time, or one that has no role.
    pub(super) instant: Option<Timestamp>,
    pub(super) tid: Option<u32>,
    /// What pairs a start with its end.
    pub(super) range_id: Option<u64>,
}

impl Whereabouts {
    /// Says whether the value was one of these.
    fn take(&mut self, leaf: &Leaf<'_>) -> bool {
        match (leaf.type_id, Timestamp::of(leaf)) {
            (types::TID32 | types::TID64, _) => {
                self.tid = leaf.value.as_u64().and_then(|tid| tid.try_into().ok());
                return self.tid.is_some();
            }
            (types::RANGE_ID, _) => self.range_id = leaf.value.as_u64(),
            (types::SCOPE_ID | types::PID32 | types::PID64, _) | (_, None) => return false,
            (_, time) => match leaf.about.flags & flag::ROLE {
                flag::RANGE_BEGIN => self.begin = time,
                flag::RANGE_END => self.end = time,
                _ => self.instant = time,
            },
        }
        true
    }
}

/// An event's fields. Its name, colour and the like are among them, under the model's reserved names.
#[derive(Clone, Debug, Default)]
pub(super) struct Decoded {
    /// `None` unless it is deferred: in any other event, a time or a thread is a plain field.
    pub(super) deferred: Option<Whereabouts>,
    pub(super) has_problem: bool,
    fields: Vec<(Range<usize>, Value<Range<usize>>)>,
    text: String,
}

impl Decoded {
    pub(super) fn fields(&self) -> impl Iterator<Item = (&str, Value<&str>)> {
        let text = |part: &Range<usize>| &self.text[part.clone()];
        self.fields.iter().map(move |(name, value)| (text(name), value.map(text)))
    }

    pub(super) fn send<S: Sink + ?Sized>(
        &self,
        call: &Call<'_>,
        sink: &mut S,
    ) -> Result<(), Stopped> {
        self.fields().try_for_each(|(name, value)| {
            call.send(EventKind::Field { name, value: Some(value) }, sink)
        })
    }

    pub(super) fn reset(&mut self, is_deferred: bool) {
        self.deferred = is_deferred.then(Whereabouts::default);
        self.has_problem = false;
        self.fields.clear();
        self.text.clear();
    }

    /// Takes a value. `unnamed` is its name if it has none, and `suffix` follows any name.
    #[inline]
    pub(super) fn add(&mut self, leaf: Leaf<'_>, unnamed: &str, suffix: &str) {
        let name = match (leaf.type_id, leaf.value) {
            (_, Value::Text(_)) if leaf.about.flags & flag::MESSAGE != 0 => {
                ["", reserved::NAME, ""]
            }
            (types::CATEGORY, _) => ["", reserved::CATEGORY, ""],
            (types::COLOR, _) => ["", reserved::COLOR, ""],
            _ if self.deferred.as_mut().is_some_and(|deferred| deferred.take(&leaf)) => return,
            _ if leaf.about.flags & flag::HIDE != 0 => return,
            _ if !leaf.name.is_empty() && !leaf.name.starts_with('[') => ["", leaf.name, suffix],
            _ if !unnamed.is_empty() => [unnamed, leaf.name, suffix],
            (_, Value::Number(_)) if leaf.name.is_empty() => [reserved::PAYLOAD, "", suffix],
            _ => ["value", leaf.name, suffix],
        };
        self.push(name, leaf.value);
    }

    pub(super) fn add_site(&mut self, site: &Site) {
        self.push([reserved::TEMPLATE], Value::Text(&site.template));
        if let Some((file, line)) = &site.place {
            self.push([reserved::FILE], Value::Text(file));
            self.push([reserved::LINE], Value::from(*line));
        }
    }

    pub(super) fn add_problem(&mut self, schema: &str, problem: Problem) {
        self.has_problem = true;
        self.push([UNDECODED], Value::Text(&format!("{schema}: {problem}")));
    }

    #[inline]
    fn push<const N: usize>(&mut self, name: [&str; N], value: Value<&str>) {
        let field = (self.keep(name), value.map(|text| self.keep([text])));
        self.fields.push(field);
    }

    #[inline]
    fn keep<const N: usize>(&mut self, parts: [&str; N]) -> Range<usize> {
        let start = self.text.len();
        self.text.extend(parts);
        start..self.text.len()
    }
}
