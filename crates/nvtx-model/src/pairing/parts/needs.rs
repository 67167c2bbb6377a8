//! The rows that must be carried with a row, though it does not point to them.

use foldhash::HashMap;

use crate::pairing::context::{JobId, RunId};
use crate::pairing::threads::Threads;
use crate::tables::{Id, RunRow, SpanId};

#[derive(Default)]
pub(super) struct Needs {
    pub run_of_span: Vec<Option<RunId>>,
    pub job_of_span: Vec<Option<JobId>>,
    /// A continued range and its sequel, both ways.
    pub partners: HashMap<SpanId, SpanId>,
    /// The runs that stand for a future, and for a call without a range: the first, and the first that shows.
    pub face_of_job: Vec<[Option<RunId>; 2]>,
    pub face_of_call: Vec<[Option<RunId>; 2]>,
}

impl Needs {
    pub(super) fn of(Threads { timeline, links, continued, .. }: &Threads) -> Self {
        let spans = if links.jobs.is_empty() { 0 } else { timeline.spans.len() };
        let mut needs = Self {
            run_of_span: vec![None; spans],
            job_of_span: vec![None; spans],
            partners: continued.iter().flat_map(|&(a, b)| [(a, b), (b, a)]).collect(),
            face_of_job: vec![[None; 2]; links.jobs.len()],
            face_of_call: vec![[None; 2]; timeline.calls.len()],
        };
        for (id, job) in JobId::all(links.jobs.len()).zip(&links.jobs) {
            job.async_span.inspect(|span| needs.job_of_span[span.get()] = Some(id));
        }
        let start = |&run: &RunId| {
            let RunRow { span, start, .. } = links.runs[run].row;
            span.map_or(start, |span| timeline.spans[span].start)
        };
        for (id, run) in RunId::all(links.runs.len()).zip(&links.runs) {
            let offer = |faces: &mut [Option<RunId>; 2]| {
                for face in &mut faces[..1 + usize::from(run.row.span.is_some())] {
                    *face = face.iter().copied().chain([id]).min_by_key(start);
                }
            };
            let job = &links.jobs[run.job];
            run.row.span.inspect(|span| needs.run_of_span[span.get()] = Some(id));
            if job.is_future() {
                offer(&mut needs.face_of_job[run.job.get()]);
            }
            if let Some(call) = job.call.filter(|&call| timeline.calls[call].span.is_none())
                && !job.is_async()
            {
                offer(&mut needs.face_of_call[call.get()]);
            }
        }
        needs
    }
}
