//! Each mistake is one error, on the user's token. `TRYBUILD=overwrite` updates the expected text.

use std::fs;

#[test]
fn diagnostics() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("tests/ui/fail/*.rs");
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
