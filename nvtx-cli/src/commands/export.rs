//! `nvtx export`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use nvtx_formats::{ChromeWriter, NdjsonWriter};
use nvtx_model::{Event, Timeline};

use crate::input;
use crate::message::Usage;
use crate::output::Output;
use crate::progress::Progress;

/// Convert traces for Perfetto, Chrome's viewers, scripts or flame graphs.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  nvtx export run.nvtx --to perfetto -o run.pftrace
  nvtx export run.nvtx --to folded | inferno-flamegraph > run.svg
  nvtx export report.sqlite --to ndjson | jq 'select(.event == \"mark\")'")]
pub struct Args {
    /// Traces, or folders of them, which are exported as one; - is standard input.
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// The format to write.
    #[arg(long, value_name = "FORMAT")]
    to: Format,

    /// The file to write; - is standard output.
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    /// Perfetto's protobuf format
    Perfetto,
    /// Chrome's trace JSON
    Chrome,
    /// Every event exactly, one on each line
    Ndjson,
    /// Folded stacks with exclusive time in nanoseconds, for flame graphs
    Folded,
}

pub fn run(Args { files, to, output }: Args) -> anyhow::Result<ExitCode> {
    let mut output = Output::create(&output, &files)?;
    match to {
        Format::Perfetto if output.is_terminal() => {
            return Err(Usage("Perfetto's format is binary; name a file with -o".to_owned()).into());
        }
        Format::Perfetto => {
            from_timeline(&files, |timeline| nvtx_formats::write_perfetto(timeline, &mut output))?
        }
        Format::Folded => {
            from_timeline(&files, |timeline| nvtx_formats::write_folded(timeline, &mut output))?
        }
        Format::Chrome => chrome(&files, &mut output)?,
        Format::Ndjson => ndjson(&files, &mut output)?,
    }
    output.finish()?;
    Ok(ExitCode::SUCCESS)
}

fn from_timeline(
    files: &[PathBuf],
    write: impl FnOnce(&Timeline) -> io::Result<()>,
) -> anyhow::Result<()> {
    let timeline = input::timeline(files)?;
    let _progress = Progress::start("writing");
    Ok(write(&timeline)?)
}

fn chrome(files: &[PathBuf], output: impl Write) -> anyhow::Result<()> {
    let mut writer = ChromeWriter::new(output);
    input::stream(files, &mut writer)?;
    input::warn_about(&writer.finish()?, files);
    Ok(())
}

fn ndjson(files: &[PathBuf], output: impl Write) -> anyhow::Result<()> {
    let mut writer = NdjsonWriter::new(output)?;
    let mut outcome = Ok(());
    input::stream(files, &mut |event: Event<&str>| {
        if outcome.is_ok() {
            outcome = writer.write(&event);
        }
    })?;
    Ok(outcome?)
}
