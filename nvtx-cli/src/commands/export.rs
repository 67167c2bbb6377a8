//! `nvtx export`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::ValueEnum;
use nvtx_formats::{ChromeWriter, Moment, NdjsonWriter};
use nvtx_model::{Event, Sink, Spans, Stopped, Timeline, Trace};

use crate::excerpt::{self, Excerpt};
use crate::input;
use crate::message::{self, Usage};
use crate::output::Output;
use crate::progress::Progress;

/// Convert traces for Perfetto, Chrome's viewers, scripts, flame graphs or SQL.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  nvtx export run.nvtx --to perfetto -o run.pftrace
  nvtx export run.nvtx --from=-2s --to perfetto -o last.pftrace
  nvtx export run.nvtx --to folded | inferno-flamegraph > run.svg
  nvtx export ranks/ --to parquet -o tables
  nvtx export report.sqlite --to ndjson | jq 'select(.event == \"mark\")'")]
pub struct Args {
    /// Traces, or folders of them, which are exported as one; - is standard input.
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// The format: perfetto, chrome, ndjson, folded or parquet. Given again with a time: only what has begun by then.
    #[arg(long, required = true, value_name = "FORMAT|TIME", value_parser = target, allow_hyphen_values = true)]
    to: Vec<Target>,

    /// The file to write, or the folder for parquet; - is standard output.
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,

    #[command(flatten)]
    part: Excerpt,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Format {
    /// Perfetto's protobuf format
    Perfetto,
    /// Chrome's trace JSON
    Chrome,
    /// Every event exactly, one on each line
    Ndjson,
    /// Folded stacks with exclusive time in nanoseconds, for flame graphs
    Folded,
    /// A folder of tables, for DuckDB and Spark
    Parquet,
}

/// What `--to` may be.
#[derive(Clone, Copy, Debug)]
enum Target {
    Format(Format),
    Time(Moment),
}

fn target(text: &str) -> Result<Target, String> {
    let formats = Format::value_variants().iter().filter_map(Format::to_possible_value);
    let names: Vec<_> = formats.map(|format| format.get_name().to_owned()).collect();
    let format = Format::from_str(text, false).map(Target::Format);
    let either = format.or_else(|_| excerpt::moment(text).map(Target::Time));
    either.map_err(|_| format!("expected {}, or a time such as 1.5s", names.join(", ")))
}

pub fn run(Args { files, to, output, part }: Args) -> anyhow::Result<ExitCode> {
    let (format, end) = match to[..] {
        [Target::Format(format)] => (format, None),
        [Target::Format(format), Target::Time(end)]
        | [Target::Time(end), Target::Format(format)] => (format, Some(end)),
        _ => {
            return Err(Usage(
                "give --to once with a format, and at most once with a time".to_owned(),
            )
            .into());
        }
    };
    if matches!(format, Format::Parquet) {
        crate::parquet::export(&files, &output, |file| part.read(file, end))?;
        return Ok(ExitCode::SUCCESS);
    }
    let mut output = Output::create(&output, &files)?;
    if matches!(format, Format::Perfetto) && output.is_terminal() {
        return Err(Usage("Perfetto's format is binary; name a file with -o".to_owned()).into());
    }
    let source = Source { part: part.read(&files, end)?, files: &files };
    match format {
        Format::Perfetto => {
            source.write(|timeline| nvtx_formats::write_perfetto(timeline, &mut output))?
        }
        Format::Folded => {
            source.write(|timeline| nvtx_formats::write_folded(timeline, &mut output))?
        }
        Format::Parquet => unreachable!("it has no single output"),
        Format::Chrome => chrome(&source, &mut output)?,
        Format::Ndjson => ndjson(&source, &mut output)?,
    }
    let advice = matches!(format, Format::Chrome).then(|| advice_on_json(output.written()));
    output.finish()?;
    advice.flatten().into_iter().for_each(message::note);
    Ok(ExitCode::SUCCESS)
}

/// `chrome://tracing` and speedscope take the file as one string, and Perfetto's viewer is slow on so much.
fn advice_on_json(bytes: u64) -> Option<String> {
    const TOO_LARGE: u64 = 256 << 20;
    (bytes > TOO_LARGE).then(|| {
        format!(
            "{} MB of JSON may be too much for a browser; `--to perfetto` is smaller and opens faster, and \
             `--from` cuts a window",
            bytes / 1_000_000
        )
    })
}

/// What is exported: the files, unless a part of them has been read.
struct Source<'a> {
    files: &'a [PathBuf],
    part: Option<Trace>,
}

impl Source<'_> {
    fn write(self, write: impl FnOnce(&Timeline) -> io::Result<()>) -> anyhow::Result<()> {
        let timeline =
            self.part.map_or_else(|| input::timeline(self.files), |part| Ok(part.timeline))?;
        let _progress = Progress::start("writing");
        Ok(write(&timeline)?)
    }

    fn stream(&self, sink: &mut dyn Sink) -> anyhow::Result<()> {
        let Some(part) = &self.part else { return input::stream(self.files, sink) };
        Ok(part
            .events
            .iter()
            .try_for_each(|event| sink.event(event))
            .map_err(|stopped| stopped.0)?)
    }
}

fn chrome(source: &Source<'_>, output: impl Write) -> anyhow::Result<()> {
    if let Some(part) = &source.part {
        return Ok(nvtx_formats::write_chrome(&part.events, part, output)?);
    }
    let mut writer = ChromeWriter::new(output);
    source.stream(&mut writer)?;
    input::warn_about(&writer.finish()?, source.files);
    Ok(())
}

fn ndjson(source: &Source<'_>, output: impl Write) -> anyhow::Result<()> {
    const NO_GPU: &str = "GPU activity is left out of ndjson; --to chrome keeps it";

    struct Lines<W>(NdjsonWriter<W>);

    impl<W: Write> Sink for Lines<W> {
        fn event(&mut self, event: Event<&str>) -> Result<(), Stopped> {
            self.0.write(&event).map_err(Stopped)
        }

        fn spans(&mut self, mut spans: Spans) -> Result<(), Stopped> {
            if spans.split_gpu().is_some() {
                message::warning(NO_GPU);
            }
            spans.into_calls(|event| self.event(event))
        }
    }

    if source.part.as_ref().is_some_and(|part| part.has_gpu()) {
        message::warning(NO_GPU);
    }
    source.stream(&mut Lines(NdjsonWriter::new(output)?))
}

#[cfg(test)]
mod tests {
    use super::advice_on_json;

    #[test]
    fn only_large_json_points_to_perfetto() {
        assert_eq!(advice_on_json(200_000_000), None);
        let advice = advice_on_json(848_000_000).unwrap();
        assert!(advice.starts_with("848 MB") && advice.contains("--to perfetto"), "{advice}");
    }
}
