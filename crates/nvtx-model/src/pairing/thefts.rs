//! Finds where a thread, waiting in one call's work, ran a task of another call.
//!
//! That time is the other call's. A call does keep, in its own range, the tasks of the calls that
//! were opened in it.

use super::context::{LayerId, Work};
use super::links::Links;
use crate::tables::{CallId, Id, OPEN, TheftRow, Timeline};

pub(super) fn find(timeline: &mut Timeline, links: &mut Links) {
    let Links { layers, runs, jobs, stand_ins, .. } = links;
    let Timeline { calls, thefts, spans, .. } = timeline;
    let mut is_stolen = vec![false; if stand_ins.is_empty() { 0 } else { runs.len() }];
    let is_inside = |inner: CallId, outer: CallId| {
        std::iter::successors(Some(inner), |&call| calls[call].parent).any(|call| call == outer)
    };
    for top in LayerId::all(layers.len()) {
        let (Work::Run(id), Some(_)) = (layers[top].work, layers[top].below) else { continue };
        let (run, job) = (runs[id].row, &jobs[runs[id].job]);
        let Some(thief) =
            job.call.filter(|_| !job.is_async() && run.start < run.end && run.end != OPEN)
        else {
            continue;
        };
        let before = thefts.len();
        while let Some(below) = layers[top].below {
            let (victim, is_own_range) = match layers[below].work {
                Work::Run(run) => (jobs[runs[run].job].call, jobs[runs[run].job].is_async()),
                Work::Call(call) => (Some(call), true),
                Work::Capture { .. } => (None, false),
            };
            if victim.is_some_and(|call| call == thief || is_own_range && is_inside(thief, call)) {
                break;
            }
            thefts.extend(victim.map(|call| TheftRow {
                track: run.track,
                call,
                start: run.start,
                end: run.end,
            }));
            // Later walks through this layer skip what it has already taken from.
            layers[top].below = layers[below].below;
        }
        if let Some(is_stolen) = is_stolen.get_mut(id.get()) {
            *is_stolen = thefts.len() > before;
        }
    }
    for &(_, stand_in, below) in stand_ins.iter().rev().filter(|(run, ..)| !is_stolen[run.get()]) {
        spans[below].innermost += spans[stand_in].innermost;
    }
}
