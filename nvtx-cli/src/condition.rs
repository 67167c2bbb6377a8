//! The value of `--where`.

use std::cmp::Ordering;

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

/// `FIELD OP VALUE`.
#[derive(Clone, Debug)]
pub struct Where {
    field: String,
    operation: Operation,
}

#[derive(Clone, Debug)]
enum Operation {
    Compare { accepts: Accepts, value: String, is_quoted: bool },
    Search { regex: Regex, is_wanted: bool },
}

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

impl Where {
    pub fn parse(text: &str) -> Result<Self, String> {
        let (field, rest) = text.split_at(text.find(['=', '!', '<', '>', '~']).ok_or(EXPECTED)?);
        let field =
            Some(field.trim().to_owned()).filter(|field| !field.is_empty()).ok_or(EXPECTED)?;
        let search = [("~", true), ("!~", false)].into_iter();
        if let Some((pattern, is_wanted)) = search
            .filter_map(|(sign, is_wanted)| Some((rest.strip_prefix(sign)?, is_wanted)))
            .next()
        {
            return Ok(Self {
                field,
                operation: Operation::Search { regex: regex(value(pattern)?.0)?, is_wanted },
            });
        }
        let mut comparisons = COMPARISONS.into_iter();
        let (rest, accepts) = comparisons
            .find_map(|(sign, accepts)| Some((rest.strip_prefix(sign)?, accepts)))
            .ok_or(EXPECTED)?;
        let (value, is_quoted) = value(rest)?;
        Ok(Self {
            field,
            operation: Operation::Compare { accepts, value: value.to_owned(), is_quoted },
        })
    }

    pub fn field(&self) -> &str {
        &self.field
    }

    pub fn condition(&self) -> Condition {
        let test = match self.operation.clone() {
            Operation::Compare { accepts, value, is_quoted } => {
                Test::Compare { accepts, value, is_quoted }
            }
            Operation::Search { regex, is_wanted } => {
                Test::Text(Box::new(move |text| regex.is_match(text) == is_wanted))
            }
        };
        Condition::new(self.field.clone(), test)
    }
}
