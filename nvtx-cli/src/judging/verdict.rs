//! Prints a comparison, and what the gate makes of it.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::ValueEnum;
use nvtx_analysis::{Comparison, Failure, Ruling, Run, Verdict};
use nvtx_model::Printable;
use serde_json::{Value, json};

use super::changes;
use super::flags::Flags;
use crate::message;
use crate::output::Output;
use crate::table::{self, Format, escape_markdown};

/// The exit status of a gate that neither passed nor failed.
pub const UNDECIDED: u8 = 3;

/// The runs that were compared: the base's, then the new side's.
pub struct Runs<'a> {
    pub counts: [usize; 2],
    /// Empty if they are not kept.
    pub files: [&'a [PathBuf]; 2],
    /// How to get more of them.
    pub advice: &'a str,
}

impl Runs<'_> {
    fn describe(&self, failure: &Failure) -> String {
        let file = failure.run().and_then(|run| match run {
            Run::Base(index) => self.files[0].get(index),
            Run::New(index) => self.files[1].get(index),
        });
        match (file, failure) {
            (Some(file), _) => format!("{}: {failure}", file.display()),
            (_, Failure::Gone(_)) => format!("{failure}; --allow-gone lets it go"),
            _ => failure.to_string(),
        }
    }
}

pub fn conclude(
    flags: &Flags,
    comparison: &Comparison,
    runs: &Runs<'_>,
) -> anyhow::Result<ExitCode> {
    let verdict = flags.gate().map(|gate| gate.check(comparison));
    let verdict = verdict.as_ref();
    let describe =
        |all: &[Failure]| Vec::from_iter(all.iter().map(|failure| runs.describe(failure)));
    let failures = describe(verdict.map_or(comparison.doubts(), Verdict::failures));
    let undecided = describe(verdict.map_or(&[], Verdict::undecided));
    let marked = undecided.iter().map(|line| format!("undecided: {line}"));
    let lines: Vec<String> = failures.iter().cloned().chain(marked).collect();

    let mut out = Output::stdout();
    if let (Format::Markdown, Some(verdict)) = (flags.format, verdict) {
        writeln!(out, "**{}**\n", headline(flags, verdict))?;
        for line in &lines {
            writeln!(out, "- {}", escape_markdown(&Printable(line).to_string()))?;
        }
        write!(out, "{}", if lines.is_empty() { "" } else { "\n" })?;
    }
    let gate = verdict.map(|verdict| {
        json!({ "passed": verdict.passed(), "failures": failures, "undecided": undecided })
    });
    let by = flags.by.to_possible_value().map(|value| value.get_name().to_owned());
    let extra: [(&str, Value); 4] = [
        ("by", by.into()),
        ("base_runs", runs.counts[0].into()),
        ("new_runs", runs.counts[1].into()),
        ("gate", gate.into()),
    ];
    let shown = changes::shown(comparison, verdict, flags.format);
    let table = changes::table(flags, comparison, verdict, &shown, runs.counts);
    table::print(&mut out, flags.format, &[table], &extra)?;
    out.finish()?;

    let Some(verdict) = verdict else {
        lines.iter().for_each(message::warning);
        return Ok(ExitCode::SUCCESS);
    };
    message::note(headline(flags, verdict));
    lines.iter().for_each(|line| message::note(format_args!("  {line}")));
    Ok(match verdict.ruling() {
        Ruling::Passed => ExitCode::SUCCESS,
        Ruling::Failed => ExitCode::FAILURE,
        Ruling::Undecided => {
            message::note(runs.advice);
            ExitCode::from(UNDECIDED)
        }
    })
}

fn headline(flags: &Flags, verdict: &Verdict) -> String {
    let below_floor = match verdict.below_floor() {
        0 => String::new(),
        1 => "; 1 range is over the limit but below the floor".to_owned(),
        count => format!("; {count} ranges are over the limit but below the floor"),
    };
    let verb = if verdict.ruling() == Ruling::Undecided { "is " } else { "" };
    format!("The gate {verb}{} ({}){below_floor}", verdict.ruling(), flags.limits())
}
