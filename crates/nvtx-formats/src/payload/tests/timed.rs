//! Counters and deferred events.

use nvtx_model::{Event, EventKind, ThreadId};
use nvtx_protocol::ext::counter::{Batch, CounterSemantics, no_value};
use nvtx_protocol::ext::entry::flag::*;
use nvtx_protocol::ext::entry::types::*;
use nvtx_protocol::ext::schema::flag as role;
use nvtx_protocol::ext::time::clock;

use super::*;
use crate::payload::{Call, Counter, Sample, Semantics, Timestamp};

type Log<'a> = &'a mut dyn nvtx_model::Sink;

/// What `send` sends at time 1000 on thread 2, and then the warnings.
fn sent(schemas: &Schemas, send: impl FnOnce(&mut Decoder, &Call<'_>, Log<'_>)) -> String {
    let clock = &|time: Timestamp| (time.clock <= clock::TOOL).then_some(time.ticks as u64);
    let thread = ThreadId { pid: 1, tid: 2 };
    let call = Call { time: 1000, thread, domain: "d", schemas, strings: &strings, clock };
    let (mut decoder, mut log) = (Decoder::default(), Vec::new());
    send(&mut decoder, &call, &mut |event: Event<&str>| {
        log.push(match event.kind {
            EventKind::Field { name, value } => format!("{name}={}", value.unwrap()),
            EventKind::Sample { name, unit, value, .. } => {
                format!("{name}={value}{unit}@{}", event.time)
            }
            EventKind::Deferred { tid, kind, start, end, .. } => {
                format!("{kind:?} {start}..{end} on {tid}")
            }
            EventKind::Mark(mark) => format!("mark {}", mark.name),
            other => panic!("{other:?}"),
        });
    });
    [log, decoder.warnings()].concat().join(", ")
}

fn sampled(schemas: &Schemas, schema_id: u64, semantics: Semantics, sample: Sample<'_>) -> String {
    let mut schemas = schemas.clone();
    schemas.define_counter(1, Counter { name: "c".into(), schema_id, semantics });
    sent(&schemas, |decoder, call, log| decoder.send_samples(call, 1, sample, log).unwrap())
}

#[test]
fn a_counter_is_given_in_its_unit() {
    let (none, watts) =
        (Schemas::default(), Semantics { unit: "W".into(), ..Semantics::default() });
    let of = |about: &Semantics, sample| sampled(&none, U8, about.clone(), sample);
    assert_eq!(of(&watts, Sample::Number(5.into())), "c=5W@1000");
    assert_eq!(of(&watts, Sample::NoValue(no_value::ZERO)), "c=0W@1000");
    assert_eq!(of(&watts, Sample::NoValue(no_value::UNAVAILABLE)), "");
    let milli = Semantics { scale_numerator: 1, scale_denominator: 1000, ..watts };
    assert_eq!(of(&milli, Sample::Bytes(&[250])), "c=0.25W@1000");
    let share = Semantics { counter_flags: CounterSemantics::NORMALIZE, ..Semantics::default() };
    assert_eq!(of(&share, Sample::Bytes(&[51])), "c=0.2@1000");
}

#[test]
fn a_batch_has_its_times_beside_it_or_within() {
    let batch = |flags, timestamps: &[u8]| {
        sampled(
            &Schemas::default(),
            U8,
            Semantics::default(),
            Sample::Batch { samples: &[1, 2], flags, timestamps },
        )
    };
    let times = bytes![50i64, 7i64];
    assert_eq!(batch(0, &times), "c=1@50, c=2@7");
    assert_eq!(batch(Batch::BEGIN_AND_INTERVAL, &times), "c=1@50, c=2@57");
    assert_eq!(batch(Batch::END_AND_INTERVAL, &times), "c=1@43, c=2@50");
    assert!(batch(0, &times[..8]).starts_with(
        "c=1@50, undecoded=the counter `c`: a time is missing, mark sample, could not decode"
    ));

    let group =
        registry([schema([entry("a", U32), entry("b", F32), flagged("t", I64, TIMESTAMP, 0)])]);
    let samples = &bytes![1u32, 0.5f32, 10i64, 2u32, 1.5f32, 20i64];
    assert_eq!(
        sampled(
            &group,
            ID,
            Semantics::default(),
            Sample::Batch { samples, flags: 0, timestamps: &[] }
        ),
        "c.a=1@10, c.b=0.5@10, c.a=2@20, c.b=1.5@20"
    );
}

#[test]
fn a_batch_of_ranges_takes_its_names_from_the_flexible_data() {
    let entries = [
        flagged("", I64, TIMESTAMP | RANGE_BEGIN, 0),
        flagged("", I64, TIMESTAMP | RANGE_END, 0),
        flagged("", STRING, MESSAGE | OFFSET_FROM_BASE, 0),
        entry("", TID32),
    ];
    let schemas = registry([Schema { flags: role::PUSH_POP, ..schema(entries) }]);
    let events = bytes![10i64, 20i64, 2u64, 8u64, 30i64, 40i64, 0u64, 9u64];
    let log = sent(&schemas, |decoder, call, log| {
        decoder.send_batch(call, blob(ID, &events), blob(0, b"a\0b\0"), log).unwrap();
    });
    assert_eq!(
        log,
        "nvtx.name=b, Some(PushPop) 10..20 on 8, nvtx.name=a, Some(PushPop) 30..40 on 9"
    );
}

#[test]
fn halves_are_paired_and_those_left_over_are_counted() {
    let half = |flags, name| Schema {
        flags,
        ..schema([flagged("", I64, TIMESTAMP, 0), entry("", RANGE_ID), entry(name, U64)])
    };
    let schemas = registry([half(role::START, "in"), half(role::END, "out")]);
    let log = sent(&schemas, |decoder, call, log| {
        for (id, time, range) in [(ID, 10u64, 1u64), (ID, 20, 2), (ID + 1, 30, 1)] {
            decoder.send_deferred(call, &[blob(id, &bytes![time, range, time])], log).unwrap();
        }
    });
    assert_eq!(
        log,
        "in=10, out=30, Some(StartEnd) 10..30 on 2, could not decode all of 1 payload of the schema \
         `s`: one end of a deferred range has no other"
    );
}

#[test]
fn an_event_on_an_unknown_clock_is_a_mark_that_says_so() {
    let semantics = Semantics { clock: 80, ..Semantics::default() };
    let schemas = registry([schema([Entry { semantics, ..flagged("", I64, MARK, 0) }])]);
    let log = sent(&schemas, |decoder, call, log| {
        decoder.send_batch(call, blob(ID, &[0; 8]), Blob::default(), log).unwrap();
    });
    let why = "the schema `s`: its times are on the clock 80, which cannot be converted";
    assert_eq!(
        log,
        format!(
            "undecoded={why}, None 1000..1000 on 2, could not decode all of 1 payload of {why}"
        )
    );
}
