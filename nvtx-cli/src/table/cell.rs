//! A value, as people read it and as programs do.

use std::fmt;
use std::time::Duration;

use nvtx_analysis::{Group, PayloadSum};
use nvtx_model::{Payload, Printable, Readable, Value};

/// How a terminal colours a word.
#[derive(Clone, Copy, Debug)]
pub enum Tone {
    Plain,
    Bad,
    Good,
}

#[derive(Clone, Debug)]
pub enum Cell {
    Empty,
    Text(String, Tone),
    /// A number that is not a quantity, and so has no separators.
    Id(u64),
    Count(u128),
    /// A count that may end in a half, as a median does.
    Median(f64),
    Time(Duration),
    /// From the first time to the second.
    TimeChange([Duration; 2]),
    /// From 0 to 1.
    Share(f64),
    /// The same, drawn.
    Bar(f64),
    PercentChange(f64),
    Factor(f64),
    /// With a suffix such as `/s`.
    Amount(PayloadSum, &'static str),
    /// With one decimal, for programs too.
    Tenths(f64),
    /// A number or a `bool`, as people and JSON both write it.
    Literal(String),
}

impl Cell {
    pub(super) fn is_text(&self) -> bool {
        matches!(self, Self::Text(..) | Self::Bar(_))
    }

    /// As a JSON number or `bool`, unless it is text, empty or not finite.
    pub(super) fn as_number(&self) -> Option<String> {
        let finite = |value: f64| value.is_finite().then(|| value.to_string());
        let thousandths = |value: f64| finite((value * 1e3).round() / 1e3 + 0.0);
        match *self {
            Self::Empty | Self::Text(..) => None,
            Self::Id(id) => Some(id.to_string()),
            Self::Count(count) => Some(count.to_string()),
            Self::Time(time) => Some(time.as_nanos().to_string()),
            Self::TimeChange([from, to]) => {
                Some((to.as_nanos() as i128 - from.as_nanos() as i128).to_string())
            }
            Self::Share(share) | Self::Bar(share) => thousandths(share * 100.0),
            Self::PercentChange(value) | Self::Factor(value) => thousandths(value),
            Self::Amount(PayloadSum::Integer(sum), _) => Some(sum.to_string()),
            Self::Median(value) | Self::Amount(PayloadSum::Float(value), _) => finite(value),
            Self::Tenths(value) => Some(tenths(value)),
            Self::Literal(ref text) => Some(text.clone()),
        }
    }
}

/// For people, and safe to print on a terminal.
impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Empty => f.write_str("-"),
            Self::Text(ref text, _) => Printable(text).fmt(f),
            Self::Id(id) => id.fmt(f),
            Self::Count(count) => f.write_str(&grouped(count.to_string())),
            Self::Median(count) => f.write_str(&grouped(count.to_string())),
            Self::Time(time) => Readable(time).fmt(f),
            Self::TimeChange([from, to]) if from == to => f.write_str("0"),
            Self::TimeChange([from, to]) => {
                write!(f, "{}{}", if to > from { '+' } else { '-' }, Readable(from.abs_diff(to)))
            }
            Self::Share(share) => write!(f, "{:.1}%", share * 100.0),
            Self::Bar(share) => f.write_str(&bar(share)),
            Self::PercentChange(percent) if percent.is_finite() => write!(f, "{percent:+.1}%"),
            Self::PercentChange(_) => f.write_str("+∞%"),
            Self::Factor(factor) => write!(f, "{factor:.1}×"),
            Self::Amount(PayloadSum::Integer(sum), suffix) => {
                f.write_str(&prefixed(sum as f64, suffix))
            }
            Self::Amount(PayloadSum::Float(sum), suffix) => f.write_str(&prefixed(sum, suffix)),
            Self::Tenths(value) => f.write_str(&grouped(tenths(value))),
            Self::Literal(ref text) => f.write_str(text),
        }
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(text, Tone::Plain)
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<&Group> for Cell {
    fn from(group: &Group) -> Self {
        match group.value() {
            Some(Value::Bool(_)) => Self::Literal(group.to_string()),
            Some(Value::Number(number)) => number.into(),
            _ => group.to_string().into(),
        }
    }
}

impl From<Payload> for Cell {
    fn from(number: Payload) -> Self {
        if number.as_f64().is_finite() {
            Self::Literal(number.to_string())
        } else {
            number.to_string().into()
        }
    }
}

impl From<u64> for Cell {
    fn from(count: u64) -> Self {
        Self::Count(count.into())
    }
}

impl From<Duration> for Cell {
    fn from(time: Duration) -> Self {
        Self::Time(time)
    }
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

/// Rounds as SQLite does, and so Nsight Systems: an exact half goes up, not to the even digit.
fn tenths(value: f64) -> String {
    let is_half = [0.25, 0.75].contains(&value.fract());
    format!("{:.1}", if is_half { value.next_up() } else { value })
}

/// A number that is not negative, with commas between its thousands.
fn grouped(mut number: String) -> String {
    let whole = number.find('.').unwrap_or(number.len());
    (1..whole).rev().skip(2).step_by(3).for_each(|at| number.insert(at, ','));
    number
}

/// Three significant digits and a decimal prefix, such as `4.19 M`.
fn prefixed(value: f64, suffix: &str) -> String {
    let mut scaled = value;
    for prefix in ["", " k", " M", " G", " T", " P", " E"] {
        if prefix.is_empty() && value.fract() == 0.0 && value.abs() < 1e3 {
            return format!("{value}{suffix}");
        }
        if (0.1..999.5).contains(&scaled.abs()) {
            let decimals =
                [0.9995, 9.995, 99.95].iter().filter(|&&limit| scaled.abs() < limit).count();
            return format!("{scaled:.decimals$}{prefix}{suffix}");
        }
        scaled /= 1e3;
    }
    format!("{value:.2e}{suffix}")
}

/// Up to ten columns, in eighths.
fn bar(share: f64) -> String {
    let eighths = (share.clamp(0.0, 1.0) * 80.0).round() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thousands_are_grouped() {
        let shown =
            ["0", "999", "1000", "1234567.5", "100000"].map(|number| grouped(number.into()));
        assert_eq!(shown, ["0", "999", "1,000", "1,234,567.5", "100,000"]);
    }

    #[test]
    fn amounts_keep_three_digits() {
        let shown =
            [0.0, 42.0, 0.25, 999.7, 4194304.0, -1500.0, 1e-9, 1e30].map(|sum| prefixed(sum, ""));
        assert_eq!(
            shown,
            ["0", "42", "0.250", "1.00 k", "4.19 M", "-1.50 k", "1.00e-9", "1.00e30"]
        );
    }
}
