//! Values of flags that have a unit or a bound.

use std::num::NonZeroUsize;
use std::time::Duration;

/// Such as `1.5s` or `200us`. Only zero needs no unit.
pub fn duration(text: &str) -> Result<Duration, String> {
    let number = text.trim_end_matches(char::is_alphabetic);
    let nanos_in_unit = match &text[number.len()..] {
        "ns" => Some(1.0),
        "us" | "µs" | "μs" => Some(1e3),
        "ms" => Some(1e6),
        "s" => Some(1e9),
        "min" => Some(60e9),
        _ => None,
    };
    match (amount(number), nanos_in_unit) {
        (Some(amount), Some(unit)) => Ok(Duration::from_nanos((amount * unit).round() as u64)),
        (Some(0.0), None) if number == text => Ok(Duration::ZERO),
        _ => Err("expected a time such as 1.5s, in ns, us, ms, s or min".to_owned()),
    }
}

/// Such as `10%`. Without the sign, `0.1` could mean either of two things.
pub fn percent(text: &str) -> Result<f64, String> {
    let percent = match text.strip_suffix('%') {
        Some(number) => amount(number),
        None => amount(text).filter(|&number| number == 0.0),
    };
    percent.ok_or_else(|| "expected a percentage such as 10%".to_owned())
}

/// A count of rows or threads.
pub fn at_least_one(text: &str) -> Result<NonZeroUsize, String> {
    text.parse().map_err(|_| "expected a whole number of at least 1".to_owned())
}

fn amount(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|amount: &f64| amount.is_finite() && *amount >= 0.0)
}
