//! Checksums a file in four concurrent reads on a pool of four threads, and shows which work belonged
//! to which read.
//!
//! ```text
//! cargo run --release --example parallel_read -- FILE [--html PAGE]
//! ```
//!
//! It runs unchanged under Nsight Systems or `nvtx record`, which then get the ranges instead.

use std::error::Error;
use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use nvtx_runtime::{nvtx_counter, nvtx_range, nvtx_record, nvtx_task};
use rayon::{ThreadPool, ThreadPoolBuilder};

const READS: u64 = 4;
const TASKS_PER_READ: u64 = 4;
const BUFFER: u64 = 1 << 20;

/// Each call takes the next colour, and its tasks have that colour on whichever worker runs them.
#[nvtx_range(payload = size, color = auto, fields(offset, adler32 = _), err)]
fn read(pool: &ThreadPool, file: &File, offset: u64, size: u64) -> io::Result<Adler32> {
    let mut sums: Vec<_> = (0..TASKS_PER_READ).map(|_| Ok(Adler32::EMPTY)).collect();
    pool.scope(|scope| {
        for (sum, (offset, size)) in sums.iter_mut().zip(split(offset, size, TASKS_PER_READ)) {
            scope.spawn(nvtx_task!(move |_| *sum = read_chunk(file, offset, size)));
        }
    });
    let sum =
        sums.into_iter().try_fold(Adler32::EMPTY, |all, next| next.map(|next| all.then(next)))?;
    nvtx_record!(adler32 = %format_args!("{:08x}", sum.value()));
    Ok(sum)
}

#[nvtx_range(payload = size, color = inherit, err)]
fn read_chunk(file: &File, offset: u64, size: u64) -> io::Result<Adler32> {
    static BYTES_READ: AtomicU64 = AtomicU64::new(0);
    let (mut sum, mut buffer) = (Adler32::EMPTY, vec![0; size.min(BUFFER) as usize]);
    for (offset, size) in split(offset, size, size.div_ceil(BUFFER)) {
        let bytes = &mut buffer[..size as usize];
        file.read_exact_at(bytes, offset)?;
        sum = sum.then(Adler32::of(bytes));
        nvtx_counter!("read so far", BYTES_READ.fetch_add(size, Relaxed) + size, unit = "bytes");
    }
    Ok(sum)
}

/// `count` parts of nearly equal size, as offset and size.
fn split(offset: u64, size: u64, count: u64) -> impl Iterator<Item = (u64, u64)> {
    let edge = move |part: u64| size / count * part + part.min(size % count);
    (0..count).map(move |part| (offset + edge(part), edge(part + 1) - edge(part)))
}

fn checksum(pool: &ThreadPool, file: &File, size: u64) -> io::Result<Adler32> {
    std::thread::scope(|scope| {
        let mut readers = Vec::new();
        for (index, (offset, size)) in split(0, size, READS).enumerate() {
            let reader = std::thread::Builder::new().name(format!("reader-{index}"));
            readers.push(reader.spawn_scoped(scope, move || read(pool, file, offset, size))?);
        }
        let mut sums = readers.into_iter().map(|reader| reader.join().expect("a read panicked"));
        sums.try_fold(Adler32::EMPTY, |all, next| Ok(all.then(next?)))
    })
}

fn run(path: &Path, page: Option<&Path>) -> Result<(), Box<dyn Error>> {
    let about = |path: &Path, error: io::Error| format!("{}: {error}", path.display());
    let metadata = path.metadata().map_err(|error| about(path, error))?;
    if !metadata.is_file() {
        return Err(format!("{}: not a regular file", path.display()).into());
    }
    let file = File::open(path).map_err(|error| about(path, error))?;
    let pool =
        ThreadPoolBuilder::new().num_threads(4).thread_name(|index| format!("worker-{index}"));
    let pool = pool.build()?;

    let capture = nvtx_capture::Capture::start_all_threads();
    let sum = checksum(&pool, &file, metadata.len()).map_err(|error| about(path, error))?;
    let mut out = io::stdout().lock();
    writeln!(out, "adler32 {:08x}  {} bytes  {}", sum.value(), sum.len, path.display())?;

    let trace = match capture {
        Ok(capture) => capture.finish(),
        Err(error) if page.is_some() => return Err(error.into()),
        Err(error) => return Ok(writeln!(io::stderr(), "no tree: {error}")?),
    };
    if let Some(page) = page {
        let write = |file| trace.write_html("parallel_read", BufWriter::new(file));
        File::create(page).and_then(write).map_err(|error| about(page, error))?;
    }
    let colored = out.is_terminal() && std::env::var_os("NO_COLOR").is_none();
    Ok(write!(out, "{}", trace.timed_tree().colored(colored))?)
}

fn main() -> ExitCode {
    let args: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let result = match &args[..] {
        [file] => run(file, None),
        [file, flag, page] | [flag, page, file] if flag == Path::new("--html") => {
            run(file, Some(page))
        }
        _ => {
            eprintln!("usage: parallel_read FILE [--html PAGE]");
            return ExitCode::from(2);
        }
    };
    let is_closed_pipe = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    match result {
        Err(error) if !error.downcast_ref().is_some_and(is_closed_pipe) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

/// zlib's checksum, whose parts can be computed apart and joined.
#[derive(Clone, Copy)]
struct Adler32 {
    low: u64,
    high: u64,
    len: u64,
}

impl Adler32 {
    const MODULUS: u64 = 65_521;
    const EMPTY: Self = Self { low: 0, high: 0, len: 0 };

    /// The sums of at most `BUFFER` bytes cannot overflow.
    fn of(bytes: &[u8]) -> Self {
        let add = |(low, high), &byte| (low + u64::from(byte), high + low + u64::from(byte));
        let (low, high) = bytes.iter().fold((0, 0), add);
        Self { low: low % Self::MODULUS, high: high % Self::MODULUS, len: bytes.len() as u64 }
    }

    fn then(self, next: Self) -> Self {
        Self {
            low: (self.low + next.low) % Self::MODULUS,
            high: (self.high + next.high + next.len % Self::MODULUS * self.low) % Self::MODULUS,
            len: self.len + next.len,
        }
    }

    fn value(self) -> u64 {
        (((self.high + self.len) % Self::MODULUS) << 16) | ((self.low + 1) % Self::MODULUS)
    }
}
