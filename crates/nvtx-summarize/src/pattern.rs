//! A regex as Python's `re.search` runs it.

use std::fmt;

use fancy_regex::{Regex, RegexBuilder};

use super::dialect::{self, Dollar};

/// Steps back in one search. Only look-around and back-references take any.
const BACKTRACK_LIMIT: usize = 100_000_000;
/// Bytes of a compiled regex. Each repeat of Unicode's `\w` takes about 50 kB.
const SIZE_LIMIT: usize = 100 << 20;

#[derive(Debug)]
pub(super) struct Pattern {
    source: String,
    regex: Regex,
    /// Python's `$` also matches before a last newline. That takes look-ahead, which is slow, so it
    /// is used only for the rare text that ends in one.
    for_last_newline: Option<Regex>,
}

impl Pattern {
    pub(super) fn new(source: &str) -> Result<Self, String> {
        Self::with_flags(source, "")
    }

    pub(super) fn ignoring_case(source: &str) -> Result<Self, String> {
        Self::with_flags(source, "(?i)")
    }

    fn with_flags(source: &str, flags: &str) -> Result<Self, String> {
        let refuse = |cause: &dyn fmt::Display| format!("{cause}, in the regex `{source}`");
        let translate = |dollar| dialect::translate(source, dollar).map_err(|cause| refuse(&cause));
        let compile = |regex: &str| {
            let built = RegexBuilder::new(&format!("{flags}{regex}"))
                .backtrack_limit(BACKTRACK_LIMIT)
                .delegate_size_limit(SIZE_LIMIT)
                .build();
            built.map_err(|error| match error {
                // The position is one in the translation.
                fancy_regex::Error::ParseError(_, cause) => refuse(&cause),
                other => refuse(&other),
            })
        };
        let (usual, rare) = (translate(Dollar::AtEnd)?, translate(Dollar::OrBeforeLastNewline)?);
        Ok(Self {
            source: source.to_owned(),
            regex: compile(&usual)?,
            for_last_newline: (rare != usual).then(|| compile(&rare)).transpose()?,
        })
    }

    pub(super) fn is_in(&self, text: &str) -> Result<bool, String> {
        let rare = self.for_last_newline.as_ref().filter(|_| text.ends_with('\n'));
        let found = rare.unwrap_or(&self.regex).is_match(text);
        found.map_err(|_| format!("the regex `{self}` backtracks too much on `{text:.60}`"))
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.source)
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
        (r"\.h$", "a.h\n", "a.h\nb"),
        (r"\.h\Z", "a.h", "a.h\n"),
        (r"(?m)^b$", "a\nb\nc", "ab"),
        (r"[[]a[]]", "[a]", "a"),
        (r"[^]]x", "ax", "]x"),
        (r"[a&&b~~]", "&", "c"),
        (r"[+--]", ",", "a"),
        (r"[\w-]x", "-x", " x"),
        (r"[a-c\]]", "]", "-"),
        (r"[\b]", "\u{8}", "b"),
        (r"{lambda}", "{lambda}", "lambda"),
        (r"a{}b{1, 2}", "a{}b{1, 2}", "ab"),
        (r"^a{,2}b{2}c{,}$", "abb", "aaabb"),
        (r"g++ x", "gg x", "g++ x"),
        (r"a*+a|b", "b", "aaa"),
        (r"^\w{1,300}b", "aéb", "a-b"),
        (r"^a+?$", "aa", "ab"),
        (r"(?>a|ab)c", "ac", "abc"),
        (r"a(?#note)b", "ab", "a b"),
        ("(?x) a [ ] b # note\n \\#", "a b#", "ab#"),
        (r"(?x: a b ) c", "ab c", "abc"),
        (r"(?a)^\w+\b", "aé", "éa"),
        (r"(?i:A)B", "aB", "ab"),
        (r"(?s)a.b", "a\nb", "ab"),
        (r"\x41\u00e9\101\0\t\é\-", "AéA\0\té-", "A"),
        (r"(?=a)*b()*", "b", "a"),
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
    fn what_python_refuses_is_refused() {
        let bad = [
            "(", "a)", "[a", "*a", "a**", "a|?", "^*", r"\p{L}", r"\h", "a\\", "[z-a]", r"[\w-a]",
            "a{2,1}", r"\2(a)", "(?z)", "a(?i)b", "(?#", r"\x4", "(?P<1>a)", "(?<n>a)",
        ];
        for regex in bad {
            let error = Pattern::new(regex).unwrap_err();
            assert!(error.ends_with(&format!("in the regex `{regex}`")), "{error}");
        }
    }
}
