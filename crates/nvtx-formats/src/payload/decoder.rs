//! Decodes events, batches and samples, and counts what it cannot.

use nvtx_model::{Attributes, EventKind, Sink, Stopped, Value};
use nvtx_protocol::ext::payload::Data;
use nvtx_protocol::ext::schema::flag;

use super::call::Call;
use super::counter::{Sample, Sampler};
use super::deferred::Halves;
use super::event::Decoded;
use super::place::{At, Surroundings};
use super::problem::{Problem, Undecoded};
use super::registry::Schemas;
use super::schema::{Blob, Strings};
use super::walk::{self, Buffers, Leaf, Walk};

/// The payloads of one event that are read. Each pointer searches them all.
const MAX_BLOBS: usize = 256;

/// Decodes payloads. Of a faulty one it keeps what it can read, and adds a field `undecoded`.
#[derive(Debug, Default)]
pub struct Decoder {
    decoded: Decoded,
    buffers: Buffers,
    halves: Halves,
    undecoded: Undecoded,
}

impl Decoder {
    /// The fields of a mark, or of either end of a range. Its name, colour and the like are among
    /// them, under the model's reserved names.
    pub fn fields<'d>(
        &'d mut self,
        schemas: &Schemas,
        blobs: &[Blob<'_>],
        strings: Strings<'_>,
    ) -> impl Iterator<Item = (&'d str, Value<&'d str>)> + use<'d> {
        self.decode(schemas, blobs, strings, false);
        self.decoded.fields()
    }

    /// Sends those fields. The event that they belong to must follow.
    pub fn send_fields<S: Sink + ?Sized>(
        &mut self,
        call: &Call<'_>,
        blobs: &[Blob<'_>],
        sink: &mut S,
    ) -> Result<(), Stopped> {
        self.decode(call.schemas, blobs, call.strings, false);
        self.decoded.send(call, sink)
    }

    /// Sends a deferred event, whose payloads say when and where it was.
    pub fn send_deferred<S: Sink + ?Sized>(
        &mut self,
        call: &Call<'_>,
        blobs: &[Blob<'_>],
        sink: &mut S,
    ) -> Result<(), Stopped> {
        self.decode(call.schemas, blobs, call.strings, true);
        let id = blobs.first().map_or(0, |blob| blob.schema_id);
        self.halves.send(call, id, &mut self.decoded, &mut self.undecoded, sink)
    }

    /// Sends a batch of deferred events, whose pointers and offsets lead into `flex`.
    pub fn send_batch<S: Sink + ?Sized>(
        &mut self,
        call: &Call<'_>,
        events: Blob<'_>,
        flex: Blob<'_>,
        sink: &mut S,
    ) -> Result<(), Stopped> {
        let (id, blobs) = (events.schema_id, &[flex, events]);
        let around =
            Surroundings { schemas: call.schemas, blobs, base: flex.bytes, strings: &call.strings };
        let mut budget = walk::budget(events.bytes.len() + flex.bytes.len());
        let mut at = At::start(events.bytes);
        while !at.rest().is_empty() {
            // Every event may name the same strings.
            let mut share = walk::MAX_BUDGET.min(budget + 4096);
            budget = budget + 4096 - share;
            self.decoded.reset(true);
            let size = self.payload(around, id, at, "", &mut share);
            budget += share;
            self.halves.send(call, id, &mut self.decoded, &mut self.undecoded, sink)?;
            let Some(size @ 1..) = size else { break };
            at = at.plus(size);
        }
        Ok(())
    }

    /// Sends what was given to the counter with this id, and a mark if any of it cannot be decoded.
    pub fn send_samples<S: Sink + ?Sized>(
        &mut self,
        call: &Call<'_>,
        counter_id: u64,
        sample: Sample<'_>,
        sink: &mut S,
    ) -> Result<(), Stopped> {
        let Self { buffers, undecoded, decoded, .. } = self;
        let (counter, problem) = match call.schemas.counter(counter_id) {
            Some(counter) => {
                let mut sampler =
                    Sampler { call, counter, buffers, undecoded, sink, problem: None };
                sampler.send(sample)?;
                let Some(problem) = sampler.problem else { return Ok(()) };
                (counter.describe(), problem)
            }
            None => {
                let counter = format!("the counter {counter_id:#x}");
                undecoded.add(counter.clone(), Problem::Unregistered);
                (counter, Problem::Unregistered)
            }
        };
        decoded.reset(false);
        decoded.add_problem(&counter, problem);
        decoded.send(call, sink)?;
        call.send(EventKind::Mark(Attributes::new(call.domain, "sample")), sink)
    }

    /// Also counts what `other` could not decode.
    pub fn append(&mut self, other: Self) {
        self.undecoded.append(other.undecoded);
    }

    /// A sentence for each schema or counter of which something could not be decoded.
    pub fn warnings(&self) -> Vec<String> {
        let mut undecoded = self.undecoded.clone();
        self.halves.count_unpaired(&mut undecoded);
        undecoded.warnings()
    }

    fn decode(
        &mut self,
        schemas: &Schemas,
        blobs: &[Blob<'_>],
        strings: Strings<'_>,
        is_deferred: bool,
    ) {
        self.decoded.reset(is_deferred);
        let (blobs, excess) = blobs.split_at(blobs.len().min(MAX_BLOBS));
        excess.iter().for_each(|blob| self.count(schemas, blob.schema_id, Problem::TooLarge));
        let size = blobs.iter().map(|blob| blob.bytes.len()).sum();
        let mut budget = walk::budget(size).min(walk::MAX_BUDGET);
        let is_shown =
            |blob: &Blob<'_>| !blob.bytes.is_empty() && blob.schema_id != Data::REFERENCED;
        for (index, blob) in blobs.iter().enumerate().filter(|(_, blob)| is_shown(blob)) {
            // Otherwise its fields would replace those of an earlier payload that is named alike.
            let (id, earlier) =
                (blob.schema_id, blobs[..index].iter().filter(|blob| is_shown(blob)));
            let is_alike =
                |other: &&Blob<'_>| other.schema_id == id || other.schema_id.max(id) <= Data::RAW;
            let suffix = match earlier.filter(is_alike).count() {
                0 => String::new(),
                repeats => format!("#{}", repeats + 1),
            };
            let around = Surroundings { schemas, blobs, base: blob.bytes, strings: &strings };
            self.payload(around, id, At::start(blob.bytes), &suffix, &mut budget);
        }
    }

    /// Returns its size, if that is known.
    #[inline]
    fn payload<'a>(
        &mut self,
        around: Surroundings<'a>,
        id: u64,
        at: At<'a>,
        suffix: &str,
        budget: &mut usize,
    ) -> Option<usize> {
        if let Some(layout) = around.schemas.layout(id) {
            layout.site.iter().for_each(|site| self.decoded.add_site(site));
            if let Some(deferred) = self.decoded.deferred.as_mut().filter(|given| given.role == 0) {
                deferred.role = layout.flags & flag::ROLE;
            }
        }
        let unnamed = around.schemas.name(id);
        let mut add = |leaf: Leaf<'_>| self.decoded.add(leaf, unnamed, suffix);
        let (size, problem) =
            Walk::new(around, &mut self.buffers, budget, &mut add).payload(id, at);
        problem.inspect(|&problem| self.count(around.schemas, id, problem));
        size
    }

    #[cold]
    fn count(&mut self, schemas: &Schemas, id: u64, problem: Problem) {
        let schema = schemas.describe(id);
        self.decoded.add_problem(&schema, problem);
        self.undecoded.add(schema, problem);
    }
}
