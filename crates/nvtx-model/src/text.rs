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
        let nanos = self.0.as_nanos() as f64;
        let (value, unit) = match nanos {
            ..1e3 => return write!(f, "{} ns", self.0.subsec_nanos()),
            ..999.5e3 => (nanos / 1e3, "µs"),
            ..999.5e6 => (nanos / 1e6, "ms"),
            _ => (nanos / 1e9, "s"),
        };
        let decimals = usize::from(value < 9.995) + usize::from(value < 99.95);
        write!(f, "{value:.decimals$} {unit}")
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
