//! Joins the points of each flow into edges.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use nvtx_model::{Point, Spans, Symbol, ThreadId, Time};

use super::pairs::Scoped;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Start,
    Step,
    End,
    /// An end that belongs to the next range of its thread, not to the one around it.
    EndAtNext,
}

struct Stop {
    flow: usize,
    part: Part,
    /// Its domain and name.
    names: [Symbol; 2],
    at: Point,
}

#[derive(Default)]
pub(super) struct Flows {
    ids: IndexSet<(Scoped, Symbol), RandomState>,
    stops: Vec<Stop>,
    /// When each thread's pushed ranges begin.
    starts: HashMap<ThreadId, Vec<Time>>,
}

impl Flows {
    /// `flow` is an id, with the name that its stops share.
    pub(super) fn add(
        &mut self,
        flow: (Scoped, Symbol),
        part: Part,
        names: [Symbol; 2],
        at: Point,
    ) {
        self.stops.push(Stop { flow: self.ids.insert_full(flow).0, part, names, at });
    }

    pub(super) fn see_range(&mut self, start: Point) {
        self.starts.entry(start.thread).or_default().push(start.time);
    }

    /// A point with no other to join makes no edge. PyTorch writes one for each call of CUDA.
    pub(super) fn finish(mut self, spans: &mut Spans) {
        if self.stops.iter().any(|stop| stop.part == Part::EndAtNext) {
            self.starts.values_mut().for_each(|starts| starts.sort_unstable());
        }
        self.stops.sort_by_key(|stop| (stop.flow, stop.at.time));
        for stops in self.stops.chunk_by(|a, b| a.flow == b.flow) {
            // A GPU's clock can put an end before its start.
            let mut from = stops.iter().find(|stop| stop.part == Part::Start);
            for stop in stops {
                if let Some(from) = from.filter(|_| stop.part != Part::Start) {
                    spans.edge(from.names[0], from.names[1], from.at, self.bound(stop));
                }
                if matches!(stop.part, Part::Start | Part::Step) {
                    from = Some(stop);
                }
            }
        }
    }

    fn bound(&self, &Stop { part, at, .. }: &Stop) -> Point {
        let starts = self.starts.get(&at.thread).filter(|_| part == Part::EndAtNext);
        let next = starts.and_then(|all| all.get(all.partition_point(|&start| start < at.time)));
        Point { time: next.copied().unwrap_or(at.time), ..at }
    }
}
