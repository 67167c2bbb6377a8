//! The scopes that a C++ symbol is declared in, as opposed to those that its arguments mention.

use super::filter::{FUNCTION_BODY, FUNCTION_IR, OPT_FUNCTION, TEMPLATE_CLASS, TEMPLATE_FUNCTION};
use super::pattern::Pattern;

/// The namespaces of NVIDIA's CCCL.
pub const DEFAULT_SCOPE_FILTER: &str = r"(^|[^A-Za-z0-9_:])(?:::)?(?:cuda|thrust|cub|cccl)::";

/// The events whose detail is a symbol.
const SYMBOL_EVENTS: [&str; 5] =
    [FUNCTION_BODY, TEMPLATE_CLASS, TEMPLATE_FUNCTION, FUNCTION_IR, OPT_FUNCTION];

/// Bytes in all candidates of one mangled name. Each repeats the ones before it, so without a limit
/// the work could grow with the cube of the length. Real names stay far below.
const MAX_CANDIDATE_BYTES: usize = 16 << 20;

/// Whether an event passes the scope filter.
pub(super) fn passes(filter: &Pattern, name: &str, detail: &str) -> Result<bool, String> {
    if !SYMBOL_EVENTS.contains(&name) {
        return Ok(true);
    }
    any_scope(detail, |candidate| filter.is_in(candidate))
}

/// Whether `test` accepts one of the candidates of `symbol`. An error is its own, or says that the
/// symbol is past a limit.
pub fn any_scope(
    symbol: &str,
    mut test: impl FnMut(&str) -> Result<bool, String>,
) -> Result<bool, String> {
    if symbol.is_empty() {
        return Ok(false);
    }
    let bracketed = symbol.split_once(" [").map(|(_, rest)| rest.trim_end_matches(']'));
    for symbol in std::iter::once(symbol).chain(bracketed) {
        let head = head(symbol);
        let name = last_name(head.trim()).unwrap_or(symbol);
        if test(name)? || name.starts_with("_Z") && any_mangled_scope(name, &mut test)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// What comes before the parameters, without template arguments.
fn head(symbol: &str) -> String {
    let (mut head, mut depth, mut kept_from) = (String::new(), 0usize, 0);
    for (at, byte) in symbol.bytes().enumerate() {
        match (byte, depth) {
            (b'(', 0) => return head + &symbol[kept_from..at],
            (b'<', 0) => {
                head += &symbol[kept_from..at];
                depth = 1;
            }
            (b'<', _) => depth += 1,
            (b'>', 1..) => (depth, kept_from) = (depth - 1, at + 1),
            _ => {}
        }
    }
    if depth == 0 { head + &symbol[kept_from..] } else { head }
}

/// The name that follows a return type. An operator's may have spaces, as in `a::operator new`.
fn last_name(head: &str) -> Option<&str> {
    match head.rfind("::operator") {
        Some(operator) => Some(&head[head[..operator].rfind(' ').map_or(0, |space| space + 1)..]),
        None => head.split_whitespace().next_back(),
    }
}

/// Tests `a::`, `a::b::` and so on for each nested name, such as `NK1a1b`, of the Itanium ABI.
fn any_mangled_scope(
    mangled: &str,
    test: &mut impl FnMut(&str) -> Result<bool, String>,
) -> Result<bool, String> {
    let (mut scope, mut spent) = (String::new(), 0);
    for (at, _) in mangled.match_indices('N') {
        let mut rest = mangled[at + 1..].trim_start_matches(['K', 'O', 'V', 'R']);
        scope.clear();
        while let Some(length) = take_length(&mut rest) {
            spent += scope.len() + length;
            if spent > MAX_CANDIDATE_BYTES {
                let limit = MAX_CANDIDATE_BYTES >> 20;
                return Err(format!(
                    "a symbol's scopes add up to more than the limit of {limit} MiB"
                ));
            }
            let mut ends = rest.char_indices().map(|(at, _)| at).chain([rest.len()]);
            let Some(end) = ends.nth(length) else { break };
            scope.extend([&rest[..end], "::"]);
            rest = &rest[end..];
            if test(&scope)? {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// Takes a number off `rest`, unless what follows is too short for a part of that length.
fn take_length(rest: &mut &str) -> Option<usize> {
    let digits;
    (digits, *rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    digits.parse().ok().filter(|&length| length <= rest.len())
}
