//! What a row is called.

use std::borrow::Cow;

/// Which ranges share a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Naming {
    /// Those of one site, whatever values their names hold.
    Site,
    /// Those with the same text.
    Exact,
    /// The same, with a domain that has no name taken for the default one, as Nsight Systems does.
    Nsight,
}

impl Naming {
    pub(super) fn domain(self, domain: &str) -> &str {
        if self == Self::Nsight && domain == nvtx_model::UNNAMED_DOMAIN { "" } else { domain }
    }

    /// The name of the row of a range with this text and template.
    pub fn name<'a>(self, text: &'a str, template: Option<&'a str>) -> Cow<'a, str> {
        match (self, template) {
            (Self::Site, Some(template)) => template.into(),
            (Self::Site, None) => without_counters(text),
            (Self::Exact | Self::Nsight, _) => text.into(),
        }
    }
}

/// Other programs send no template, so only a number that is marked as a counter is taken for one:
/// `step#7`, or `add, op_id = 7` and all that follows it. A bare one may tell sites apart, as in `layer 3`.
fn without_counters(text: &str) -> Cow<'_, str> {
    let is_counter = |part: &str| {
        let Some((key, value)) = part.split_once('=') else { return false };
        let word = key.trim_end().rsplit([' ', '_']).next();
        let value = value.trim_start();
        matches!(word, Some("id" | "seq"))
            && value.strip_prefix('-').unwrap_or(value).parse::<u128>().is_ok()
    };
    let mut parts = text.split(", ");
    let first = parts.next().map_or(0, str::len);
    let text = &text[..parts
        .take_while(|part| !is_counter(part))
        .fold(first, |end, part| end + 2 + part.len())];
    let stem = text.trim_end_matches(|character: char| character.is_ascii_digit());
    if stem.len() < text.len()
        && stem.strip_suffix('#').is_some_and(|word| word.ends_with(char::is_alphanumeric))
    {
        format!("{stem}{{n}}").into()
    } else {
        text.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_marked_counters_are_left_out() {
        for (text, site) in [
            ("aten::add, op_id = 123", "aten::add"),
            ("aten::add, seq = 4, op_id = 5, sizes = [[2, 3], []]", "aten::add"),
            ("AddBackward0, stashed seq = 9", "AddBackward0"),
            ("conv, layer = 3, request_id=17", "conv, layer = 3"),
            ("ProfilerStep#7", "ProfilerStep#{n}"),
        ] {
            assert_eq!(without_counters(text), site);
        }
        for text in [
            "",
            "layer 3",
            "Optimizer.step#SGD.step",
            "f<1, 2>",
            "a, grid = 4",
            "a, id = x",
            "C#",
            "GPU #1",
        ] {
            assert_eq!(without_counters(text), text);
        }
    }
}
