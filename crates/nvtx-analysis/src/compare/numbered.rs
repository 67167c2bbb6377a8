//! Names that differ only in their numbers.

/// `name` with `{n}` for each number, hexadecimal id and UUID; `None` if it has none.
pub(super) fn pattern(name: &str) -> Option<String> {
    let mut pattern = String::new();
    for (is_phrase, phrase) in runs(name, |next| next.is_ascii_alphanumeric() || next == '-') {
        if is_phrase && phrase.len() == 36 && phrase.split('-').all(is_hexadecimal) {
            pattern.push_str("{n}");
            continue;
        }
        for (_, word) in runs(phrase, |next| next.is_ascii_alphanumeric()) {
            if is_id(word) {
                pattern.push_str("{n}");
            } else {
                let parts = runs(word, |next| next.is_ascii_digit());
                pattern.extend(parts.map(|(is_number, part)| if is_number { "{n}" } else { part }));
            }
        }
    }
    (pattern != name).then_some(pattern)
}

fn is_hexadecimal(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Short words of the letters a to f, such as `add`, are more often words.
fn is_id(word: &str) -> bool {
    let has_digit = word.bytes().any(|byte| byte.is_ascii_digit());
    is_hexadecimal(word.strip_prefix("0x").unwrap_or(word)) && (has_digit || word.len() >= 8)
}

/// Cuts `text` wherever the answer of `test` changes.
fn runs(mut text: &str, test: fn(char) -> bool) -> impl Iterator<Item = (bool, &str)> {
    std::iter::from_fn(move || {
        let answer = test(text.chars().next()?);
        let (run, rest) =
            text.split_at(text.find(|next| test(next) != answer).unwrap_or(text.len()));
        text = rest;
        Some((answer, run))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_ids_are_left_out() {
        for (name, expected) in [
            ("request 17", "request {n}"),
            ("layer3.conv12", "layer{n}.conv{n}"),
            ("größe 0x7ffe12 of job-4fa9", "größe {n} of job-{n}"),
            ("get 123e4567-abcd-12d3-a456-426614174000", "get {n}"),
            ("commit deadbeef", "commit {n}"),
        ] {
            assert_eq!(pattern(name).as_deref(), Some(expected));
        }
        for name in ["", "add", "feed-face", "chunk {i}"] {
            assert_eq!(pattern(name), None);
        }
    }
}
