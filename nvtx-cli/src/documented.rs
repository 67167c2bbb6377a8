//! Checks the command lines in the manual against the real definition of the flags.

use std::fs;
use std::path::Path;

use clap::Parser;
use clap::error::ErrorKind;

use crate::Cli;

/// The `nvtx …` commands in a line of shell, each up to the next operator.
fn commands(line: &str) -> Vec<Vec<String>> {
    let is_operator = |word: &String| {
        matches!(&**word, "$" | "run:" | "|" | "||" | "&&" | "&" | ";" | "do" | "then" | "time")
            || word.trim_start_matches(['1', '2']).starts_with(['<', '>'])
    };
    let words = shlex::split(line).unwrap_or_default();
    let commands = words.split(is_operator).map(|words| {
        words.iter().skip_while(|word| word.contains('=')).cloned().collect::<Vec<_>>()
    });
    commands
        .filter(|words| matches!(&words[..], [nvtx, next, ..] if nvtx == "nvtx" && next != "="))
        .collect()
}

/// What is wrong with the commands of a page, and how many there are.
fn check(page: &str) -> (Vec<String>, usize) {
    let (mut problems, mut count, mut language) = (Vec::new(), 0, None);
    for line in page.replace("\\\n", " ").lines() {
        if let Some(tag) = line.trim_start().strip_prefix("```") {
            language = language.xor(Some(tag.to_owned()));
            continue;
        }
        let snippets: Vec<&str> = match language.as_deref() {
            None => line.split('`').skip(1).step_by(2).collect(),
            Some("console") if line.starts_with("$ ") => vec![line],
            Some("" | "sh" | "bash" | "shell" | "yaml") => vec![line],
            Some(_) => continue,
        };
        for words in snippets.into_iter().flat_map(commands) {
            count += 1;
            match Cli::try_parse_from(&words).map_err(|error| (error.kind(), error)) {
                Ok(_) | Err((ErrorKind::DisplayHelp | ErrorKind::DisplayVersion, _)) => {}
                // A sentence may name a command without all that it needs.
                Err((ErrorKind::MissingRequiredArgument, _)) if language.is_none() => {}
                Err((_, error)) => problems.push(format!("{}\n{error}", words.join(" "))),
            }
        }
    }
    (problems, count)
}

#[test]
fn every_command_in_the_manual_parses() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let pages = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|page| page.extension().is_some_and(|extension| extension == "md"));
    let (mut all, mut report) = (0, String::new());
    for page in pages.chain([root.join("README.md")]) {
        let (problems, count) = check(&fs::read_to_string(&page).unwrap());
        report.extend(problems.iter().map(|problem| format!("{}: {problem}\n", page.display())));
        all += count;
    }
    assert!(report.is_empty(), "{report}");
    assert!(all > 20, "only {all} commands were found");
}

#[test]
fn a_wrong_command_is_found_wherever_it_is_shown() {
    let page = "Use `nvtx report` or `nvtx rport`.\n\
        ```sh\nA=1 nvtx report a > b\ncat a | nvtx report - \\\n  --sort size # why\n```\n\
        ```yaml\n- run: nvtx diff a\n```\n\
        ```toml\nnvtx = \"1.3\"\n```";
    let (problems, count) = check(page);
    let commands: Vec<_> = problems.iter().filter_map(|problem| problem.lines().next()).collect();
    assert_eq!(
        (commands, count),
        (vec!["nvtx rport", "nvtx report - --sort size", "nvtx diff a"], 5)
    );
}
