//! Finds out, before the first trace is summed up, whether a field's numbers go into buckets.

use std::path::{Path, PathBuf};

use nvtx_analysis::{Selection, Survey};
use nvtx_model::Timeline;
use parking_lot::Mutex;

use crate::reader::{ROWS_IN_CACHE, Reader, each_file};

/// A single file of up to this many bytes is kept, and not read again.
const SMALL: u64 = 64 << 20;

/// The timelines that were read for that, and will not be read again.
#[derive(Default)]
pub struct Held(Mutex<Vec<(PathBuf, Timeline)>>);

impl Held {
    /// Settles the grouping of `selection`. `look` adds a timeline to a survey. A single file is kept
    /// whatever its size if it `is_needed_whole`.
    pub fn settling(
        selection: &mut Selection<'_>,
        files: &[PathBuf],
        is_needed_whole: bool,
        look: impl Fn(&mut Survey, &Timeline, &Selection<'_>) + Sync,
    ) -> anyhow::Result<Self> {
        let Some(grouping) = selection.grouping.filter(|&by| Survey::is_needed(by)) else {
            return Ok(Self::default());
        };
        let (survey, mut held) = (Mutex::new(Survey::default()), Vec::new());
        let look = |timeline: &Timeline| look(&mut survey.lock(), timeline, selection);
        let read = |reader: &Reader<'_>| {
            let is_small = || reader.path.metadata().is_ok_and(|file| file.len() <= SMALL);
            if !can_reread(reader.path) || files.len() == 1 && (is_needed_whole || is_small()) {
                return reader.timeline().inspect(look).map(Some);
            }
            if !survey.lock().needs_buckets() {
                reader.parts(ROWS_IN_CACHE, &mut (), |part, _| {
                    look(part);
                    Ok(())
                })?;
                reader.keep_quiet();
            }
            Ok(None)
        };
        each_file(files, read, |file, timeline| {
            held.extend(timeline.map(|timeline| (file.to_owned(), timeline)));
            Ok(())
        })?;
        let in_buckets = survey.into_inner().needs_buckets();
        selection.grouping = Some(nvtx_analysis::Grouping { in_buckets, ..grouping });
        Ok(Self(Mutex::new(held)))
    }

    /// The timeline of `file`, if it was kept.
    pub fn take(&self, file: &Path) -> Option<Timeline> {
        let mut held = self.0.lock();
        held.iter().position(|(own, _)| own == file).map(|place| held.remove(place).1)
    }
}

fn can_reread(file: &Path) -> bool {
    file.is_file() && file != Path::new(nvtx_formats::STDIN)
}
