//! Puts the files of one run on one clock.

use std::collections::BTreeMap;

use crate::place::Place;
use crate::query::nanos;
use crate::tables::Timeline;
use crate::text::{Printable, Readable};

/// A recording's own start counts if its first range comes this soon after. Else time 0 is only an origin.
const HOUR: u64 = 3_600_000_000_000;
/// Times past this count from 1970, as those of older PyTorch traces do.
const YEAR_2001: u64 = 1_000_000_000_000_000_000;
/// The files of a host keep its one clock, unless their offsets differ by more than this.
const SAME_CLOCK: i128 = 5_000_000;

/// When one file was recorded.
#[derive(Clone, Debug)]
pub struct Extent {
    name: String,
    host: Option<String>,
    wall_clock: Option<u64>,
    start: u64,
    end: u64,
    /// The ends of the ranges to align on, in the first process that has any.
    meetings: Vec<u64>,
}

impl Extent {
    /// That of the file `name`, which holds `timeline`.
    pub fn of(name: String, timeline: &Timeline, align_on: Option<&str>) -> Self {
        let samples = timeline
            .counters
            .iter()
            .flat_map(|row| row.samples.first().into_iter().chain(row.samples.last()));
        let spans = (!timeline.spans.is_empty()).then_some([timeline.extent.0, timeline.extent.1]);
        let calls = timeline.calls.iter().map(|call| call.start);
        let gpu = &timeline.gpu;
        let gpu = (gpu.work.iter().flat_map(|work| [work.start, work.end]))
            .chain(gpu.calls.iter().map(|call| call.start));
        let times = samples.map(|&(time, _)| time).chain(spans.into_iter().flatten());
        let times = times.chain(calls).chain(gpu);
        let (first, last) = (times.clone().min().unwrap_or(0), times.max().unwrap_or(0));
        let sources = timeline.sources.values();
        let exit = sources.clone().filter_map(|source| Some(source.ending?.0)).max();

        let mut named = align_on
            .into_iter()
            .flat_map(|name| {
                timeline
                    .ranges()
                    .filter(move |range| range.name() == name || range.template() == Some(name))
            })
            .peekable();
        let pid = named.peek().map(|range| range.thread().id().pid);
        let named =
            named.filter(|range| Some(range.thread().id().pid) == pid && !range.is_cut_short());
        Self {
            name,
            host: timeline.processes().find_map(|process| process.host()).map(str::to_owned),
            wall_clock: sources
                .clone()
                .find_map(|source| source.wall_clock)
                .or((first > YEAR_2001).then_some(0)),
            start: if exit.is_some() && first < HOUR { 0 } else { first },
            end: last.max(exit.unwrap_or(0)),
            meetings: named.filter_map(|range| range.end().map(nanos)).collect(),
        }
    }

    fn origin(&self) -> i128 {
        self.wall_clock.unwrap_or(0).into()
    }
}

/// The places of some files, and what to tell the user about them.
#[derive(Clone, Debug)]
pub struct Alignment {
    /// One for each file.
    pub places: Vec<Place>,
    /// What was done, a line each.
    pub notes: Vec<String>,
}

