//! Each mistake is one error, on the user's token. `TRYBUILD=overwrite` updates the expected text.

use std::fs;

#[test]
fn diagnostics() {
    let cases = trybuild::TestCases::new();
    // With annotations compiled away their arguments are still checked, in the same words.
    let subjects: &[_] = if cfg!(feature = "off") {
        &[
            "argument", "category", "color", "counter", "domain", "field", "level", "name", "on",
            "payload", "polls", "sync",
        ]
    } else {
        &[""]
    };
    for subject in subjects {
        cases.compile_fail(format!("tests/ui/fail/{subject}*.rs"));
    }
    cases.pass("tests/ui/pass/*.rs");
}

#[test]
fn each_mistake_is_expected_to_give_one_error_and_no_warning() {
    let mut checked = 0;
    for entry in fs::read_dir("tests/ui/fail").unwrap() {
        let path = entry.unwrap().path();
        if path.extension().unwrap() == "stderr" {
            let text = fs::read_to_string(&path).unwrap();
            let count = |level| text.lines().filter(|line| line.starts_with(level)).count();
            assert_eq!((count("error"), count("warning")), (1, 0), "{}", path.display());
            checked += 1;
        }
    }
    assert!(checked > 0);
}
