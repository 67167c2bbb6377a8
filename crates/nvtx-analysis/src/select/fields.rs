//! The fields that rows are chosen and grouped by.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use nvtx_model::{CudaCall, GpuWork, Payload, Process, Range, Thread, Value, reserved};

const THREAD: &str = "thread";
const RANK: &str = "rank";

/// What counts as a field without being given as one.
pub const BUILT_IN_FIELDS: [&str; 4] = [reserved::OUTCOME, reserved::PAYLOAD, RANK, THREAD];

/// Likewise for GPU work.
pub const GPU_FIELDS: [&str; 3] = ["bytes", "device", "stream"];

/// Something that has fields.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Item<'a> {
    /// A mark is one too.
    Range(Range<'a>),
    /// Work on this thread that a filter hid.
    Hidden(Thread<'a>),
    /// A counter of this process.
    Counter(Process<'a>),
    /// It has the fields of the ranges that it counts for, the innermost first.
    Gpu(GpuWork<'a>),
}

impl<'a> Item<'a> {
    fn thread(self) -> Option<Thread<'a>> {
        match self {
            Self::Range(range) => Some(range.thread()),
            Self::Hidden(thread) => Some(thread),
            Self::Counter(_) => None,
            Self::Gpu(work) => work.launch().map(CudaCall::thread),
        }
    }

    /// A field that was given wins over a built-in one.
    pub(super) fn field(self, name: &str) -> Option<Value<&'a str>> {
        if let Self::Gpu(work) = self
            && name != THREAD
        {
            return gpu_field(work, name);
        }
        let range = if let Self::Range(range) = self { Some(range) } else { None };
        range.and_then(|range| range.field(name)).or_else(|| match (name, self) {
            (reserved::PAYLOAD, _) => range?.own_payload().map(Value::Number),
            (THREAD, _) => self
                .thread()
                .map(|thread| thread.name().map_or(thread.id().tid.into(), Value::Text)),
            (RANK, Self::Counter(process)) => process.rank().map(Value::from),
            (RANK, _) => self.thread()?.process().rank().map(Value::from),
            _ => None,
        })
    }
}

/// Its own win, since PyTorch's ranges have a `device` and a `stream` of other kinds.
fn gpu_field<'a>(work: GpuWork<'a>, name: &str) -> Option<Value<&'a str>> {
    match name {
        "bytes" => work.bytes().map(Value::from),
        "device" => Some(work.stream().device().into()),
        "stream" => Some(work.stream().id().into()),
        RANK => work.stream().process().rank().map(Value::from),
        _ => work.ranges().find_map(|range| Item::Range(range).field(name)),
    }
}

/// What a field's value is put to.
#[derive(Clone)]
pub enum Test {
    /// A comparison.
    Compare {
        /// Takes the order, which is `None` between values that have none.
        accepts: fn(Option<Ordering>) -> bool,
        /// The other side, which is read as the type that the field has.
        value: String,
        /// Whether a text is compared as text even if both sides look like numbers.
        is_quoted: bool,
    },
    /// Anything on the value as it prints.
    Text(Arc<dyn Fn(&str) -> bool + Send + Sync>),
}

/// A test of one field. What lacks the field fails it, except that `outcome` is then `ok`.
#[derive(Clone, Debug)]
pub struct Condition {
    field: String,
    test: Test,
    /// What the text of a comparison is as a number.
    number: Option<Payload>,
}

impl Condition {
    /// Tests the field with this name.
    pub fn new(field: String, test: Test) -> Self {
        let number = if let Test::Compare { value, .. } = &test { number(value) } else { None };
        Self { field, test, number }
    }

    /// That name.
    pub fn field(&self) -> &str {
        &self.field
    }

    pub(super) fn passes(&self, item: Item<'_>) -> bool {
        let value = match (item.field(&self.field), &*self.field) {
            (None, reserved::OUTCOME) => Value::Text("ok"),
            (None, _) => return false,
            // A number is a thread's id, also if it has a name.
            (Some(Value::Text(name)), THREAD) if self.number.is_some() => {
                let own = item.thread().filter(|thread| thread.name() == Some(name));
                own.map_or(Value::Text(name), |thread| thread.id().tid.into())
            }
            (Some(value), _) => value,
        };
        let (wanted, accepts, is_quoted) = match &self.test {
            Test::Compare { accepts, value, is_quoted } => (value, accepts, *is_quoted),
            Test::Text(test) => {
                return value.as_str().map_or_else(|| test(&value.to_string()), &**test);
            }
        };
        let as_number =
            value.as_number().or_else(|| number(value.as_str().filter(|_| !is_quoted)?));
        accepts(match (as_number.zip(self.number), value) {
            (Some((own, wanted)), _) => Value::Number(own).compare(Value::Number(wanted)),
            (None, Value::Bool(flag)) => {
                wanted.parse::<bool>().ok().map(|wanted| flag.cmp(&wanted))
            }
            (None, _) => value.compare(Value::Text(wanted)),
        })
    }
}

impl fmt::Debug for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Test").finish_non_exhaustive()
    }
}

/// A word such as `nan` or `infinity` stays a word.
fn number(text: &str) -> Option<Payload> {
    let integer = text.parse().map(Payload::U64).or_else(|_| text.parse().map(Payload::I64));
    integer
        .ok()
        .or_else(|| text.parse().ok().filter(|number: &f64| number.is_finite()).map(Payload::F64))
}
