//! Each argument, and what it puts on the range.

use std::cell::Cell;

use nvtx_capture::{EventKind, Payload, Range, Trace};
use nvtx_runtime::{Domain, nvtx_mark, nvtx_range, nvtx_scope, nvtx_task};

use crate::support::{block_on, in_own_process};
use crate::{assert_tree, names, probe, trace_of};

fn rgb(range: Range<'_>) -> Option<u32> {
    range.color().map(|color| color.rgb())
}

fn pushes_registered(trace: &Trace) -> Vec<bool> {
    let registered = trace.events().filter_map(|event| match event.kind {
        EventKind::Push(attributes) => Some(attributes.registered),
        _ => None,
    });
    registered.collect()
}

#[test]
fn literal_and_constant_names_are_registered() {
    const CONSTANT: &str = "a {constant}";

    #[nvtx_range(name = "a {{literal}}")]
    fn literal() {
        nvtx_scope!(CONSTANT);
        nvtx_scope!(concat!("a ", "macro"));
        crate::at_the_root();
    }

    let trace = trace_of(literal);
    assert_eq!(names(&trace), ["a {literal}", "a {constant}", "a macro", "at_the_root"]);
    assert_eq!(pushes_registered(&trace), [true; 4]);
}

#[test]
fn a_generic_constant_names_each_instance() {
    trait Codec {
        const NAME: &str;

        #[nvtx_range(name = Self::NAME)]
        fn encode() {}
    }
    impl Codec for u8 {
        const NAME: &str = "byte";
    }
    impl Codec for char {
        const NAME: &str = "char";
    }

    let trace = trace_of(|| [u8::encode(), char::encode(), u8::encode()]);
    assert_eq!(names(&trace), ["byte", "char", "byte"]);
}

#[test]
fn a_name_interpolates_what_the_arguments_were_before_the_body() {
    #[nvtx_range(name = "{path:?} at {offset:#0width$x}")]
    fn read(mut path: String, offset: u32, width: usize) -> String {
        path.push('!');
        path
    }

    let trace = trace_of(|| [read("a".into(), 255, 6), read("b".into(), 1, 0)]);
    assert_eq!(names(&trace), ["\"a\" at 0x00ff", "\"b\" at 0x1"]);
    assert_eq!(pushes_registered(&trace), [false; 2]);
}

#[test]
fn a_domain_is_a_string_or_a_static() {
    static DISK: Domain = Domain::new("disk");

    #[nvtx_range(name = "by string", domain = "disk")]
    fn work() {
        nvtx_scope!("by static", domain = DISK);
        nvtx_scope!("global", domain = Domain::GLOBAL);
        nvtx_scope!("default");
    }

    let trace = trace_of(work);
    let domains: Vec<_> = trace.ranges().map(Range::domain).collect();
    assert_eq!(domains, ["disk", "disk", "", "annotations"]);
}

#[test]
fn a_payload_keeps_its_type() {
    macro_rules! payloads {
        ($($value:expr),*) => { trace_of(|| { $(nvtx_mark!("mark", payload = $value);)* }) };
    }

    let trace = payloads!(u64::MAX, -1_i64, 0.5_f64, 7_u8, -7, 0.25_f32, true, &3_usize, u128::MAX);
    let payloads: Vec<_> = trace.marks().map(|mark| mark.payload().unwrap()).collect();
    let expected = [
        Payload::U64(u64::MAX),
        Payload::I64(-1),
        Payload::F64(0.5),
        Payload::U32(7),
        Payload::I32(-7),
        Payload::F32(0.25),
        Payload::U32(1),
        Payload::U64(3),
        Payload::U64(u64::MAX),
    ];
    assert_eq!(payloads, expected);
}

#[test]
fn a_payload_is_evaluated_once_before_the_body() {
    fn next(count: &Cell<u32>) -> u32 {
        count.replace(count.get() + 1)
    }

    #[nvtx_range(name = "sync", payload = next(count))]
    fn now(count: &Cell<u32>) {
        next(count);
    }

    #[nvtx_range(name = "async", payload = next(count), polls)]
    async fn later(count: &Cell<u32>) {
        next(count);
        crate::support::pause().await;
    }

    let count = Cell::new(0);
    let trace = trace_of(|| (now(&count), block_on(later(&count))));
    assert_eq!(count.get(), 4);
    assert_tree(&trace, "sync [annotations] payload=0\nasync [annotations] payload=2");
}

#[test]
fn fixed_colours_are_opaque() {
    let trace = trace_of(|| {
        nvtx_scope!("none");
        nvtx_scope!("named", color = orange);
        nvtx_scope!("number", color = 0x00_0001);
    });
    let colors: Vec<_> = trace.ranges().map(|range| range.color().map(|c| c.argb())).collect();
    assert_eq!(colors, [None, Some(0xFFFF_A500), Some(0xFF00_0001)]);
}

#[test]
fn by_name_depends_on_the_name_alone() {
    let name = "parse";
    let trace = trace_of(|| {
        nvtx_scope!("parse", color = by_name);
        nvtx_scope!("{name}", color = by_name, domain = "other");
        nvtx_task!(name = "{name}", color = by_name, || ())();
        nvtx_scope!("parsf", color = by_name);
    });
    let colors: Vec<_> = trace.ranges().map(|range| rgb(range).unwrap()).collect();
    assert_eq!(colors[..3], [0xA69EA1; 3]);
    assert_ne!(colors[3], colors[0]);
}

#[test]
fn inherit_takes_the_innermost_call() {
    let trace = trace_of(|| {
        probe("before");
        {
            nvtx_scope!("outer", color = auto);
            {
                nvtx_scope!("inner", color = auto);
                probe("in inner");
            }
            probe("in outer");
        }
        probe("after");
    });
    let color = |name| rgb(trace.range(name));
    assert_eq!([color("before"), color("after")], [None; 2]);
    assert_eq!([color("in inner"), color("in outer")], [color("inner"), color("outer")]);
    assert_eq!(trace.range("inner").call().unwrap().parent(), trace.range("outer").call());
}

#[test]
fn calls_count_from_one_and_go_round_the_palette() {
    const PALETTE: [u32; 16] = [
        0x6AC043, 0xBF49CB, 0x5D974C, 0x6048C2, 0xB3AA47, 0x5C3A71, 0xD48839, 0x6090C2, 0xD34538,
        0x61B39B, 0xCB4583, 0x395930, 0xB885C7, 0x806633, 0xD38A82, 0x7A3231,
    ];

    #[nvtx_range(color = auto)]
    fn call() {}

    in_own_process(&[], || {
        let trace = trace_of(|| (0..20).for_each(|_| call()));
        let seen: Vec<_> = trace.ranges().map(|r| (r.call().unwrap().index(), rgb(r))).collect();
        let expected: Vec<_> = (1..=20).map(|n| (n, Some(PALETTE[n as usize % 16]))).collect();
        assert_eq!(seen, expected);
    });
}

#[test]
fn a_category_is_named_in_its_domain() {
    in_own_process(&[], || {
        let trace = trace_of(|| {
            nvtx_scope!("a", category = "disk");
            nvtx_mark!("b", category = "disk", domain = "other");
            nvtx_mark!("c", category = "net");
        });
        assert_tree(
            &trace,
            "
            a [annotations] category=disk
              • b [other] category=disk
              • c category=net",
        );
    });
}
