use nvtx_summarize::any_scope;

use super::{event, summarize, totals, with_events};

fn candidates(symbol: &str) -> Vec<String> {
    let mut found = Vec::new();
    let note = |candidate: &str| {
        found.push(candidate.to_owned());
        Ok(false)
    };
    assert_eq!(any_scope(symbol, note), Ok(false));
    found
}

#[test]
fn a_symbol_s_candidates_leave_out_its_arguments() {
    let cases: &[(&str, &[&str])] = &[
        ("", &[]),
        ("void a::f<b::c<int (*)()>>(d::e)", &["a::f"]),
        ("a<b>::c<d", &["a::c"]),
        ("x > a::f()", &["a::f"]),
        ("a::f->g", &["a::f->g"]),
        ("void *a::b::operator new [](long)", &["*a::b::operator new []", "]"]),
        ("bool a::operator<(b)", &["a::operator"]),
        ("(lambda at a::f)", &["(lambda at a::f)"]),
        ("f [int a::f<T [2]>(T)]]", &["a::f", "a::f"]),
        ("_ZNK1a2bc1fEN1dE", &["_ZNK1a2bc1fEN1dE", "a::", "a::bc::", "a::bc::f::", "d::"]),
        ("_ZN1é9cut", &["_ZN1é9cut", "é::"]),
        ("_ZN99999999999999999999999a", &["_ZN99999999999999999999999a"]),
        ("N1a", &["N1a"]),
    ];
    for (symbol, expected) in cases {
        assert_eq!(candidates(symbol), *expected, "{symbol}");
    }
}

#[test]
fn the_scope_filter_applies_to_symbol_events_only() {
    let sandbox = with_events(&[
        event("OptFunction", "_ZN4cuda1fEv", 0, 50),
        event("OptFunction", "void app::g(cuda::x)", 10, 4),
        event("OptFunction", "", 20, 3),
        event("NVVM Optimizer", "app", 30, 2),
    ]);
    let totals = |flags: &[&str]| totals(&sandbox, &[&["-f=optimizer", "-e"], flags].concat());
    assert_eq!(totals(&[]), ["_ZN4cuda1fEv 0.000041", "app 0.000002"]);
    assert_eq!(totals(&["--exclusive-scope=same-filter"])[0], "_ZN4cuda1fEv 0.000048");
    assert_eq!(
        totals(&["--scope-filter=^(?!_Z|cuda)"]),
        ["void app::g(cuda::x) 0.000004", "app 0.000002"]
    );
    assert_eq!(totals(&["--scope-filter=CUDA"]), ["app 0.000002"]);
    assert_eq!(totals(&["--scope-filter="]).len(), 4);
}

#[test]
fn a_symbol_past_the_limits_is_refused() {
    for symbol in ["1a".repeat(100_000), "1N".repeat(100_000), "99999N".repeat(100_000)] {
        let sandbox = with_events(&[event("OptFunction", &format!("_ZN{symbol}"), 0, 1)]);
        let error = summarize(&sandbox, &["-f=all"]).fails(1);
        assert!(error.contains("a.json: ") && error.contains("limit of 16 MiB"), "{error}");
    }
}
