//! What decides who owns an event.

use crate::pairing::context::{JobId, LayerId, Work};
use crate::pairing::links::Links;
use crate::tables::CallId;

/// What one event begins, and another refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Handle {
    Range(u64),
    Resource(u64),
    Key(u64),
    Replay(u32),
}

/// What an event's ownership follows.
#[derive(Clone, Copy, Debug)]
pub(super) enum Cause {
    Place(Option<LayerId>),
    Call(CallId),
    Job(JobId),
    /// Whatever began this; or the place, if that was before the capture.
    Handle(Handle, Option<LayerId>),
    /// The next event, whose field it is.
    Next,
    Always,
}

impl Links {
    /// The innermost run or capture at a layer.
    pub(super) fn acting_layer(&self, layer: Option<LayerId>) -> Option<LayerId> {
        let mut layers = std::iter::successors(layer, |&layer| self.layers[layer].below);
        layers.find(|&layer| !matches!(self.layers[layer].work, Work::Call(_)))
    }

    pub(super) fn actor(&self, layer: Option<LayerId>) -> Option<Work> {
        self.acting_layer(layer).map(|layer| self.layers[layer].work)
    }
}
