//! The fields of a record.

use nvtx_model::{Attributes, Color};
use nvtx_protocol::Payload;
use nvtx_protocol::record::Head;

use super::definitions::Definitions;
use crate::native::bytes::{Cursor, Fault};
use crate::native::repeats::Text;

/// A later version may add some at the end.
pub(super) struct Fields<'a>(pub Cursor<'a>);

impl Fields<'_> {
    #[inline]
    pub(super) fn word(&mut self) -> Result<u32, Fault> {
        self.0.word().ok_or(Fault::Short)
    }

    #[inline]
    pub(super) fn wide(&mut self) -> Result<u64, Fault> {
        self.0.wide().ok_or(Fault::Short)
    }
}

/// The attributes of a range or mark as they are stored, with 0 for what the head does not announce.
#[derive(Clone, Copy)]
pub(super) struct Said {
    head: Head,
    pub name: u32,
    pub color: u32,
    pub category: u32,
    pub bits: u64,
}

impl Said {
    #[inline(always)]
    pub(super) fn read(head: Head, fields: &mut Fields<'_>) -> Result<Self, Fault> {
        Ok(Self {
            head,
            name: fields.word()?,
            color: if head.has_color() { fields.word()? } else { 0 },
            category: if head.has_category() { fields.word()? } else { 0 },
            bits: if head.payload_type().is_some() { fields.wide()? } else { 0 },
        })
    }

    /// `text` is its name if that is inline.
    pub(super) fn attributes<'a>(
        self,
        text: Option<&'a Text>,
        known: &'a Definitions,
    ) -> Attributes<&'a str> {
        let mut attributes = match text {
            Some((text, _)) => Attributes::new(known.names.domain(self.head.domain()), text),
            None => known.registered(self.head.domain(), self.name),
        };
        attributes.color = self.head.has_color().then(|| Color::from_argb(self.color));
        attributes.category = self.category;
        attributes.payload =
            self.head.payload_type().and_then(|of| Payload::from_raw(of, self.bits));
        attributes
    }
}
