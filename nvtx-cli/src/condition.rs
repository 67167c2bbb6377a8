//! The value of `--where`.

use std::cmp::Ordering;
use std::sync::Arc;

use nvtx_analysis::{Condition, Test};
use regex::Regex;

type Accepts = fn(Option<Ordering>) -> bool;

/// Each comes before those that it begins with.
const COMPARISONS: [(&str, Accepts); 7] = [
    ("==", |order| order.is_some_and(Ordering::is_eq)),
    ("=", |order| order.is_some_and(Ordering::is_eq)),
    ("!=", |order| order.is_none_or(Ordering::is_ne)),
    ("<=", |order| order.is_some_and(Ordering::is_le)),
    ("<", |order| order.is_some_and(Ordering::is_lt)),
    (">=", |order| order.is_some_and(Ordering::is_ge)),
    (">", |order| order.is_some_and(Ordering::is_gt)),
];

const EXPECTED: &str =
    "expected FIELD OP VALUE, such as 'size >= 4096', with OP one of = != < <= > >= ~ !~";

pub fn regex(text: &str) -> Result<Regex, String> {
    // The message draws the regex above its last line, which is the cause.
    let cause = |message: String| message.rsplit("error: ").next().unwrap_or_default().to_owned();
    Regex::new(text).map_err(|error| cause(error.to_string()))
}

/// A value as it is written, and whether that was in quotes.
fn value(text: &str) -> Result<(&str, bool), String> {
    let text = text.trim();
    let quoted =
        ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote));
    match quoted {
        // Such as `=>` or `<>`.
        None if text.is_empty() || text.starts_with(['=', '<', '>']) => Err(EXPECTED.to_owned()),
        quoted => Ok((quoted.unwrap_or(text), quoted.is_some())),
    }
}

/// `FIELD OP VALUE`.
pub fn condition(text: &str) -> Result<Condition, String> {
    let (field, rest) = text.split_at(text.find(['=', '!', '<', '>', '~']).ok_or(EXPECTED)?);
    let field = Some(field.trim().to_owned()).filter(|field| !field.is_empty()).ok_or(EXPECTED)?;
    let test = if let Some(pattern) = rest.strip_prefix('~').or(rest.strip_prefix("!~")) {
        let (regex, is_wanted) = (regex(value(pattern)?.0)?, rest.starts_with('~'));
        Test::Text(Arc::new(move |text| regex.is_match(text) == is_wanted))
    } else {
        let mut comparisons = COMPARISONS.into_iter();
        let (rest, accepts) = comparisons
            .find_map(|(sign, accepts)| Some((rest.strip_prefix(sign)?, accepts)))
            .ok_or(EXPECTED)?;
        let (value, is_quoted) = value(rest)?;
        Test::Compare { accepts, value: value.to_owned(), is_quoted }
    };
    Ok(Condition::new(field, test))
}
