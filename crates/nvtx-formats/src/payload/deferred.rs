//! Makes ranges and marks of deferred events, which may bring one end of a range at a time.

use foldhash::HashMap;
use nvtx_model::{Attributes, EventKind, RangeKind, Sink, Stopped};
use nvtx_protocol::ext::schema::flag;

use super::call::Call;
use super::event::{Decoded, Whereabouts};
use super::problem::{Problem, Undecoded};

/// Which earlier half an end belongs to, within its process.
#[derive(Debug, PartialEq, Eq, Hash)]
enum Key {
    Stack { domain: String, tid: u32 },
    Id(Option<u64>),
}

#[derive(Debug)]
struct Half {
    start: u64,
    tid: u32,
    decoded: Decoded,
    schema: String,
}

/// The deferred ranges that have begun and not ended.
#[derive(Debug, Default)]
pub(super) struct Halves(HashMap<(u32, Key), Vec<Half>>);

/// A range or mark that is whole.
struct Whole {
    kind: Option<RangeKind>,
    start: u64,
    end: u64,
    tid: u32,
    /// The fields of its beginning, if that came by itself.
    earlier: Option<Decoded>,
}

impl Halves {
    /// Sends the event if it is whole. One that cannot be placed is a mark at the time of the call.
    pub(super) fn send<S: Sink + ?Sized>(
        &mut self,
        call: &Call<'_>,
        schema_id: u64,
        decoded: &mut Decoded,
        undecoded: &mut Undecoded,
        sink: &mut S,
    ) -> Result<(), Stopped> {
        let whole = match self.complete(call, schema_id, decoded) {
            Ok(None) => return Ok(()),
            Ok(Some(whole)) => whole,
            Err(problem) => {
                if !decoded.has_problem {
                    let schema = call.schemas.describe(schema_id);
                    decoded.add_problem(&schema, problem);
                    undecoded.add(schema, problem);
                }
                let (time, tid) = (call.time, call.thread.tid);
                Whole { kind: None, start: time, end: time, tid, earlier: None }
            }
        };
        let Whole { kind, start, end, tid, earlier } = whole;
        earlier.iter().chain([&*decoded]).try_for_each(|part| part.send(call, sink))?;
        let attributes = Attributes::new(call.domain, "");
        call.send(EventKind::Deferred { attributes, tid, kind, start, end: end.max(start) }, sink)
    }

    pub(super) fn count_unpaired(&self, undecoded: &mut Undecoded) {
        let halves = self.0.values().flatten();
        halves.for_each(|half| undecoded.add(half.schema.clone(), Problem::Unpaired));
    }

    fn complete(
        &mut self,
        call: &Call<'_>,
        schema_id: u64,
        decoded: &Decoded,
    ) -> Result<Option<Whole>, Problem> {
        let Whereabouts { role, begin, end, instant, tid, range_id } =
            decoded.deferred.unwrap_or_default();
        let tid = tid.unwrap_or(call.thread.tid);
        let is_pushed = matches!(role, flag::PUSH_POP | flag::PUSH | flag::POP);
        let kind = Some(if is_pushed { RangeKind::PushPop } else { RangeKind::StartEnd });
        let time = |given: Option<_>| call.convert(given.or(instant).ok_or(Problem::NoTime)?);
        let key = || match is_pushed {
            true => (call.thread.pid, Key::Stack { domain: call.domain.to_owned(), tid }),
            false => (call.thread.pid, Key::Id(range_id)),
        };
        Ok(Some(match role {
            flag::PUSH | flag::START => {
                let schema = call.schemas.describe(schema_id);
                let half = Half { start: time(begin)?, tid, decoded: decoded.clone(), schema };
                self.0.entry(key()).or_default().push(half);
                return Ok(None);
            }
            flag::POP | flag::END => {
                let (end, key) = (time(end)?, key());
                let half = self.0.get_mut(&key).and_then(Vec::pop).ok_or(Problem::Unpaired)?;
                if self.0[&key].is_empty() {
                    self.0.remove(&key);
                }
                Whole { kind, start: half.start, end, tid: half.tid, earlier: Some(half.decoded) }
            }
            _ if matches!(role, flag::PUSH_POP | flag::START_END) || end.is_some() => {
                let end = call.convert(end.ok_or(Problem::NoTime)?)?;
                Whole { kind, start: time(begin)?, end, tid, earlier: None }
            }
            _ => {
                let time = time(begin)?;
                Whole { kind: None, start: time, end: time, tid, earlier: None }
            }
        }))
    }
}
