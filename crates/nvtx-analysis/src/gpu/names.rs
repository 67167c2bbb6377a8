//! Kernels' names, short enough for a table. Real ones have well over a thousand characters.

use foldhash::{HashMap, HashSet};

/// Characters in a short name.
const LONGEST: usize = 60;

/// For each name: the function's own, without its return type, namespaces and parameters. Where
/// several share that, each also gets the word of its template arguments that the fewest others have.
pub fn short_kernel_names(names: &[&str]) -> Vec<String> {
    let parts: Vec<_> = names.iter().map(|name| split(name)).collect();
    let distinct: HashMap<_, _> = names.iter().zip(&parts).collect();
    // How many distinct names have each function, and each of its words.
    let mut counts: HashMap<(&str, &str), usize> = HashMap::default();
    for &&(function, arguments) in distinct.values() {
        let words: HashSet<&str> = words(arguments).chain([""]).collect();
        words.into_iter().for_each(|word| *counts.entry((function, word)).or_default() += 1);
    }
    let short = parts.iter().map(|&(function, arguments)| {
        let rarest = words(arguments)
            .min_by_key(|word| (counts[&(function, *word)], usize::MAX - word.len()));
        let telling = rarest.filter(|word| counts[&(function, *word)] < counts[&(function, "")]);
        let name = match telling {
            Some(word) => format!("{function}<…{word}…>"),
            None if arguments.is_empty() => function.to_owned(),
            None => format!("{function}<…>"),
        };
        match name.char_indices().nth(LONGEST - 1).filter(|_| name.chars().nth(LONGEST).is_some()) {
            Some((end, _)) => format!("{}…", &name[..end]),
            None => name,
        }
    });
    short.collect()
}

/// The function's own name, and its template arguments. What is no signature is all name.
fn split(name: &str) -> (&str, &str) {
    let (mut depth, mut start, mut arguments_at) = (0usize, 0, None);
    for (at, character) in name.char_indices() {
        match (character, depth) {
            ('(', 0) if name[at..].starts_with("(anonymous namespace)") => {}
            // A copy's direction follows a space.
            ('(', 0) if name[..at].ends_with(' ') => return (name, ""),
            ('(', 0) => {
                let end = arguments_at.unwrap_or(at);
                return (&name[start..end], &name[end..at]);
            }
            ('<', _) => {
                arguments_at = arguments_at.or(Some(at));
                depth += 1;
            }
            ('>', 1..) => depth -= 1,
            (' ' | ':', 0) => (start, arguments_at) = (at + 1, None),
            _ => {}
        }
    }
    arguments_at.map_or((name, ""), |end| (&name[start..end], &name[end..]))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric() && character != '_')
        .filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_keeps_its_function_and_what_tells_it_apart() {
        let long = "é".repeat(100);
        let (names, expected): (Vec<_>, Vec<_>) = [
            ("saxpy(double *, int)", "saxpy"),
            ("void at::native::each<4, at::AddFunctor<float>>(int, T2)", "each<…AddFunctor…>"),
            ("void at::native::each<4, at::MulFunctor<float>>(int, T2)", "each<…MulFunctor…>"),
            (
                "std::enable_if<!(false), void>::type a::(anonymous namespace)::gemv<(int)5>(T)",
                "gemv<…>",
            ),
            ("void <unnamed>::softmax<float>(T1 *)", "softmax<…>"),
            ("Memcpy HtoD (Host -> Device)", "Memcpy HtoD (Host -> Device)"),
            ("CUDA graph 1", "CUDA graph 1"),
            ("", ""),
            (&long, &format!("{}…", "é".repeat(59))),
        ]
        .into_iter()
        .map(|(name, short)| (name, short.to_owned()))
        .unzip();
        assert_eq!(short_kernel_names(&names), expected);
    }
}
