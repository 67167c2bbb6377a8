//! Rustdoc shows an annotated function as it shows its twin without the attribute.
#![cfg(not(any(feature = "off", feature = "nvtx")))]

use std::path::Path;
use std::process::Command;

/// The text of a type's methods, without markup.
fn methods(page: &Path) -> String {
    let html = std::fs::read_to_string(page).unwrap();
    let start = html.find("<section id=\"method.").unwrap();
    let end = html.find("<h2 id=\"synthetic-implementations\"").unwrap();
    html[start..end].split('<').filter_map(|part| Some(part.split_once('>')?.1)).collect()
}

#[test]
fn signatures_and_comments_are_as_written() {
    assert!(
        Command::new(env!("CARGO")).args(["doc", "--lib", "--no-deps"]).status().unwrap().success()
    );
    let pages = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("doc/nvtx_features");
    let plain = methods(&pages.join("struct.Plain.html"));
    assert!(plain.contains("pub async unsafe fn patterns("), "{plain}");
    assert_eq!(methods(&pages.join("struct.Annotated.html")), plain);
}
