//! Named values on ranges, scopes, tasks and marks.

use std::borrow::Cow;
use std::fmt;
use std::num::NonZero;
use std::panic::catch_unwind;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use nvtx_capture::{Payload, Range, Value};
use nvtx_runtime::{Attributes, Domain, nvtx_mark, nvtx_range, nvtx_scope, nvtx_task};

use crate::support::{block_on, pause};
use crate::{assert_tree, fail, trace_of};

fn fields_of(range: Range<'_>) -> Vec<(&str, Value<&str>)> {
    range.fields().collect()
}

#[test]
fn every_type_keeps_its_type_and_its_place() {
    let trace = trace_of(|| {
        let (owned, shared): (String, Arc<str>) = ("owned".into(), "shared".into());
        nvtx_scope!(
            "all",
            payload = 9_u8,
            fields(
                large = u64::MAX, text = "a\0b", small = i64::MIN, byte = 7_u8, short = -7_i16,
                single = 0.1_f32, double = 0.1, flag = true, owned, shared, cow = Cow::from(""),
                some = Some(&1_usize), none = None::<u8>, last = 'é', wide = u128::MAX,
                fits = -1_i128, nonzero = NonZero::<u32>::MIN, r#type = %Path::new("/a").display(),
                http.method = ?"GET",
            )
        );
    });
    let number = |payload: Payload| Value::Number(payload);
    let range = trace.range("all");
    assert_eq!(range.payload(), Some(Payload::U32(9)));
    assert_eq!(
        fields_of(range),
        [
            ("large", number(u64::MAX.into())),
            ("text", Value::Text("a␀b")),
            ("small", number(i64::MIN.into())),
            ("byte", number(7_u32.into())),
            ("short", number((-7).into())),
            ("single", number(0.1_f32.into())),
            ("double", number(0.1.into())),
            ("flag", Value::Bool(true)),
            ("owned", Value::Text("owned")),
            ("shared", Value::Text("shared")),
            ("cow", Value::Text("")),
            ("some", number(1_u64.into())),
            ("last", Value::Text("é")),
            ("wide", Value::Text("340282366920938463463374607431768211455")),
            ("fits", number((-1_i64).into())),
            ("nonzero", number(1_u32.into())),
            ("type", Value::Text("/a")),
            ("http.method", Value::Text("\"GET\"")),
        ]
    );
}

#[test]
fn every_form_takes_fields_and_moves_nothing() {
    #[nvtx_range(name = "sync", color = auto, fields(text, size = text.len()))]
    fn sync(text: String) -> String {
        nvtx_scope!("scope", fields(?text));
        nvtx_mark!("mark", fields(%text));
        let job =
            nvtx_task!(name = "closure", fields(text, item, double = item * 2), |item: u8| ());
        [1, 2].into_iter().for_each(job);
        block_on(nvtx_task!(name = "future", fields(text), later(text.clone())));
        text
    }

    #[nvtx_range(name = "async", polls, fields(text))]
    async fn later(text: String) {
        nvtx_scope!("waiting", fields(first = text.chars().next()));
        pause().await;
        drop(text);
    }

    assert_tree(
        &trace_of(|| assert_eq!(sync("ab".into()), "ab")),
        r#"
        sync [annotations] call 1 text=ab size=2
          scope text="\"ab\""
            • mark text=ab
            closure text=ab item=1 double=2
            closure text=ab item=2 double=4
            future text=ab
              async text=ab
                waiting first=a"#,
    );
}

#[test]
fn one_site_may_have_other_types_at_each_call() {
    #[nvtx_range(name = "generic", fields(left, right))]
    fn generic(left: Option<u8>, right: Option<&str>) {}

    let calls = [(None, None), (Some(1), None), (None, Some("b")), (Some(2), Some("c"))];
    let trace = trace_of(|| calls.map(|(left, right)| generic(left, right)));
    assert_tree(
        &trace,
        "
        generic [annotations]
        generic [annotations] left=1
        generic [annotations] right=b
        generic [annotations] left=2 right=c",
    );
}

#[test]
fn a_site_has_its_place_and_its_template_whose_variables_are_fields() {
    const LINE: u32 = line!();
    #[nvtx_range(name = "index {path} #{round:02} {{{depth}}}")]
    fn templated(path: &str, round: u8, depth: i8) {}
    #[nvtx_range(name = "counted {path}", payload = 5)]
    fn counted(path: &str) {}
    let same_name = || {
        nvtx_scope!("twice");
        nvtx_scope!("twice");
    };

    let trace = trace_of(|| (templated("a b", 7, -2), counted("c"), same_name()));
    let places: Vec<_> = trace.ranges().map(|range| (range.file(), range.line())).collect();
    assert_eq!(places, [1, 3, 6, 7].map(|line| (Some(file!()), Some(LINE + line))));
    let range = trace.range("index a b #07 {-2}");
    assert_eq!(range.template(), Some("index {path} #{round:02} {{{depth}}}"));
    let depth = Value::Number(Payload::I64(-2));
    assert_eq!(
        fields_of(range),
        [("path", Value::Text("a b")), ("round", Value::Text("07")), ("depth", depth)]
    );
    let range = trace.range("counted c");
    assert_eq!(
        (range.template(), range.payload()),
        (Some("counted {path}"), Some(Payload::I32(5)))
    );
    assert_eq!(fields_of(range), [("path", Value::Text("c"))]);
}

#[test]
fn a_display_that_panics_or_emits_leaves_the_ranges_balanced() {
    struct Awkward(bool);

    impl fmt::Display for Awkward {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            nvtx_scope!("formatting", fields(fails = self.0));
            if self.0 {
                fail();
            }
            f.write_str("shown")
        }
    }

    #[nvtx_range(name = "work", color = auto, fields(first = "a", %value))]
    fn work(value: Awkward) {}

    let trace = trace_of(|| [true, false].map(|fails| catch_unwind(|| work(Awkward(fails)))));
    assert_tree(
        &trace,
        "
        formatting [annotations] fails=true outcome=panic
        formatting [annotations] fails=false
        work [annotations] call 1 first=a value=shown",
    );
}

#[test]
fn the_plain_api_takes_any_number_of_fields() {
    static NAMES: LazyLock<Vec<String>> =
        LazyLock::new(|| (0..70).map(|index| format!("f{index}")).collect());
    let names: Vec<_> = NAMES.iter().map(String::as_str).collect();
    let many: Vec<_> = names.iter().zip(0..).map(|(&name, index)| (name, index.into())).collect();
    let few = [("file", "a".into()), ("cached", false.into()), ("size", None::<u8>.into())];
    let trace = trace_of(|| {
        drop(Domain::GLOBAL.push(Attributes::new("many").fields(&many)));
        Domain::GLOBAL.start(Attributes::new("few").payload(1).fields(&few)).end();
    });
    let seen = trace.range("many").fields().map(|(name, value)| (name, value.as_u64().unwrap()));
    assert!(seen.eq(names.iter().copied().zip(0..)));
    assert!(trace.tree().to_string().ends_with("few payload=1 file=a cached=false\n"));
}
