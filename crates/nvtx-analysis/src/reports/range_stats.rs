//! What is known of the ranges of one row.

use std::sync::Arc;
use std::time::Duration;

use nvtx_model::GpuTotals;

use crate::figures::{Distribution, PayloadSum};
use crate::select::RangeKey;

/// The ranges of one domain, name and kind.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RangeStats {
    /// Which ranges.
    pub key: RangeKey,
    /// The count and the durations of those that closed, at every level of recursion, each less its
    /// [stolen](Self::stolen) time.
    pub durations: Distribution,
    /// Their time, with none counted twice.
    ///
    /// A pushed range adds nothing while another of this name is open on its thread, and neither does
    /// an async function while it is awaited by itself. Other threads and other tasks do add.
    pub inclusive: Duration,
    /// The sum of their [own times](nvtx_model::Range::exclusive).
    pub exclusive: Duration,
    /// The part of [`inclusive`](Self::inclusive) that was [on a CPU](nvtx_model::Range::cpu_time);
    /// `None` unless that is known of all.
    pub cpu: Option<Duration>,
    /// Likewise the part in which they were ready to run, but had no CPU.
    pub preempted: Option<Duration>,
    /// The part of that which is in [`exclusive`](Self::exclusive). Only the gate needs it.
    #[doc(hidden)]
    pub exclusive_preempted: Option<Duration>,
    /// Their [GPU work](nvtx_model::Range::gpu_work), with none counted twice; `None` if the trace has
    /// no GPU activity.
    pub gpu: Option<GpuTotals>,
    /// The GPU time of PyTorch's backward pass, for the operators that they ran forward.
    pub backward_gpu: Duration,
    /// How many never closed.
    pub unclosed: u64,
    /// How many of those that count were ended by their process's clean exit.
    pub cut_short: u64,
    /// The time in which their threads, waiting inside them, ran tasks of other calls. It is in none of
    /// their other times.
    pub stolen: Duration,
    /// How many have the outcome `error`. A future counts once, however often it was polled.
    pub errors: u64,
    /// Likewise the outcome `panic`.
    pub panics: u64,
    /// Likewise the outcome `cancelled`.
    pub cancelled: u64,
    /// The source file and line of the first that has them.
    pub location: Option<(Arc<str>, u32)>,
    /// Their count, but for polls that another range stands for.
    pub(crate) steady_count: u64,
    pub(super) payloads: Option<PayloadSum>,
}

impl RangeStats {
    /// The sum of the payloads, if there are any. A future's counts once however often it was polled,
    /// and the call indices that tasks carry by default do not count.
    #[must_use]
    pub fn payload_sum(&self) -> Option<f64> {
        self.payloads.map(PayloadSum::as_f64)
    }

    /// That sum for each second of [`inclusive`](Self::inclusive) time.
    #[must_use]
    pub fn payload_rate(&self) -> Option<f64> {
        let sum = self.payload_sum().filter(|_| !self.inclusive.is_zero())?;
        Some(sum * 1e9 / self.inclusive.as_nanos() as f64)
    }

    /// The sum of the payloads, without rounding.
    #[doc(hidden)]
    pub fn exact_payload_sum(&self) -> Option<PayloadSum> {
        self.payloads
    }
}

/// What [`stats::ranges`](crate::ranges()) returns.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RangeReport {
    pub(super) rows: Vec<RangeStats>,
    pub(crate) lost: u64,
    pub(crate) is_cut_off: bool,
    /// How a process ended that crashed, or exited with an error.
    pub(crate) failure: Option<nvtx_model::Ending>,
}

impl RangeReport {
    /// A row for each domain, site and kind, the largest inclusive time first.
    #[must_use]
    pub fn rows(&self) -> &[RangeStats] {
        &self.rows
    }

    /// The first of the [`rows`](Self::rows) with this name, in any domain.
    #[must_use]
    pub fn named(&self, name: &str) -> Option<&RangeStats> {
        self.rows.iter().find(|row| row.key.name() == name)
    }
}
