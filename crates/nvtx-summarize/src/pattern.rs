//! A user's regex.

use std::fmt;

use fancy_regex::{Regex, RegexBuilder};

/// Steps back in one search. Only look-around and back-references take any.
const BACKTRACK_LIMIT: usize = 100_000_000;
/// Bytes of a compiled regex. Each repeat of Unicode's `\w` takes about 50 kB.
const SIZE_LIMIT: usize = 100 << 20;

#[derive(Debug)]
pub(super) struct Pattern(Regex);

impl Pattern {
    pub(super) fn new(source: &str) -> Result<Self, String> {
        Self::build(source, false)
    }

    pub(super) fn ignoring_case(source: &str) -> Result<Self, String> {
        Self::build(source, true)
    }

    fn build(source: &str, ignores_case: bool) -> Result<Self, String> {
        let built = RegexBuilder::new(source)
            .case_insensitive(ignores_case)
            // As in Python, `\<` and `\>` are then a template's brackets, not the ends of a word.
            .oniguruma_mode(true)
            .backtrack_limit(BACKTRACK_LIMIT)
            .delegate_size_limit(SIZE_LIMIT)
            .build();
        built.map(Self).map_err(|cause| format!("{cause}, in the regex `{source}`"))
    }

    pub(super) fn is_in(&self, text: &str) -> Result<bool, String> {
        let found = self.0.is_match(text);
        found.map_err(|_| format!("the regex `{self}` backtracks too much on `{text:.60}`"))
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::Pattern;

    /// Each regex is found in the first text and not in the second, as in Python 3.11.
    const CASES: &[(&str, &str, &str)] = &[
        (r"(?<!my)cuda(?=::)", "cuda::f", "mycuda::f"),
        (r"^(?!std::)", "cub::x", "std::x"),
        (r"(?P<word>\w+)::(?P=word)\(", "a::a(", "a::b("),
        (r"(a|b)\1", "bb", "ab"),
        (r"(<)?x(?(1)>|;)", "<x>", "x>"),
        (r"vector\<int\>", "vector<int>", "vector int"),
        (r"\.h$", "a.h", "a.h\nb"),
        (r"\.h\Z", "a.h", "a.hpp"),
        (r"(?m)^b$", "a\nb\nc", "ab"),
        (r"[^]]x", "ax", "]x"),
        (r"[\w-]x", "-x", " x"),
        (r"[a-c\]]", "]", "-"),
        (r"[\b]", "\u{8}", "b"),
        (r"{lambda}", "{lambda}", "lambda"),
        (r"a{}b{1, 2}", "a{}b{1, 2}", "ab"),
        (r"^a{,2}b{2}$", "abb", "aaabb"),
        (r"g++ x", "gg x", "g++ x"),
        (r"a*+a|b", "b", "aaa"),
        (r"^\w{1,300}b", "aéb", "a-b"),
        (r"^a+?$", "aa", "ab"),
        (r"(?>a|ab)c", "ac", "abc"),
        (r"a(?#note)b", "ab", "a b"),
        ("(?x) a [ ] b # note\n \\#", "a b#", "ab#"),
        (r"(?x: a b ) c", "ab c", "abc"),
        (r"(?i:A)B", "aB", "ab"),
        (r"(?s)a.b", "a\nb", "ab"),
        (r"\x41\u00e9\101\0\t\é\-", "AéA\0\té-", "A"),
    ];

    #[test]
    fn regexes_mean_what_they_do_in_python() {
        for (regex, found, missed) in CASES {
            let pattern = Pattern::new(regex).unwrap();
            assert_eq!(
                [found, missed].map(|text| pattern.is_in(text)),
                [Ok(true), Ok(false)],
                "{regex}"
            );
        }
    }

    #[test]
    fn a_bad_regex_is_quoted_in_its_error() {
        let bad = ["(", "a)", "[a", "*a", "a\\", "[z-a]", r"\2(a)", "(?z)", "(?#", r"\x4"];
        for regex in bad {
            let error = Pattern::new(regex).unwrap_err();
            assert!(error.ends_with(&format!("in the regex `{regex}`")), "{error}");
        }
    }
}
