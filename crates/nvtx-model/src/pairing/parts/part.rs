//! Finishes the tables of one window.

use std::sync::Arc;

use super::carry::{Carried, Counts};
use super::foresight::Foresight;
use crate::pairing::builder::TimelineBuilder;
use crate::pairing::finish;
use crate::tables::{Faults, Id, Seam, Seams, Timeline, Window};

/// The tables of one window of a trace, or of all of it, yet to be finished.
#[derive(Debug)]
pub struct Part {
    pub(super) builder: TimelineBuilder,
    pub(super) place: Option<Place>,
}

#[derive(Debug)]
pub(super) struct Place {
    pub foresight: Arc<Foresight>,
    pub from: u64,
    pub inherited: Counts,
    /// `None` for the last part.
    pub next: Option<Cut>,
}

#[derive(Debug)]
pub(super) struct Cut {
    pub time: u64,
    /// Its place among the foresight's.
    pub number: usize,
    pub carried: Carried,
}

impl Part {
    /// Its timeline. What is in other parts too has a [`Seam`], and counts in its last one. Its start
    /// and end are the true ones, and all other times are those within the window.
    pub fn finish(self) -> Timeline {
        let Self { mut builder, place } = self;
        let Some(Place { foresight, from, inherited, next }) = place else {
            return builder.finish();
        };
        let is_last = next.is_none();
        let Cut { time: to, number, carried } =
            next.unwrap_or(Cut { time: u64::MAX, number: 0, carried: Carried::default() });
        if is_last {
            finish::Exits::of(&mut builder.threads);
        }
        let own = Counts::of(&builder);
        foresight.inform(&mut builder, to);
        let all = Counts::of(&builder);

        let mut threads = builder.into_threads();
        let spans = Seams(seams(inherited.spans, &carried.spans, own.spans..all.spans));
        let calls = Seams(seams(inherited.calls, &carried.calls, 0..0));
        threads.links.seams = Seams(seams(inherited.runs, &carried.runs, own.runs..all.runs));
        threads.timeline.window = Window { from, to, spans, calls, ..Window::default() };
        finish::end_spans(&mut threads, &foresight.exits);
        foresight.close_spans(&mut threads, number, &carried.open_spans);
        foresight.close_runs(&mut threads, number, &carried.open_runs);
        for (span, _) in &threads.timeline.window.spans.0 {
            threads.sites.change(&mut threads.timeline.spans[*span], |site| site.has_seam = true);
        }

        let mut timeline = finish::relate(threads, &foresight.exits);
        timeline.extent.0 = foresight.start.unwrap_or(0);
        if !is_last {
            (timeline.faults, timeline.is_cut_off) = (Faults::default(), false);
        }
        timeline
    }
}

/// The first `inherited` rows of a table are from the part before, and those `carried` go on. Those
/// `foreseen` are only shown here, and get numbers that the next part does not ask for.
fn seams<I: Id>(
    inherited: usize,
    carried: &[I],
    foreseen: std::ops::Range<usize>,
) -> Vec<(I, Seam)> {
    let earlier = |row: I| (row, Seam { before: Some(row.get() as u32), after: None });
    let mut seams = Vec::from_iter(I::all(inherited).map(earlier));
    for (row, number) in carried.iter().copied().chain(foreseen.map(I::new)).zip(0..) {
        if row.get() < inherited {
            seams[row.get()].1.after = Some(number);
        } else {
            seams.push((row, Seam { before: None, after: Some(number) }));
        }
    }
    seams
}
