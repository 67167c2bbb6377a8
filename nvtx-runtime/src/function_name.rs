//! A function's default name, from the `type_name` of an item declared in it.

/// The function's name after its parent's, such as `File::read`. At a crate's root it stands alone.
pub(crate) fn function_name(item_path: &str) -> String {
    let mut segments = split_outside_brackets(item_path, "::");
    segments.pop();
    segments.retain(|segment| !segment.starts_with('{'));
    match segments[..] {
        [] => String::new(),
        [function] => unraw(function).to_owned(),
        [root, function] if !root.contains('<') => unraw(function).to_owned(),
        [.., parent, function] => format!("{}::{}", parent_name(parent), unraw(function)),
    }
}

/// `parent` is a module, a trait, a type, `<Type as Trait>`, `<impl Type>` or
/// `<impl Trait for Type>`.
fn parent_name(parent: &str) -> String {
    let Some(inner) = parent.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')) else {
        return type_name(parent);
    };
    let (own_type, its_trait) = match inner.strip_prefix("impl ") {
        Some(header) => match split_outside_brackets(header, " for ")[..] {
            [its_trait, own_type] => (own_type, Some(its_trait)),
            _ => (header, None),
        },
        None => match split_outside_brackets(inner, " as ")[..] {
            [own_type, its_trait] => (own_type, Some(its_trait)),
            _ => (inner, None),
        },
    };
    match (type_name(own_type), its_trait) {
        // `impl<T> Trait for T` has no type to name.
        (name, Some(its_trait)) if name == "_" => type_name(its_trait),
        (name, _) => name,
    }
}

/// A type without paths, generic arguments, `dyn` or references.
fn type_name(mut written: &str) -> String {
    while let Some(rest) = ["&", "mut ", "dyn "].iter().find_map(|word| written.strip_prefix(word))
    {
        written = rest;
    }
    let written = split_outside_brackets(written, " + ")[0];
    let (mut name, mut word_start, mut depth, mut previous) = (String::new(), 0, 0usize, ' ');
    for character in written.chars() {
        match character {
            '<' => depth += 1,
            '>' if previous != '-' => depth = depth.saturating_sub(1),
            _ if depth > 0 => {}
            ':' | '#' => name.truncate(word_start),
            _ => {
                name.push(character);
                if !character.is_alphanumeric() && character != '_' {
                    word_start = name.len();
                }
            }
        }
        previous = character;
    }
    name
}

fn unraw(identifier: &str) -> &str {
    identifier.strip_prefix("r#").unwrap_or(identifier)
}

fn split_outside_brackets<'a>(text: &'a str, separator: &str) -> Vec<&'a str> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0usize);
    for (at, character) in text.char_indices() {
        match character {
            '<' | '(' | '[' => depth += 1,
            '>' if text[..at].ends_with('-') => {}
            '>' | ')' | ']' => depth = depth.saturating_sub(1),
            _ if depth == 0 && at >= start && text[at..].starts_with(separator) => {
                parts.push(&text[start..at]);
                start = at + separator.len();
            }
            _ => {}
        }
    }
    parts.push(&text[start..]);
    parts
}

#[cfg(test)]
mod tests {
    use super::function_name;

    #[test]
    fn names_are_the_function_after_its_parent() {
        let cases = [
            ("app::read::Here", "read"),
            ("app::r#match::{{closure}}::Here", "match"),
            ("app::io::read::Here", "io::read"),
            ("app::io::File::read::Here", "File::read"),
            ("app::Pool<_>::read::Here", "Pool::read"),
            ("app::Pool<fn() -> a::B>::read::Here", "Pool::read"),
            ("<app::File as std::io::Read>::read::Here", "File::read"),
            ("<&mut app::Pool<_> as app::Store<u8>>::read::Here", "Pool::read"),
            ("app::more::<impl app::Pool<_>>::read::Here", "Pool::read"),
            ("app::<impl core::convert::From<app::A> for u32>::from::Here", "u32::from"),
            ("<_ as app::Store>::read::Here", "Store::read"),
            ("<dyn app::Store + core::marker::Send>::read::Here", "Store::read"),
            ("<(app::A, u8) as app::Store>::read::Here", "(A, u8)::read"),
            ("<[app::A] as app::Store>::read::Here", "[A]::read"),
        ];
        for (path, expected) in cases {
            assert_eq!(function_name(path), expected, "{path}");
        }
    }
}
