//! How names and times are shown to people.

use std::fmt::{self, Write};
use std::time::Duration;

/// A user's text, with the characters that would act on a terminal written as escapes.
#[derive(Clone, Copy, Debug)]
pub struct Printable<'a>(pub &'a str);

impl fmt::Display for Printable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.0.contains(acts_on_terminal) {
            return f.write_str(self.0);
        }
        for character in self.0.chars() {
            if acts_on_terminal(character) {
                write!(f, "{}", character.escape_default())?;
            } else {
                f.write_char(character)?;
            }
        }
        Ok(())
    }
}

/// Whether it is a control character, or one that reorders the text around it.
pub fn acts_on_terminal(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// `1 event`, `2 events`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A duration with three significant digits and a unit, such as `12.3 ms`.
#[derive(Clone, Copy, Debug)]
pub struct Readable(pub Duration);

impl fmt::Display for Readable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nanos = self.0.as_nanos();
        let (one, unit): (u64, _) = match nanos {
            ..1_000 => return write!(f, "{} ns", self.0.subsec_nanos()),
            1_000..999_500 => (1_000, "µs"),
            999_500..999_500_000 => (1_000_000, "ms"),
            999_500_000..99_950_000_000 => (1_000_000_000, "s"),
            _ => return write!(f, "{} s", (nanos + 500_000_000) / 1_000_000_000),
        };
        let rounded = |parts: u64| (nanos as u64 * parts + one / 2) / one;
        match (rounded(100), rounded(10)) {
            (hundredths @ ..1_000, _) => {
                write!(f, "{}.{:02} {unit}", hundredths / 100, hundredths % 100)
            }
            (_, tenths @ ..1_000) => write!(f, "{}.{} {unit}", tenths / 10, tenths % 10),
            _ => write!(f, "{} {unit}", rounded(1)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_codes_are_shown_not_sent() {
        let shown = Printable("é\x1b[2J\n\u{9b}\u{202E}").to_string();
        assert_eq!(shown, r"é\u{1b}[2J\n\u{9b}\u{202e}");
    }

    #[test]
    fn durations_keep_three_digits_across_units() {
        let shown = [999, 1_000, 9_996, 999_499, 999_500, 1_234_000_000_000]
            .map(|nanos| Readable(Duration::from_nanos(nanos)).to_string());
        assert_eq!(shown, ["999 ns", "1.00 µs", "10.0 µs", "999 µs", "1.00 ms", "1234 s"]);
    }
}
