use std::time::Duration;

use nvtx_trace::{
    Attributes, Color, Ending, Event, EventKind, Payload, RangeKind, ThreadId, Trace, Value,
};

use crate::support::{HEADER, V1, ndjson, open, ranges, refusal, warnings};

#[test]
fn a_file_of_version_1_opens_whole() {
    let trace = open(V1);
    assert_eq!(
        ranges(&trace),
        ["app:read 100..400", ":say \"hi\"\n 130..300 async in read", "app:task 210..310 in read"]
    );
    let read = trace.ranges().next().unwrap();
    assert_eq!(read.payload(), Some(Payload::U64(u64::MAX)));
    assert_eq!((read.category(), read.color()), (Some("io"), Some(Color::from_argb(0xFFBF49CB))));
    let task = read.call().unwrap().tasks().next().unwrap();
    assert_eq!(task.wait(), Some(Duration::from_nanos(90)));
    assert_eq!(task.range().unwrap().thread().name(), Some("wörker"));
    let payloads: Vec<Payload> = trace.marks().filter_map(|mark| mark.payload()).collect();
    let expected: [Payload; 7] = [
        (-7).into(),
        0.1f32.into(),
        (-0.0).into(),
        f64::NEG_INFINITY.into(),
        f64::from_bits(0x7FF8 << 48).into(),
        f32::from_bits(0xFFC0_0001).into(),
        1.5e-300.into(),
    ];
    assert_eq!(payloads, expected);
    assert_eq!((trace.faults().lost, trace.warnings().len()), (3, 0));
    assert_eq!(ndjson(&trace), V1.replace("\"version\":1", "\"version\":2"));
}

/// What `nvtx export` wrote for the recording beside it.
#[test]
fn a_file_of_version_2_opens_whole() {
    let trace = open(include_str!("../fixtures/v2.ndjson"));
    let recording = open(include_bytes!("../fixtures/v2.nvtx"));
    assert_eq!((ndjson(&trace), trace.warnings().len()), (ndjson(&recording), 0));
    trace.assert_field("write", "mode", "direct");
    trace.assert_field("write", "retries", 2);
    trace.assert_count("kernel", 2);
    trace.assert_counter("queued", [1, 2, -3, 4, 0]);
    let endings = trace.processes().map(|process| (process.rank(), process.ending().unwrap().1));
    assert!(endings.eq([(Some(3), Ending::Exited(Some(0))), (Some(3), Ending::Killed(9))]));
}

/// An event, after its fields.
fn random_event(random: &mut fastrand::Rng) -> Vec<Event<String>> {
    const EDGES: [u64; 8] =
        [0, u64::MAX, 1 << 63, 1 << 31, 0x7FF0 << 48, 0x7F80 << 16, 0x7FF0 << 48 | 1, 0x7F80_0001];
    let mut number = || if random.bool() { random.choice(EDGES).unwrap() } else { random.u64(..) };
    let [time, id, bits, identifier] = [(); 4].map(|()| number());
    let [pid, tid, category, color] = [(); 4].map(|()| number() as u32);
    let [domain, name] = [(); 2].map(|()| {
        let mut character =
            || if random.bool() { random.char(..'\u{80}') } else { random.char(..) };
        let text: String = std::iter::repeat_with(&mut character).take(5).collect();
        if random.bool() { text } else { String::new() }
    });
    let mut attributes = Attributes::new(domain.clone(), name.clone());
    attributes.registered = random.bool();
    attributes.category = category;
    attributes.color = random.bool().then_some(Color::from_argb(color));
    attributes.payload = Payload::from_raw(random.u8(0..=6), bits);
    let identifier_type = category as i32;
    attributes.location = random.bool().then(|| (name.clone(), color));
    let mut fields = Vec::new();
    for place in 0..random.usize(..4) {
        let value = match random.u8(..9) {
            0 => None,
            7 => Some(Value::Bool(random.bool())),
            8 => Some(Value::Text(random.choice([&name, "NaN", "null", "1"]).unwrap().to_owned())),
            number => Payload::from_raw(number, bits).map(Value::Number),
        };
        fields.push(EventKind::Field { name: format!("{domain}{place}"), value });
    }
    let value = Payload::from_raw(random.u8(1..=6), bits).unwrap();
    let kind = match random.u8(..21) {
        0 => EventKind::Push(attributes),
        1 => EventKind::Pop { domain },
        2 => EventKind::Start { id, attributes },
        3 => EventKind::End { id },
        4 => EventKind::NameThread { tid: category, name },
        5 => EventKind::NameCategory { domain, category, name },
        6 => EventKind::CreateDomain { domain },
        7 => EventKind::DestroyDomain { domain },
        8 => EventKind::CreateResource { id, domain, name, identifier_type, identifier },
        9 => EventKind::DestroyResource { id },
        10 => EventKind::Lost { count: id },
        11 => EventKind::Sample { unit: domain.clone(), domain, name, value },
        12 => {
            let kinds = [None, Some(RangeKind::PushPop), Some(RangeKind::StartEnd)];
            let (start, end, kind) = (id.min(bits), id.max(bits), random.choice(kinds).unwrap());
            EventKind::Deferred { attributes, tid: color, kind, start, end }
        }
        13 => EventKind::OsThreadName { tid: category, name },
        14 => {
            let (rank, wall_clock) = (random.bool().then_some(color), random.bool().then_some(id));
            EventKind::Process { name, host: domain, rank, wall_clock }
        }
        15 => EventKind::Exit(Ending::Exited(random.bool().then_some(identifier_type))),
        16 => EventKind::Exit(Ending::Killed(identifier_type)),
        _ => EventKind::Mark(attributes),
    };
    fields
        .into_iter()
        .chain([kind])
        .map(|kind| Event::new(time, ThreadId { pid, tid }, kind))
        .collect()
}

