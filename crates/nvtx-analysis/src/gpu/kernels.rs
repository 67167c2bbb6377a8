//! GPU work summed up by name.

use std::time::Duration;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};
use nvtx_model::{GpuKind, Range, Timeline, nanos};

use crate::figures::{Distribution, Durations, duration};
use crate::select::gpu::{Filter, launcher};
use crate::select::{Group, Item, Selection};

/// The kernels, copies, memsets or graphs of one name.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct KernelStats {
    /// Their whole name.
    pub name: String,
    /// What they are.
    pub kind: GpuKind,
    /// Their value of the field that splits rows.
    pub group: Option<Group>,
    /// Their count and durations.
    pub durations: Distribution,
    /// From each launch's return to the start on the GPU. Those without a launch are left out.
    pub delays: Distribution,
    /// The bytes of those that say, and the time that those took.
    pub bytes: Option<(u128, Duration)>,
    /// The sites of the innermost ranges that launched them, each with its time, the most first.
    pub launchers: Vec<(String, Duration)>,
}

#[derive(Debug, Default)]
struct Tally {
    durations: Durations,
    delays: Durations,
    bytes: Option<(u128, u128)>,
    /// Nanoseconds by the place of a launcher's name.
    launchers: HashMap<usize, u128>,
}

/// Pools the GPU work of any number of timelines.
#[derive(Debug, Default)]
pub struct KernelTally {
    rows: IndexMap<(String, GpuKind, Option<Group>), Tally, RandomState>,
    launchers: IndexSet<String, RandomState>,
}

impl KernelTally {
    /// Adds the selected work of `timeline`.
    pub fn add(&mut self, timeline: &Timeline, selection: &Selection<'_>) {
        let mut filter = Filter::new(timeline, selection);
        let (mut rows, mut sites) = (HashMap::default(), HashMap::default());
        for work in timeline.gpu_work().filter(|&work| filter.has(work)) {
            let value = selection.grouping.and_then(|grouping| grouping.value(Item::Gpu(work)));
            let row = *rows.entry((work.name_number(), work.kind(), value)).or_insert_with(|| {
                let group =
                    selection.grouping.zip(value).map(|(grouping, value)| grouping.group(value));
                let entry = self.rows.entry((work.name().to_owned(), work.kind(), group));
                let row = entry.index();
                entry.or_default();
                row
            });
            let (tally, time) = (&mut self.rows[row], nanos(work.duration()));
            tally.durations.push(time);
            work.launch_delay().inspect(|&delay| tally.delays.push(nanos(delay)));
            if let Some(bytes) = work.bytes() {
                let sums = tally.bytes.get_or_insert_default();
                *sums = (sums.0 + u128::from(bytes), sums.1 + u128::from(time));
            }
            let forward = work.forward();
            if let Some(range) = forward.or_else(|| launcher(work)) {
                let name =
                    *sites.entry((range.site_position(), forward.is_some())).or_insert_with(|| {
                        self.launchers
                            .insert_full(launcher_name(range, forward.is_some(), selection))
                            .0
                    });
                *tally.launchers.entry(name).or_default() += u128::from(time);
            }
        }
    }

    /// Works out the figures. The largest total comes first.
    pub fn finish(self) -> Vec<KernelStats> {
        let rows = self.rows.into_iter().map(|((name, kind, group), tally)| {
            let named =
                |(name, time): (usize, u128)| (self.launchers[name].clone(), duration(time));
            let mut launchers: Vec<_> = tally.launchers.into_iter().map(named).collect();
            launchers.sort_unstable_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
            KernelStats {
                name,
                kind,
                group,
                durations: Distribution::of(tally.durations),
                delays: Distribution::of(tally.delays),
                bytes: tally.bytes.map(|(bytes, time)| (bytes, duration(time))),
                launchers,
            }
        });
        let mut rows: Vec<_> = rows.collect();
        rows.sort_by_key(|row| std::cmp::Reverse(row.durations.sum()));
        rows
    }
}

fn launcher_name(range: Range<'_>, is_forward: bool, selection: &Selection<'_>) -> String {
    let name = selection.naming.name(range.name(), range.template());
    if is_forward { format!("backward of {name}") } else { name.into_owned() }
}
