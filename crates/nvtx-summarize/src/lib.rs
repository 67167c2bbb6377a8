//! Ranks the events of NVCC's compile-time traces. `docs/summarize.md` has the rules.
//!
//! `files` finds the traces. Each `worker` takes one, or a pair, at a time: `reader` parses it,
//! `catalog` says which rows its events are, and `nesting` which are inside which. The times go
//! into one `ledger`, from which `output` writes the reports.
#![forbid(unsafe_code)]

mod catalog;
mod columns;
mod files;
mod filter;
mod ledger;
mod nesting;
mod output;
mod paths;
mod pattern;
mod reader;
mod scope;
mod slice;
mod slices_file;
mod worker;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

pub use filter::{BUILT_IN_FILTERS, BuiltIn, DEFAULT_FILTER};
pub use output::Outcome;
pub use reader::{RawEvent, read_trace};
pub use scope::{DEFAULT_SCOPE_FILTER, any_scope};
pub use slice::{ExclusiveScope, Report, Sort, Timing};

use paths::Resolver;
use slice::Slice;

/// Why nothing, or not everything, was written.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A bad regex or slices file.
    #[error("{0}")]
    Usage(String),
    /// Anything else.
    #[error("{0}")]
    Failed(String),
}

impl Error {
    fn in_file(path: &Path, cause: impl std::fmt::Display) -> Self {
        Self::Failed(format!("{}: {cause}", path.display()))
    }
}

/// Which reports are wanted.
#[derive(Clone, Debug)]
pub enum Reports {
    /// One.
    Single {
        /// What it ranks.
        report: Report,
        /// A suffix for the names of its files.
        tag: Option<String>,
        /// The exact path of its CSV file.
        csv: Option<PathBuf>,
    },
    /// Those that this JSON file lists.
    Slices(PathBuf),
}

/// What to summarize. Paths may be relative.
#[derive(Clone, Debug)]
pub struct Options {
    /// The folder of traces.
    pub trace_dir: PathBuf,
    /// By default, the git top level of the working folder, or else that folder.
    pub repo_root: Option<PathBuf>,
    /// A folder to compare with.
    pub baseline_dir: Option<PathBuf>,
    /// By default, the repo root.
    pub baseline_repo_root: Option<PathBuf>,
    /// By default, `event_reports` in the folder of traces.
    pub output_dir: Option<PathBuf>,
    /// The reports.
    pub reports: Reports,
    /// How many files to parse at once. By default, one for each core, up to 8.
    pub jobs: Option<NonZeroUsize>,
}

/// Something of the baseline, then the same of the current traces.
type Sides<T> = [T; 2];
const BASELINE: usize = 0;
const CURRENT: usize = 1;

/// The options with their defaults filled in, paths resolved and regexes compiled.
#[derive(Debug)]
struct Plan {
    trace_dirs: Sides<Option<PathBuf>>,
    repo_roots: Sides<PathBuf>,
    output_dir: PathBuf,
    output_csv: Option<PathBuf>,
    /// Each before its children.
    slices: Vec<Slice>,
    is_single: bool,
}

impl Plan {
    fn new(options: &Options) -> Result<Self, Error> {
        let here = std::env::current_dir();
        let here = here.map_err(|error| Error::Failed(format!("the working folder: {error}")))?;
        let mut resolver = Resolver::default();
        let mut resolve = |path: &Path| resolver.resolve(&here.join(path));
        let trace_dir = resolve(&options.trace_dir);
        let git_root = || here.ancestors().find(|folder| folder.join(".git").exists());
        let repo_root = resolve(options.repo_root.as_deref().or_else(git_root).unwrap_or(&here));
        let baseline_root = resolve(options.baseline_repo_root.as_deref().unwrap_or(&repo_root));
        let (slices, csv) = match &options.reports {
            Reports::Single { report, tag, csv } => {
                let slice = Slice::single(report, tag.as_deref()).map_err(Error::Usage)?;
                (vec![slice], csv.as_deref())
            }
            Reports::Slices(path) => (slices_file::read(path)?, None),
        };
        Ok(Self {
            output_dir: match &options.output_dir {
                Some(folder) => resolve(folder),
                None => trace_dir.join("event_reports"),
            },
            output_csv: csv.map(&mut resolve),
            trace_dirs: [options.baseline_dir.as_deref().map(resolve), Some(trace_dir)],
            repo_roots: [baseline_root, repo_root],
            slices,
            is_single: matches!(options.reports, Reports::Single { .. }),
        })
    }

    fn compares(&self) -> bool {
        self.trace_dirs[BASELINE].is_some()
    }
}

/// Reads the traces and writes the reports. `progress` is told how many files are done, of how many.
pub fn summarize(
    options: &Options,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Result<Vec<Outcome>, Error> {
    let plan = Plan::new(options)?;
    let pairs = files::find(&plan)?;
    let cores = || std::thread::available_parallelism().map_or(1, |cores| cores.get().min(8));
    let jobs = options.jobs.map_or_else(cores, NonZeroUsize::get);
    let ledger = worker::run_all(&plan, &pairs, jobs, progress)?;
    output::write(&plan, &pairs, &ledger)
}