#[test]
fn every_event_reads_back_exactly() {
    let mut random = fastrand::Rng::with_seed(1);
    let trace: Trace = (0..5_000).flat_map(|_| random_event(&mut random)).collect();
    let copy = Trace::read_ndjson(ndjson(&trace).as_bytes()).unwrap();
    assert_eq!(copy.events().len(), trace.events().len());
    trace.events().zip(copy.events()).for_each(|(event, copy)| assert_eq!(event, copy));
}

#[test]
fn a_cut_at_any_byte_keeps_the_whole_lines() {
    for length in HEADER.len()..V1.len() {
        let kept = &V1.as_bytes()[..length];
        let whole = V1.as_bytes()[HEADER.len()..=length].iter().filter(|&&byte| byte == b'\n');
        let trace = Trace::read_ndjson(kept).unwrap_or_else(|error| panic!("{length}: {error}"));
        assert_eq!(
            trace.events().len(),
            whole.count() + usize::from(trace.is_cut_off()),
            "{length}"
        );
        let between_lines = V1.as_bytes()[length - 1..=length].contains(&b'\n');
        assert_eq!(trace.warnings().len(), usize::from(!between_lines), "{length}");
        assert_eq!(trace.is_cut_off(), !between_lines, "{length}");
    }
    assert_eq!(warnings(&open(&V1[..50])), ["cut off in line 2; the lines before it were read"]);
}

#[test]
fn a_copy_of_a_cut_or_lossy_trace_says_so_too() {
    let last_line = V1.trim_end().rfind('\n').unwrap();
    let copy = open(ndjson(&open(format!("{V1}{}", &V1[last_line + 1..last_line + 9]))));
    assert_eq!((copy.is_cut_off(), copy.faults().lost), (true, 3));
    assert_eq!(warnings(&copy), ["it was written from a trace that was cut off"]);
    assert_eq!(ndjson(&open(ndjson(&copy))), ndjson(&copy));
}

#[test]
fn a_newer_version_is_refused() {
    assert_eq!(
        refusal(V1.replace("\"version\":1", "\"version\":3")),
        "line 1: ndjson version 3 is newer than version 2, the newest that this release reads; \
         update the nvtx tools"
    );
}

