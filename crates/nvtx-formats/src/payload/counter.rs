//! What a sample says: a value of its counter, or of each counter of its group.

use nvtx_model::{Event, EventKind, Sink, Stopped, Value};
use nvtx_protocol::Payload;
use nvtx_protocol::ext::counter::{Batch, CounterSemantics, no_value};
use nvtx_protocol::ext::entry::{self, flag, types};

use super::call::{Call, Timestamp};
use super::place::{At, Surroundings};
use super::problem::{Problem, Undecoded};
use super::scalar;
use super::schema::{Counter, Semantics};
use super::walk::{self, Buffers, Leaf, Walk};

/// The largest group of which a sample of zeros is made up.
const MAX_ZEROS: usize = 65_536;

/// What a client gave for one sample, or for several.
#[derive(Clone, Copy, Debug)]
pub enum Sample<'a> {
    /// An integer or a float, by value.
    Number(Payload),
    /// Bytes of the counter's schema.
    Bytes(&'a [u8]),
    /// One of `ext::counter::no_value`.
    NoValue(u8),
    /// Samples that were taken earlier.
    Batch {
        /// One after another.
        samples: &'a [u8],
        /// As `ext::counter::Batch` has them.
        flags: u64,
        /// Little-endian `i64`s; none if the samples hold their own.
        timestamps: &'a [u8],
    },
}

/// Sends the samples of one call.
pub(super) struct Sampler<'a, 'c, S: ?Sized> {
    pub(super) call: &'a Call<'c>,
    pub(super) counter: &'a Counter,
    pub(super) buffers: &'a mut Buffers,
    pub(super) undecoded: &'a mut Undecoded,
    pub(super) sink: &'a mut S,
    /// What was first wrong.
    pub(super) problem: Option<Problem>,
}

impl<S: Sink + ?Sized> Sampler<'_, '_, S> {
    pub(super) fn send(&mut self, sample: Sample<'_>) -> Result<(), Stopped> {
        let (call, counter) = (self.call, self.counter);
        let size = || {
            let size = call.schemas.type_of(counter.schema_id)?.size();
            size.filter(|&size| size > 0).ok_or(Problem::NotANumber)
        };
        match sample {
            Sample::Number(number) => {
                let about = &counter.semantics;
                let (domain, value) = (call.domain, scaled(number, counter.schema_id, about));
                call.send(
                    EventKind::Sample { domain, name: &counter.name, unit: &about.unit, value },
                    self.sink,
                )
            }
            Sample::Bytes(bytes) => self.send_bytes(bytes, None),
            Sample::NoValue(no_value::ZERO) => match size() {
                Ok(size) => self.send_bytes(&vec![0; size.min(MAX_ZEROS)], None),
                Err(problem) => self.count(problem),
            },
            // The value before it holds.
            Sample::NoValue(_) => Ok(()),
            Sample::Batch { samples, flags, timestamps } => {
                let Ok(size) = size() else { return self.count(size().unwrap_err()) };
                let count = samples.len().div_ceil(size);
                samples.chunks(size).enumerate().try_for_each(|(index, bytes)| {
                    match batch_time(flags, timestamps, index, count) {
                        None if !timestamps.is_empty() => self.count(Problem::NoTime),
                        ticks => self.send_bytes(bytes, ticks),
                    }
                })
            }
        }
    }

    /// `ticks` is the sample's time, if that is given apart from its bytes.
    fn send_bytes(&mut self, bytes: &[u8], ticks: Option<i64>) -> Result<(), Stopped> {
        let (call, counter) = (self.call, self.counter);
        let around =
            Surroundings { schemas: call.schemas, blobs: &[], base: bytes, strings: &call.strings };
        let mut read = |visit: &mut dyn FnMut(Leaf<'_>)| {
            let mut budget = walk::budget(bytes.len());
            let walk = Walk::new(around, self.buffers, &mut budget, visit);
            walk.payload(counter.schema_id, At::start(bytes)).1
        };
        let mut given = ticks.map(|ticks| Timestamp { clock: 0, ticks });
        if given.is_none() {
            read(&mut |leaf| given = given.or(Timestamp::of(&leaf)));
        }
        let time = given.map_or(Ok(call.time), |Timestamp { clock, ticks }| {
            call.convert(Timestamp {
                clock: if clock == 0 { counter.semantics.clock } else { clock },
                ticks,
            })
        });
        let time = match time {
            Ok(time) => time,
            Err(problem) => return self.count(problem),
        };

        let (mut sent, mut name) = (None, String::new());
        let problem = read(&mut |leaf| {
            let Some(number) = counted_number(&leaf).filter(|_| !matches!(sent, Some(Err(_))))
            else {
                return;
            };
            let has_dot =
                !(counter.name.is_empty() || leaf.name.is_empty() || leaf.name.starts_with('['));
            name.clear();
            name.extend([&*counter.name, if has_dot { "." } else { "" }, leaf.name]);
            let about = leaf.about.semantics.unwrap_or(&counter.semantics);
            let (domain, value) = (call.domain, scaled(number, leaf.type_id, about));
            let kind = EventKind::Sample { domain, name: &*name, unit: &*about.unit, value };
            sent = Some(self.sink.event(Event::new(time, call.thread, kind)));
        });
        match (sent.transpose()?, problem) {
            (Some(()), None) => Ok(()),
            (_, problem) => self.count(problem.unwrap_or(Problem::NotANumber)),
        }
    }

    fn count(&mut self, problem: Problem) -> Result<(), Stopped> {
        self.undecoded.add(self.counter.describe(), problem);
        self.problem.get_or_insert(problem);
        Ok(())
    }
}

impl Counter {
    /// How a message refers to it.
    pub(super) fn describe(&self) -> String {
        format!("the counter `{}`", self.name)
    }
}

/// A group may also hold its time, its scope and text.
fn counted_number(leaf: &Leaf<'_>) -> Option<Payload> {
    match leaf.value {
        _ if leaf.about.flags & flag::HIDE != 0 || Timestamp::of(leaf).is_some() => None,
        _ if (types::RANGE_ID..=types::TID64).contains(&leaf.type_id) => None,
        Value::Number(number) => Some(number),
        Value::Bool(value) => Some(value.into()),
        Value::Text(_) => None,
    }
}

/// The number in its counter's unit.
fn scaled(number: Payload, type_id: u64, about: &Semantics) -> Payload {
    let (numerator, mut denominator) = match (about.scale_numerator, about.scale_denominator) {
        (numerator @ 1.., denominator @ 1..) => (numerator as f64, denominator as f64),
        _ => (1.0, 1.0),
    };
    if about.counter_flags & CounterSemantics::NORMALIZE != 0 && scalar::is_integer(type_id) {
        let bits = 8 * entry::size_of_type(type_id).unwrap_or(8) as i32;
        denominator *= 2f64.powi(bits - i32::from(entry::is_signed(type_id))) - 1.0;
    }
    if numerator == denominator {
        number
    } else {
        (number.as_f64() * numerator / denominator).into()
    }
}

/// The time of sample `index` of `count`.
fn batch_time(flags: u64, timestamps: &[u8], index: usize, count: usize) -> Option<i64> {
    let nth =
        |index: usize| timestamps.as_chunks().0.get(index).map(|&word| i64::from_le_bytes(word));
    let steps = match flags {
        _ if flags & Batch::BEGIN_AND_INTERVAL != 0 => index as i64,
        _ if flags & Batch::END_AND_INTERVAL != 0 => index as i64 + 1 - count as i64,
        _ => return nth(index),
    };
    nth(0)?.checked_add(nth(1)?.checked_mul(steps)?)
}
