//! The names of a site's fields, and the schemas for each mix of types that they have had.

use std::ptr;

use nvtx_protocol::ext::entry::types;

use super::schema::{self, Member};
use crate::cold::{self, Exclusive};
use crate::links;
use crate::registry::LiveDomain;
use crate::set::Set;
use crate::text::{Text, extend_hash, stable_hash};

/// What a slot holds. The numbers are those of NVTX's payload types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Absent,
    U64,
    I64,
    F64,
    U32,
    I32,
    F32,
    Bool,
    Text,
    /// What late values find the range by.
    Key,
    /// The id of the job or async range that late values are for.
    Id,
}

impl Kind {
    #[inline]
    pub(crate) fn from_number(number: u8) -> Self {
        use Kind::*;
        const ALL: [Kind; 11] = [Absent, U64, I64, F64, U32, I32, F32, Bool, Text, Key, Id];
        ALL.get(usize::from(number)).copied().unwrap_or(Absent)
    }
}

/// The kind of each slot, in four bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Kinds([u64; 2]);

impl Kinds {
    pub(super) const SLOTS: usize = 32;

    #[inline(always)]
    pub(super) fn get(&self, slot: usize) -> Kind {
        Kind::from_number((self.0[slot / 16] >> (slot % 16 * 4)) as u8 & 0xF)
    }

    #[inline(always)]
    pub(super) fn set(&mut self, slot: usize, kind: Kind) {
        let (word, shift) = (&mut self.0[slot / 16], slot % 16 * 4);
        *word = *word & !(0xF << shift) | (kind as u64) << shift;
    }

    #[inline]
    fn hash(self) -> u32 {
        ((self.0[0] ^ self.0[1]).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32
    }
}

/// What a shape's schemas are called, and what they tell a reader of their site.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Title<'a> {
    /// A macro's name or template, and its file and line.
    Site(&'a str, (&'a str, u32)),
    /// A `tracing` span's.
    #[cfg(feature = "tracing")]
    Span(&'a str, Option<(&'a str, u32)>),
    /// Nothing is known of the site.
    None,
}

/// The fields of one site. The slot after them is for the payload, and the next free one for a link.
#[derive(Debug)]
pub(crate) struct Shape {
    title: Box<str>,
    origin: Box<str>,
    /// A slot whose name is empty is never sent.
    pub(super) names: Box<[Box<str>]>,
    layouts: Set<Layout>,
}

#[derive(Debug)]
struct Layout {
    domain: &'static LiveDomain,
    kinds: Kinds,
    /// Empty if the tool refused a schema.
    runs: Box<[Run]>,
}

/// One payload: a string, or numbers in slots that follow each other. Nsight misreads a payload that
/// holds more than one string.
#[derive(Clone, Copy, Debug)]
pub(super) struct Run {
    pub(super) schema: u64,
    pub(super) first: u8,
    /// 0 for a string.
    pub(super) numbers: u8,
}

impl Shape {
    /// The most fields that one shape has.
    pub(crate) const MAX_FIELDS: usize = Kinds::SLOTS - 2;

    /// The shape with this title and the first [`Self::MAX_FIELDS`] of these names.
    pub(crate) fn of<'a>(
        title: Title<'_>,
        names: impl Iterator<Item = &'a str> + Clone,
    ) -> Option<&'static Self> {
        Self::during(None, title, names)
    }

    /// The same, in a cold `step` if one is under way.
    pub(crate) fn during<'a>(
        step: Option<&Exclusive>,
        title: Title<'_>,
        names: impl Iterator<Item = &'a str> + Clone,
    ) -> Option<&'static Self> {
        static SHAPES: Set<Shape> = Set::new();
        let (title, word, place) = match title {
            Title::Site(name, place) => (name, "site", Some(place)),
            #[cfg(feature = "tracing")]
            Title::Span(name, place) => (name, "span", place),
            Title::None => ("fields", "site", None),
        };
        let mut origin = Text::new(word);
        if let Some((file, line)) = place {
            origin.push_formatted(format_args!(" {file}:{line}"));
        }
        let origin = origin.as_str();
        let names = names.take(Self::MAX_FIELDS);
        let hash =
            names.clone().map(str::as_bytes).fold(stable_hash(origin.as_bytes()), extend_hash);
        let is_it = |shape: &Self| {
            (&*shape.title, &*shape.origin) == (title, origin)
                && shape.names.iter().map(|name| &**name).eq(names.clone())
        };
        let create = |only: &Exclusive| {
            let (title, origin) = (title.into(), origin.into());
            let names = names.clone().map(Box::from).collect();
            SHAPES.insert(only, hash, Self { title, origin, names, layouts: Set::new() })
        };
        let find = || SHAPES.find(hash, is_it);
        match step {
            Some(only) => find().or_else(|| Some(create(only))),
            None => cold::once(find, create),
        }
    }

    /// The payloads that values of these kinds make in `domain`; none if the tool takes none.
    #[inline]
    pub(super) fn runs(&self, domain: &'static LiveDomain, kinds: &Kinds) -> &[Run] {
        self.find(domain, *kinds).or_else(|| self.add(domain, kinds)).map_or(&[], |it| &it.runs)
    }

    #[inline]
    fn find(&self, domain: &'static LiveDomain, kinds: Kinds) -> Option<&Layout> {
        self.layouts.find(kinds.hash(), |it| it.kinds == kinds && ptr::eq(it.domain, domain))
    }

    #[cold]
    fn add(&self, domain: &'static LiveDomain, &kinds: &Kinds) -> Option<&Layout> {
        let create = |only: &Exclusive| {
            let runs = self.register(only, domain, kinds).unwrap_or_default().into();
            self.layouts.insert(only, kinds.hash(), Layout { domain, kinds, runs })
        };
        let layout = cold::once(|| self.find(domain, kinds), create);
        links::report_dropped();
        layout
    }

    fn register(
        &self,
        only: &Exclusive,
        domain: &'static LiveDomain,
        kinds: Kinds,
    ) -> Option<Vec<Run>> {
        let mut members = Vec::new();
        for slot in 0..Kinds::SLOTS {
            let name = self.names.get(slot).map_or("payload", |name| name);
            let (name, type_id) = match kinds.get(slot) {
                _ if name.is_empty() => continue,
                Kind::Absent => continue,
                Kind::U64 => (name, types::U64),
                Kind::I64 => (name, types::I64),
                Kind::F64 => (name, types::DOUBLE),
                Kind::U32 => (name, types::U32),
                Kind::I32 => (name, types::I32),
                Kind::F32 => (name, types::FLOAT),
                Kind::Bool => (name, schema::register_bool(only, domain)?),
                Kind::Text => (name, types::STRING_UTF8),
                Kind::Key => ("nvtx.key", types::U64),
                Kind::Id => ("nvtx.id", types::U64),
            };
            members.push((slot as u8, Member { name, type_id }));
        }
        let is_number = |member: &Member<'_>| member.type_id != types::STRING_UTF8;
        let runs = members
            .chunk_by(|(a, left), (b, right)| a + 1 == *b && is_number(left) && is_number(right));
        runs.map(|run| {
            let (first, member) = run[0];
            let members: Vec<_> = run.iter().map(|&(_, member)| member).collect();
            let schema = schema::register(only, domain, [&self.title, &self.origin], &members)?;
            Some(Run {
                schema,
                first,
                numbers: if is_number(&member) { run.len() as u8 } else { 0 },
            })
        })
        .collect()
    }
}