#[test]
fn a_damaged_line_is_named_with_its_cause() {
    let mark = r#"{"time":1,"pid":1,"tid":1,"event":"mark""#;
    for (line, cause) in [
        (mark.to_owned(), "column 40: EOF while parsing an object"),
        (r#"{"pid":1,"tid":1,"event":"pop"}"#.to_owned(), "the field `time` is missing"),
        (r#"{"time":-1}"#.to_owned(), "column 10: invalid value: integer `-1`, expected u64"),
        (format!(r#"{mark},"color":"\u001b"}}"#), r"the color `\u{1b}` is not 0xAARRGGBB"),
        (
            format!(r#"{mark},"fields":{{"n":-1}},"field_types":{{"n":"u32"}}}}"#),
            "the value of `n` is not of type `u32`",
        ),
        (format!(r#"{mark},"payload":1}}"#), "the field `payload_type` is missing"),
        (
            format!(r#"{mark},"payload":-1,"payload_type":"u32"}}"#),
            "the payload -1 is not of type `u32`",
        ),
    ] {
        assert_eq!(refusal(format!("{HEADER}\n{line}\n{mark}}}\n")), format!("line 3: {cause}"));
    }
    assert_eq!(
        refusal(&V1[HEADER.len()..]),
        r#"line 1: expected the header {"format":"nvtx","version":2}"#
    );
}

#[test]
fn events_on_the_line_of_the_header_are_not_dropped() {
    for line_end in ["\r", " ", ""] {
        assert_eq!(
            refusal(V1.replace('\n', line_end)),
            "line 1: more text follows the header; lines must end in LF or CRLF"
        );
    }
}

#[test]
fn what_a_later_release_adds_is_skipped_and_counted() {
    let added = r#"{"time":1,"pid":1,"tid":1,"event":"counter","count":1.5}
                   {"time":2,"pid":1,"tid":1,"event":"mark","name":"kept","gpu":[{}]}"#;
    let trace = open(format!("{HEADER}{added}\n{HEADER}{added}"));
    assert_eq!(trace.marks().map(|mark| mark.name()).collect::<Vec<_>>(), ["kept", "kept"]);
    assert_eq!(warnings(&trace), ["skipped 2 events of unknown kind, such as `counter`"]);
}

#[test]
fn time_that_runs_backwards_on_a_thread_is_reported() {
    let marks = |marks: &[(u64, u32)]| -> String {
        let line =
            |&(time, tid)| format!(r#"{{"time":{time},"pid":1,"tid":{tid},"event":"mark"}}"#);
        marks.iter().map(line).fold(HEADER.to_owned(), |text, line| text + &line + "\n")
    };
    assert_eq!(
        warnings(&open(marks(&[(9000, 1), (5000, 1), (6000, 1), (9500, 1)]))),
        ["line 3: time runs backwards on a thread, so 2 events got a later time; sort each \
          thread's lines by `time`"]
    );
    let interleaved = marks(&[(5000, 2), (9000, 1), (6000, 2), (8990, 1)]);
    assert!(warnings(&open(interleaved.repeat(2))).is_empty());
}

#[test]
fn saving_reports_the_file_that_failed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("missing/run.ndjson");
    let error = open(V1).save(&path).unwrap_err();
    assert_eq!(error.io_error_kind(), Some(std::io::ErrorKind::NotFound));
    assert!(error.to_string().starts_with(path.to_str().unwrap()));
}

#[test]
fn the_manual_shows_what_is_written() {
    let manual = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/formats.md");
    let manual = std::fs::read_to_string(manual).unwrap();
    let example = manual.split("```").find_map(|block| block.strip_prefix("ndjson\n")).unwrap();
    assert_eq!(ranges(&open(example)), ["app:read 100..400"]);
    assert_eq!(ndjson(&open(example)), example);
}

#[test]
fn an_appended_part_keeps_its_own_times() {
    let part = |end: u64| {
        let push = r#"{"time":10,"pid":1,"tid":1,"event":"push"}"#;
        format!("{HEADER}{push}\n{{\"time\":{end},\"pid\":1,\"tid\":1,\"event\":\"pop\"}}\n")
    };
    let text = part(40) + &part(20);
    let timeline = nvtx_trace::Timeline::open(crate::support::file(&text)).unwrap();
    for timeline in [&timeline, &open(&text), &Trace::read_ndjson(text.as_bytes()).unwrap()] {
        let ranges =
            timeline.ranges().map(|range| (range.duration().unwrap().as_nanos(), range.parent()));
        assert_eq!(ranges.collect::<Vec<_>>(), [(30, None), (10, None)]);
    }
}

#[test]
fn a_part_may_follow_one_that_was_cut_off_at_any_byte() {
    let mark = r#"{"time":1,"pid":1,"tid":1,"event":"mark","name":"{é"}"#;
    for len in 1..=mark.len() {
        let trace = open(
            [HEADER.as_bytes(), &mark.as_bytes()[..len], HEADER.as_bytes(), mark.as_bytes()]
                .concat(),
        );
        let expected = if len == mark.len() { (2, 0) } else { (1, 1) };
        assert_eq!((trace.marks().count(), trace.warnings().len()), expected, "{len}");
    }
}
