use serde_json::{Value, json};

use super::{cells, event, manifest, summarize, with_events};
use crate::support::Sandbox;

/// A valid slice with `changes` applied, of which a null removes the key.
fn slice(id: &str, changes: Value) -> Value {
    let mut slice = json!({
        "id": id, "title": "T", "filter": "all", "timing": "inclusive", "sort": "total", "top": 3, "threshold": 0.5,
    });
    let fields = slice.as_object_mut().unwrap();
    fields.extend(changes.as_object().unwrap().clone());
    fields.retain(|_, value| !value.is_null());
    slice
}

fn with_slices(slices: &Value) -> Sandbox {
    let sandbox = with_events(&[event("e", "outer", 0, 10), event("OptFunction", "app::f", 0, 4)]);
    sandbox.write("slices.json", format!("\u{FEFF}{slices:#}").replace('\n', "\r\n"));
    sandbox
}

#[test]
fn children_write_below_their_parents() {
    let children = [
        slice("own", json!({ "timing": "exclusive", "scope_filter": "", "unknown": 1 })),
        slice("none", json!({ "filter": "no such" })),
    ];
    let list = json!([slice("top", json!({ "children": children })), slice("last", json!({}))]);
    for file in [json!({ "slices": list }), list] {
        let sandbox = with_slices(&file);
        let output = summarize(&sandbox, &["--slices=slices.json", "-i", "-n15"]).ok();
        assert!(
            output.contains("top-3-regex-no-such-inclusive-by-total.csv (0 rows)\nwarning: none: ")
        );
        let slices = &manifest(&sandbox)["slices"];
        let own = &slices[0]["children"][0];
        assert!(own["output_dir"].as_str().unwrap().ends_with("out/top/own"));
        assert_eq!(
            cells(&own["reports"]["current"], &["selected_total_s"]),
            ["0.000006", "0.000004"]
        );
        assert_eq!([&slices[0]["children"][1]["id"], &slices[1]["id"]], ["none", "last"]);
    }
}

#[test]
fn an_error_names_its_place() {
    for (changes, cause) in [
        (json!({ "id": "../up" }), "`id` must be"),
        (json!({ "id": "top" }), "the id `top` is used twice"),
        (json!({ "title": "" }), "`title` must be"),
        (json!({ "sort": null }), "`sort` is missing"),
        (json!({ "timing": "own" }), "`timing` must be one of inclusive, exclusive, not \"own\""),
        (json!({ "top": 0 }), "`top` must be"),
        (json!({ "top": 2.0 }), "`top` must be"),
        (json!({ "threshold": true }), "`threshold` must be"),
        (json!({ "threshold": -1 }), "`threshold` must be"),
        (json!({ "children": {} }), "`children` must be"),
        (json!({ "filter": "(" }), "bad filter"),
        (json!({ "scope_filter": "[" }), "bad scope filter"),
    ] {
        let children = [slice("fine", json!({})), slice("bad", changes)];
        let sandbox = with_slices(&json!([slice("top", json!({ "children": children }))]));
        let error = summarize(&sandbox, &["--slices=slices.json"]).fails(2);
        assert!(
            error.starts_with(&format!("error: slices.json: slices[0].children[1]: {cause}")),
            "{error}"
        );
        assert_eq!(sandbox.names(), ["slices.json", "t"]);
    }
    let in_manifests_place = json!([slice("summary.json", json!({}))]);
    for file in [json!([]), json!({}), json!({ "slices": 1 }), json!([1]), in_manifests_place] {
        summarize(&with_slices(&file), &["--slices=slices.json"]).fails(2);
    }
}

#[test]
fn the_example_in_the_manual_runs() {
    let page = include_str!("../../../../docs/summarize.md");
    let example = page.split("```json").nth(1).unwrap().split("```").next().unwrap();
    let sandbox = with_slices(&serde_json::from_str(example).unwrap());
    summarize(&sandbox, &["--slices=slices.json"]).ok();
    assert!(sandbox.path("out/headers/per-unit").is_dir());
}
