//! Hands what the payload and counter extensions recorded to the decoder of payloads.

use foldhash::HashMap;
use nvtx_model::{Sink, ThreadId};
use nvtx_protocol::Payload;
use nvtx_protocol::record::{Kind, MAX_PAYLOADS};

use super::clocks::Clocks;
use super::descriptions;
use crate::native::bytes::{Cursor, Fault};
use crate::native::names::Names;
use crate::native::scale::Scale;
use crate::payload::{Blob, Call, Decoder, Sample, Schemas, Timestamp};

/// Who made a call, and when.
pub(super) struct Origin {
    pub(super) time: u64,
    pub(super) thread: ThreadId,
    pub(super) image: u32,
    pub(super) domain: u32,
    pub(super) scale: Scale,
}

/// What has been registered in one domain.
#[derive(Debug, Default)]
struct Registered {
    schemas: Schemas,
    clocks: Clocks,
}

#[derive(Debug, Default)]
pub(super) struct Extensions {
    /// By image and domain, since a client may choose its own ids.
    registered: HashMap<(u32, u32), Registered>,
    nothing: Registered,
    decoder: Decoder,
    not_copied: u64,
}

impl Extensions {
    /// Sends the fields of the event that comes next.
    #[inline(never)]
    pub(super) fn send_fields(
        &mut self,
        origin: &Origin,
        payloads: &[u8],
        names: &Names,
        sink: &mut (impl Sink + ?Sized),
    ) -> Result<(), Fault> {
        self.decode(origin, payloads, names, |decoder, call, blobs| {
            Ok(decoder.send_fields(call, blobs, sink)?)
        })
    }

    /// Any other record of the extensions.
    pub(super) fn record(
        &mut self,
        kind: Kind,
        origin: &Origin,
        mut fields: Cursor<'_>,
        tail: &[u8],
        names: &Names,
        sink: &mut (impl Sink + ?Sized),
    ) -> Result<(), Fault> {
        if nvtx_protocol::record::Head::named(kind, 0).events() == 0 {
            // One whose parts are lost has been counted.
            let defined = self.define(kind, origin, fields, Cursor(tail));
            return defined.or(tail.is_empty().then_some(())).ok_or(Fault::Short);
        }
        let mut wide = || fields.wide().ok_or(Fault::Short);
        self.decode(origin, tail, names, |decoder, call, blobs| {
            let [first, second] = [0, 1].map(|index| blobs.get(index).copied().unwrap_or_default());
            let (counter, sample) = match kind {
                Kind::Deferred => return Ok(decoder.send_deferred(call, blobs, sink)?),
                Kind::DeferredBatch => return Ok(decoder.send_batch(call, first, second, sink)?),
                Kind::SampleI64 => (wide()?, Sample::Number(Payload::I64(wide()?.cast_signed()))),
                Kind::SampleF64 => (wide()?, Sample::Number(Payload::F64(f64::from_bits(wide()?)))),
                Kind::NoSample => (wide()?, Sample::NoValue(wide()? as u8)),
                Kind::SampleBatch => {
                    let (samples, timestamps) = (first.bytes, second.bytes);
                    (wide()?, Sample::Batch { samples, flags: wide()?, timestamps })
                }
                _ => (wide()?, Sample::Bytes(first.bytes)),
            };
            Ok(decoder.send_samples(call, counter, sample, sink)?)
        })
    }

    fn define(
        &mut self,
        kind: Kind,
        origin: &Origin,
        mut fields: Cursor<'_>,
        mut tail: Cursor<'_>,
    ) -> Option<()> {
        let Registered { schemas, clocks } =
            self.registered.entry((origin.image, origin.domain)).or_default();
        match kind {
            Kind::DefineSchema => {
                schemas.define_schema(fields.wide()?, descriptions::schema(&mut tail)?)
            }
            Kind::DefineEnum => {
                schemas.define_enum(fields.wide()?, descriptions::enumeration(&mut tail)?)
            }
            Kind::DefineCounter => {
                schemas.define_counter(fields.wide()?, descriptions::counter(&mut tail)?)
            }
            Kind::DefineClock => {
                clocks.define(fields.wide()?, tail.wide()?, tail.wide()?.cast_signed())
            }
            _ => {
                let (ids, times) = ([tail.wide()?, tail.wide()?], [tail.wide()?, tail.wide()?]);
                clocks.sync(ids, times.map(u64::cast_signed), f64::from_bits(tail.wide()?));
            }
        }
        Some(())
    }

    fn decode(
        &mut self,
        origin: &Origin,
        payloads: &[u8],
        names: &Names,
        send: impl for<'a> FnOnce(&mut Decoder, &Call<'a>, &'a [Blob<'a>]) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        // Most events have few, which then need no allocation.
        let (mut few, mut many, mut count) = ([Blob::default(); 4], Vec::new(), 0);
        let mut rest = Cursor(payloads);
        while !rest.0.is_empty() {
            let (blob, is_copied) = descriptions::payload(&mut rest).ok_or(Fault::Short)?;
            self.not_copied += u64::from(!is_copied);
            match few.get_mut(count) {
                Some(place) => *place = blob,
                None if many.is_empty() => many.extend(few.into_iter().chain([blob])),
                None => many.push(blob),
            }
            count += 1;
        }
        let of = |domain| self.registered.get(&(origin.image, domain)).unwrap_or(&self.nothing);
        let Registered { schemas, clocks } = of(origin.domain);
        let call = Call {
            time: origin.time,
            thread: origin.thread,
            domain: names.domain(origin.domain),
            schemas,
            strings: &|handle| names.strings.get(handle.try_into().ok()?).map(|text| &**text),
            clock: &|Timestamp { clock, ticks }| {
                clocks.time(&of(0).clocks, origin.scale, clock, ticks)
            },
        };
        send(&mut self.decoder, &call, few.get(..count).unwrap_or(&many))
    }

    pub(super) fn warnings(&mut self) -> impl Iterator<Item = String> {
        let limit = MAX_PAYLOADS >> 20;
        let not_copied = (self.not_copied > 0).then(|| {
            let count = self.not_copied;
            format!(
                "payloads that had no size, or more than {limit} MiB, were not recorded: {count}"
            )
        });
        not_copied.into_iter().chain(self.decoder.warnings())
    }
}
