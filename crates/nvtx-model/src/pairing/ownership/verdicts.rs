//! Judges each layer, call and job, once all events are known.

use foldhash::HashMap;

use super::cause::{Cause, Handle};
use crate::pairing::context::{JobId, LayerId, Work};
use crate::pairing::links::Links;
use crate::tables::{CallId, Id};

/// Whether each layer, call and job is the capture's.
pub(super) struct Verdicts<'a> {
    began: &'a HashMap<Handle, Cause>,
    layers: Vec<bool>,
    calls: Vec<bool>,
    pub(super) jobs: Vec<bool>,
}

impl<'a> Verdicts<'a> {
    pub(super) fn of(links: &Links, began: &'a HashMap<Handle, Cause>) -> Self {
        let [layers, calls, jobs] =
            [links.layers.len(), links.call_contexts.len(), links.jobs.len()]
                .map(|len| vec![false; len]);
        let mut verdicts = Self { began, layers, calls, jobs };
        // A coarse clock can sort an `enter` before its `submit`, and the next pass knows better. What
        // is owned stays owned, so the passes come to an end.
        loop {
            let before = verdicts.count();
            LayerId::all(links.layers.len()).for_each(|layer| verdicts.judge_layer(links, layer));
            CallId::all(verdicts.calls.len()).for_each(|call| _ = verdicts.judge_call(links, call));
            JobId::all(links.jobs.len()).for_each(|job| verdicts.judge_job(links, job));
            if verdicts.count() == before {
                return verdicts;
            }
        }
    }

    fn count(&self) -> usize {
        self.layers.iter().chain(&self.calls).chain(&self.jobs).filter(|&&owned| owned).count()
    }

    fn at(&self, layer: Option<LayerId>) -> bool {
        layer.is_some_and(|layer| self.layers[layer.get()])
    }

    fn judge_layer(&mut self, links: &Links, id: LayerId) {
        let layer = links.layers[id];
        self.layers[id.get()] = match layer.work {
            Work::Capture { .. } => true,
            Work::Call(_) => self.at(layer.below),
            Work::Run(run) => {
                let job = links.runs[run].job;
                self.judge_job(links, job);
                // A job from before the capture: a future that is polled here is awaited, but a closure
                // that runs here may be stolen.
                let is_awaited =
                    || links.actor(layer.below) == Some(Work::Capture { is_poll: true });
                self.jobs[job.get()] |= links.jobs[job].submit.is_none() && is_awaited();
                self.jobs[job.get()]
            }
        };
    }

    /// `None` for a call that began before the capture.
    fn judge_call(&mut self, links: &Links, call: CallId) -> Option<bool> {
        let context = links.call_contexts[call.get()]?;
        let parent = context.call.filter(|_| links.branches.contains(&call));
        self.calls[call.get()] |=
            match parent.filter(|parent| links.call_contexts[parent.get()].is_some()) {
                // Its parent's verdict may be a pass behind.
                Some(parent) => self.calls[parent.get()],
                None => self.at(context.layer),
            };
        Some(self.calls[call.get()])
    }

    fn judge_job(&mut self, links: &Links, id: JobId) {
        let job = &links.jobs[id];
        let Some(layer) = job.submit.map(|submit| submit.context.layer) else { return };
        let call = job.call.filter(|_| job.async_span.is_none());
        self.jobs[id.get()] |= match call.map(|call| self.judge_call(links, call)) {
            None => self.at(layer),
            Some(Some(owned)) => owned,
            // The call began before the capture did, so only the place can tell.
            Some(None) => match links.actor(layer) {
                Some(Work::Run(run)) => {
                    self.at(layer) && links.jobs[links.runs[run].job].call == call
                }
                _ => self.at(layer),
            },
        };
    }

    pub(super) fn owns(&self, mut cause: Cause) -> bool {
        // A handle's cause is a place or a replay, and replays that wait on each other are nobody's.
        for _ in 0..self.began.len() + 2 {
            cause = match cause {
                Cause::Place(layer) => return self.at(layer),
                Cause::Call(call) => return self.calls[call.get()],
                Cause::Job(job) => return self.jobs[job.get()],
                Cause::Next | Cause::Always => return true,
                Cause::Handle(handle, layer) => {
                    self.began.get(&handle).copied().unwrap_or(Cause::Place(layer))
                }
            };
        }
        false
    }
}
