use serde_json::json;

use super::{HEADER, event, report, summarize, totals, with_events, write_trace};
use crate::support::{Sandbox, gzip};

#[test]
fn a_trace_reads_the_same_however_it_was_saved() {
    let sandbox = with_events(&[event("é", "", 0, 5)]);
    let text = sandbox.read("t/a.json");
    sandbox.write(
        "t/bom and crlf.json",
        format!("\u{FEFF}\r\n{}\r\n\r\n", text.replace(',', ",\r\n")),
    );
    sandbox.write(
        "t/é/utf-16.json",
        format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    sandbox.write("t/.hidden/packed.json.gz", gzip(&text));
    sandbox.write("t/folder.json/bare.json", json!([event("é", "", 0, 5)]).to_string());
    sandbox.write("t/no-events.json", r#"{"otherData": null}"#);
    sandbox.write("t/ignored.txt", "not JSON");
    assert_eq!(totals(&sandbox, &["-f=all"]), ["é 0.000025"]);
}

#[test]
fn a_broken_file_is_named_with_the_position() {
    let packed = gzip("[{}]");
    let cases: [(&[u8], &str); 8] = [
        (b"", "the file is empty"),
        (b"{\"traceEvents\": [\n{\"name\": ", "cut off at line 2, column 1"),
        (b"[]\n[]", "line 2, column 1: more text follows"),
        (b"{\"traceEvents\": 5}", "line 1, column 17: expected `[`"),
        (br#"[{"name": "e", "ts": "soon", "dur": 1}]"#, "`ts` must be a number"),
        (br#"[{"name": "e", "ts": 0, "dur": 1e300}]"#, "`dur` must be a number"),
        (b"[{},\n {\"name\": }]", "line 2, column 2: expected a value"),
        (&packed[..packed.len() - 4], "cut off"),
    ];
    for (content, cause) in cases {
        let sandbox = with_events(&[event("e", "", 0, 5)]);
        sandbox.write("t/b.json", content);
        sandbox.write("t/c.json", "broken too");
        let error = summarize(&sandbox, &["-f=all"]).fails(1);
        assert!(
            error.contains("b.json: ") && error.contains(cause) && error.lines().count() == 1,
            "{error}"
        );
        assert_eq!(sandbox.names(), ["t"]);
    }
}

#[test]
fn the_output_is_not_read_back() {
    let sandbox = with_events(&[event("e", "", 0, 5)]);
    sandbox.write("t/event_reports/stale.json", "broken");
    sandbox.run(&["summarize", "t", "-f=all"]).ok();
    assert!(
        sandbox
            .read("t/event_reports/top-15-all-inclusive-by-total.csv")
            .contains("1,e,e,0.000005")
    );

    let sandbox = with_events(&[event("e", "", 0, 5)]);
    sandbox.write("t/summary.json", "broken");
    summarize(&sandbox, &["-f=all", "-o=t"]).ok();
    summarize(&sandbox, &["-f=all", "-o=."]).ok();
}

#[test]
fn a_folder_without_traces_fails() {
    let sandbox = Sandbox::new();
    assert!(summarize(&sandbox, &[]).fails(1).contains("t: "));
    sandbox.write("t/notes.txt", "");
    assert!(summarize(&sandbox, &[]).fails(1).contains("t: no *.json traces found"));
}

#[test]
fn the_repo_root_is_the_git_top_level() {
    let sandbox = Sandbox::new();
    sandbox.write(".git/HEAD", "");
    write_trace(
        &sandbox,
        "t/a.json",
        &[event(HEADER, sandbox.path("include/a.h").to_str().unwrap(), 0, 5)],
    );
    assert!(
        sandbox
            .command(&["summarize", "."])
            .current_dir(sandbox.path("t"))
            .output()
            .unwrap()
            .status
            .success()
    );
    assert!(
        sandbox
            .read("t/event_reports/top-15-file-processing-inclusive-by-total.csv")
            .contains(",include/a.h,")
    );
}

#[cfg(unix)]
#[test]
fn links_are_resolved_before_a_path_is_made_relative() {
    let sandbox = Sandbox::new();
    sandbox.write("repo/include/sub/keep", "");
    for (link, target) in
        [("shortcut", "repo/include/sub"), ("repo/loop", "loop"), ("root", "repo")]
    {
        std::os::unix::fs::symlink(target, sandbox.path(link)).unwrap();
    }
    let paths = ["shortcut/../a.h", "missing/../shortcut/b.h", "repo/loop/c.h"];
    let events = paths.map(|path| event(HEADER, sandbox.path(path).to_str().unwrap(), 0, 5));
    write_trace(&sandbox, "t/a.json", &events);
    assert_eq!(
        report(&sandbox, &["--repo-root=root"], &["event_key"]),
        ["include/a.h", "include/sub/b.h", "loop/c.h"]
    );
}