impl Alignment {
    /// Files whose times overlap by the wall clock are one run, and each run starts at zero. If there is
    /// a range to `align_on`, all are one run in which its ends coincide.
    ///
    /// # Errors
    ///
    /// If a file lacks that range.
    pub fn of(files: &[Extent], align_on: Option<&str>) -> Result<Self, String> {
        let mut places = vec![Place::default(); files.len()];
        let mut notes = Vec::new();
        if let Some(name) = align_on {
            let offsets = offsets(files, name)?;
            notes.push(format!(
                "aligned {} files on the ends of `{}`",
                files.len(),
                Printable(name)
            ));
            for ((file, place), offset) in files.iter().zip(&mut places).zip(offsets) {
                place.offset = offset;
                let by = Readable(std::time::Duration::from_nanos(offset.unsigned_abs() as u64));
                let host = file.host.as_ref().map_or(String::new(), |host| format!(" on {host}"));
                let note = match file.wall_clock.and(files[0].wall_clock) {
                    Some(_) => format!(
                        "{}{host}: offset {}{by}",
                        file.name,
                        if offset < 0 { '-' } else { '+' }
                    ),
                    None => format!("{}{host}: no clock to give an offset from", file.name),
                };
                notes.push(Printable(&note).to_string());
            }
        }

        let start = |file: usize, places: &[Place]| {
            files[file].origin() + places[file].offset + i128::from(files[file].start)
        };
        let mut order = Vec::from_iter(0..files.len());
        order.sort_by_key(|&file| start(file, &places));
        // The run that is open, with its start and how far it reaches.
        let (mut open, mut runs) = (None::<(usize, i128, i128)>, 0);
        for file in order {
            let (from, extent) = (start(file, &places), &files[file]);
            let has_clock = extent.wall_clock.is_some() || align_on.is_some();
            let joined =
                open.filter(|&(.., reached)| has_clock && (from <= reached || align_on.is_some()));
            let (run, zero, reached) = joined.unwrap_or((runs, from, from));
            runs += usize::from(joined.is_none());
            if has_clock {
                open = Some((run, zero, reached.max(from + i128::from(extent.end - extent.start))));
            }
            (places[file].run, places[file].shift) = (run, from - zero - i128::from(extent.start));
        }
        if align_on.is_none() && files.len() > 1 {
            notes.push(summary(
                files.len(),
                runs,
                files.iter().filter(|file| file.wall_clock.is_none()).count(),
            ));
        }
        Ok(Self { places, notes })
    }
}

fn summary(files: usize, runs: usize, clockless: usize) -> String {
    let timed = match (files - clockless, runs - clockless) {
        (0 | 1, _) => None,
        (files, 1) => Some(format!("{files} files overlap in time, and are lined up as one run")),
        (files, runs) => Some(format!(
            "{files} files are {runs} runs that do not overlap in time, so each run starts at zero"
        )),
    };
    let others = match clockless {
        0 => None,
        1 => Some("1 file has no clock, so it starts at zero".to_owned()),
        _ => Some(format!("{clockless} files have no clock, so each starts at zero")),
    };
    Vec::from_iter(timed.into_iter().chain(others)).join("; ")
}

/// What to add to each file's wall clock, so that its ranges end when the first file's do.
fn offsets(files: &[Extent], name: &str) -> Result<Vec<i128>, String> {
    let median = |mut values: Vec<i128>| {
        values.sort_unstable();
        values[values.len() / 2]
    };
    if let Some(file) = files
        .iter()
        .find(|file| file.meetings.len() != files[0].meetings.len() || file.meetings.is_empty())
    {
        let (own, wanted) = (file.meetings.len(), files[0].meetings.len().max(1));
        return Err(format!(
            "{}: cannot align on `{name}`: it has {own} such ranges that closed, and needs {wanted}",
            file.name
        ));
    }
    let mut offsets = Vec::from_iter(files.iter().map(|file| {
        let gaps = files[0]
            .meetings
            .iter()
            .zip(&file.meetings)
            .map(|(&first, &own)| i128::from(first) - i128::from(own));
        median(gaps.collect()) + files[0].origin() - file.origin()
    }));
    let mut hosts: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (place, file) in files.iter().enumerate().filter(|(_, file)| file.wall_clock.is_some()) {
        file.host.iter().for_each(|host| hosts.entry(host).or_default().push(place));
    }
    for own in hosts.into_values() {
        let common =
            if own[0] == 0 { 0 } else { median(own.iter().map(|&file| offsets[file]).collect()) };
        if own.iter().all(|&file| (offsets[file] - common).abs() <= SAME_CLOCK) {
            own.into_iter().for_each(|file| offsets[file] = common);
        }
    }
    Ok(offsets)
}
