//! Microseconds in decimal, to nanoseconds. A float would lose digits of a time since 1970.

use nvtx_model::Time;

use crate::chrome::parse::Json;

/// The value of an entry's member `key`.
pub(super) fn time(json: Json<'_>, key: &str) -> Result<Time, String> {
    nanoseconds(json.text().trim_ascii()).ok_or_else(|| match json.spelling() {
        "" => format!("`{key}` is missing"),
        other => format!("`{key}` is {other}, which is no time in microseconds"),
    })
}

/// Rounds to the nearest nanosecond; `None` if `text` is no number, or too large.
pub(super) fn nanoseconds(text: &str) -> Option<Time> {
    let (negative, text) = text.strip_prefix('-').map_or((false, text), |rest| (true, rest));
    let (mantissa, exponent) = match text.bytes().position(|byte| matches!(byte, b'e' | b'E')) {
        Some(at) => (&text[..at], text[at + 1..].parse::<i16>().ok()?),
        None => (text, 0),
    };
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mut digits = whole.bytes().chain(fraction.bytes());
    if whole.len() + fraction.len() == 0 || !digits.clone().all(|digit| digit.is_ascii_digit()) {
        return None;
    }
    // How many digits come before the point, once the unit is nanoseconds.
    let Ok(places) = usize::try_from(whole.len() as i64 + i64::from(exponent) + 3) else {
        return Some(0);
    };
    let mut next = || Time::from(digits.next().map_or(0, |digit| digit - b'0'));
    let value =
        (0..places).try_fold(0, |value: Time, _| value.checked_mul(10)?.checked_add(next()))?;
    let value = value.checked_add(Time::from(next() >= 5))?;
    Some(if negative { -value } else { value })
}

#[cfg(test)]
mod tests {
    use super::nanoseconds;

    #[test]
    fn every_spelling_is_exact() {
        for (text, expected) in [
            ("0", 0),
            ("12", 12_000),
            ("0.001", 1),
            (".5", 500),
            ("-1.25", -1_250),
            ("2.9999999999999996", 3_000),
            ("1.5e3", 1_500_000),
            ("1E+2", 100_000),
            ("5e-4", 1),
            ("5e-9", 0),
            ("1766643830123456.789", 1_766_643_830_123_456_789),
        ] {
            assert_eq!(nanoseconds(text), Some(expected), "{text}");
        }
    }

    #[test]
    fn what_is_no_time_is_refused() {
        for text in ["", "-", ".", "1,5", "1e", "NaN", "1e16", "1e99999"] {
            assert_eq!(nanoseconds(text), None, "{text}");
        }
    }
}
