//! `nvtx view`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use nvtx_formats::{Ceiling, Moment, Opener};

use crate::excerpt::{self, Excerpt};
use crate::input;
use crate::message::{self, Usage};
use crate::output::Output;
use crate::progress::Progress;

/// Write a timeline as one HTML page that needs no network.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  nvtx view run.nvtx
  nvtx view run.nvtx --from 10s --to 12s
  nvtx view rank-*.nvtx -o run.html --title 'Four ranks'")]
pub struct Args {
    /// Traces, or folders of them, shown as one; `-` is standard input.
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// The page to write; `-` is standard output [default: for one FILE, its name with .html]
    #[arg(short, long, value_name = "PAGE")]
    output: Option<PathBuf>,

    /// The page's heading [default: the name of the first FILE]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,

    /// Only what has begun by this time
    #[arg(long, value_name = "TIME", value_parser = excerpt::moment, allow_hyphen_values = true, help_heading = "Filters")]
    to: Option<Moment>,

    #[command(flatten)]
    part: Excerpt,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let path = args.output.clone().map_or_else(|| page_beside(&args.files), Ok)?;
    let mut output = Output::create(&path, &args.files)?;
    let timeline = match args.part.read(&args.files, args.to)? {
        Some(part) => part.timeline,
        None => {
            let ceiling = Ceiling { items: nvtx_view::MAX_ITEMS, refusal: nvtx_view::too_large };
            input::timeline_with(
                &args.files,
                Opener { ceiling: Some(ceiling), ..Opener::default() },
            )?
        }
    };
    if timeline.is_empty() {
        message::warning("the trace has no ranges and no marks");
    }
    let progress = Progress::start("writing");
    nvtx_view::write_html(
        &timeline,
        &args.title.unwrap_or_else(|| title_of(&args.files)),
        &mut output,
    )?;
    drop(progress);
    output.finish()?;
    if args.output.is_none() {
        message::note(format_args!("wrote {}", path.display()));
    }
    Ok(ExitCode::SUCCESS)
}

fn page_beside(files: &[PathBuf]) -> Result<PathBuf, Usage> {
    match files {
        // A file that is missing gets its own message when it is read.
        [file] if file != Path::new("-") && (file.is_file() || !file.exists()) => {
            Ok(input::unpacked(file).with_extension("html"))
        }
        _ => Err(Usage("name the page with -o, as in `-o run.html`".to_owned())),
    }
}

/// Pages get passed around, so this leaves out the folders.
fn title_of(files: &[PathBuf]) -> String {
    let name = files[0].file_name().filter(|&name| name != "-");
    let name = name.map_or("Timeline".into(), |name| name.to_string_lossy());
    match files.len() - 1 {
        0 => name.into_owned(),
        others => format!("{name} and {others} more"),
    }
}
