//! `nvtx diff`.

mod args;
mod changes;

use std::io::Write;
use std::process::ExitCode;
use std::slice;

pub use args::Args;
use clap::ValueEnum;
use nvtx_analysis::{Comparison, Failure, RangeTally, Run, Verdict};
use nvtx_model::Printable;
use serde_json::{Value, json};

use crate::filters::Subject;
use crate::output::Output;
use crate::table::{self, Format, escape_markdown};
use crate::{input, message};

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    if args.filters.has_window() && args.gate().is_some() {
        message::warning(
            "the gate judges only what lies wholly in the window, and a slower run fits less in it",
        );
    }
    let [base, new] =
        [input::files(slice::from_ref(&args.base))?, input::files(slice::from_ref(&args.new))?];
    let mut reports = Vec::new();
    args.filters.read(&[&base[..], &new].concat(), Subject::Ranges, |_, timeline, selection| {
        reports.push(RangeTally::of(timeline, selection));
    })?;
    let (before, after) = reports.split_at(base.len());
    let comparison = Comparison::new(before, after, args.measure());
    let describe = |failure: &Failure| match failure.run() {
        Some(Run::Base(index)) => format!("{}: {failure}", base[index].display()),
        Some(Run::New(index)) => format!("{}: {failure}", new[index].display()),
        None => failure.to_string(),
    };
    let verdict = args.gate().map(|gate| gate.check(&comparison));
    let failures = verdict.as_ref().map_or(comparison.doubts(), Verdict::failures);
    let failures: Vec<String> = failures.iter().map(describe).collect();
    let headline = verdict.as_ref().map(|verdict| headline(&args, verdict));

    let mut out = Output::stdout();
    if let (Format::Markdown, Some(headline)) = (args.format, &headline) {
        writeln!(out, "**{headline}**\n")?;
        for failure in &failures {
            writeln!(out, "- {}", escape_markdown(&Printable(failure).to_string()))?;
        }
        write!(out, "{}", if failures.is_empty() { "" } else { "\n" })?;
    }
    let gate =
        verdict.as_ref().map(|verdict| json!({ "passed": verdict.passed(), "failures": failures }));
    let by = args.by.to_possible_value().map(|value| value.get_name().to_owned());
    let runs = [base.len(), new.len()];
    let extra: [(&str, Value); 4] = [
        ("by", by.into()),
        ("base_runs", runs[0].into()),
        ("new_runs", runs[1].into()),
        ("gate", gate.into()),
    ];
    let shown = changes::shown(&comparison, args.format);
    table::print(
        &mut out,
        args.format,
        &[changes::table(&args, &comparison, &shown, runs)],
        &extra,
    )?;
    out.finish()?;

    let Some(headline) = headline else {
        failures.iter().for_each(message::warning);
        return Ok(ExitCode::SUCCESS);
    };
    message::note(headline);
    failures.iter().for_each(|failure| message::note(format_args!("  {failure}")));
    Ok(if failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn headline(args: &Args, verdict: &Verdict) -> String {
    let below_floor = match verdict.below_floor() {
        0 => String::new(),
        1 => "; 1 range is over the limit but below the floor".to_owned(),
        count => format!("; {count} ranges are over the limit but below the floor"),
    };
    let result = if verdict.passed() { "passed" } else { "failed" };
    format!("The gate {result} ({}){below_floor}", args.limits())
}
