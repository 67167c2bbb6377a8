//! `nvtx view`. What its pages do in a browser is tested by `.ci/check-page`.

use nvtx_formats::{Ceiling, Opener};

use crate::support::{Sandbox, trace_of};

fn sandbox_with(names: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    names.iter().for_each(|name| sandbox.save(name, &trace_of(&[("read", 0, 10)])));
    sandbox
}

#[test]
fn the_page_goes_beside_its_trace_and_names_no_folder() {
    let sandbox = sandbox_with(&["private/run 1.ndjson"]);
    let run = sandbox.run(&["view", "private/run 1.ndjson"]);
    assert_eq!(run.stderr, "wrote private/run 1.html\n");
    assert_eq!(run.ok(), "");
    let page = sandbox.read("private/run 1.html");
    assert!(page.contains("<title>run 1.ndjson</title>"));
    assert!(!page.contains("private"));
}

#[test]
fn the_page_is_the_one_that_the_library_writes() {
    let (sandbox, mut expected) = (sandbox_with(&["a"]), Vec::new());
    let timeline = nvtx_trace::Timeline::open(sandbox.path("a")).unwrap();
    timeline.write_html("Mine", &mut expected).unwrap();
    let page = sandbox.run(&["view", "a", "--title", "Mine", "-o", "-"]).ok();
    assert!(page.as_bytes() == expected);
}

#[test]
fn several_traces_need_a_name_for_their_page() {
    let sandbox = sandbox_with(&["a", "b"]);
    let message = sandbox.run(&["view", "a", "b"]).fails(2);
    assert_eq!(message, "error: name the page with -o, as in `-o run.html`\n");
    let page = sandbox.run(&["view", "a", "b", "-o", "-"]).ok();
    assert!(page.contains("<h1>a and 1 more</h1>"));
    // How they were lined up is no fault.
    assert!(page.contains(r#"<p id="warnings" role="note"></p>"#));
    assert!(!page.contains(r#"<p id="notes" role="note"></p>"#));
}

#[test]
fn a_trace_is_never_replaced_by_its_page() {
    let sandbox = sandbox_with(&["run.html"]);
    assert!(sandbox.run(&["view", "run.html"]).fails(2).contains("also an input"));
}

#[test]
fn a_bad_trace_leaves_no_page() {
    let sandbox = Sandbox::new();
    sandbox.write("notes.txt", "no trace");
    let message = sandbox.run(&["view", "notes.txt"]).fails(1);
    assert!(message.starts_with("error: notes.txt: ") && message.lines().count() == 1, "{message}");
    assert_eq!(sandbox.names(), ["notes.txt"]);
}

#[test]
fn the_page_of_a_trace_that_was_cut_off_says_so() {
    let sandbox = sandbox_with(&["a"]);
    let whole = sandbox.read("a");
    sandbox.write("a", &whole[..whole.len() - 5]);
    let run = sandbox.run(&["view", "a", "-o", "-"]);
    let warning = run.stderr.lines().next().unwrap().strip_prefix("warning: ").unwrap();
    assert!(run.stdout.contains(&format!(r#"role="note">{warning}</p>"#)), "{warning}");
    assert!(run.stdout.contains(">1 unclosed range</span>"));
    let by_whole_path = sandbox.run(&["view", sandbox.path("a").to_str().unwrap(), "-o", "-"]);
    assert!(by_whole_path.stdout == run.stdout, "the page names no folder");
}

#[test]
fn neither_a_name_nor_the_title_becomes_markup() {
    let sandbox = Sandbox::new();
    sandbox.save("a", &trace_of(&[("</script><marquee>", 0, 10)]));
    let page = sandbox.run(&["view", "a", "--title", "<marquee>&\x1b{script}", "-o", "-"]).ok();
    assert!(page.contains(r"<h1>&lt;marquee&gt;&amp;\u{1b}{script}</h1>"));
    assert!(!page.contains("<marquee>"));
}

#[test]
fn a_regular_trace_takes_less_than_a_byte_a_range() {
    let size = |count: u64| {
        let ranges: Vec<_> = (0..count).map(|i| ("step", i * 1_000, i * 1_000 + 700)).collect();
        let mut page = Vec::new();
        trace_of(&ranges).write_html("", &mut page).unwrap();
        page.len()
    };
    assert!(size(20_000) - size(1) < 20_000);
}

#[test]
fn reading_stops_at_the_first_range_too_many_and_names_the_remedy() {
    let sandbox = sandbox_with(&["a", "b"]);
    sandbox.write("damaged", sandbox.read("b") + "never reached\n");
    let open = |items, names: &[&str]| {
        let ceiling = Some(Ceiling { items, refusal: nvtx_view::too_large });
        let paths = Vec::from_iter(names.iter().map(|name| sandbox.path(name)));
        Opener { ceiling, ..Opener::default() }.timeline(&paths, &|_| {})
    };
    assert_eq!(open(2, &["a", "b"]).unwrap().ranges().count(), 2);
    for refused in [open(0, &["damaged"]), open(1, &["a", "damaged"])] {
        let message = refused.unwrap_err().to_string();
        assert!(message.contains("10 million") && message.contains("`--from`"), "{message}");
    }
}
