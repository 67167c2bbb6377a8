//! The views. They lead to one another, so they are declared here and get their methods elsewhere.

use std::hash::{Hash, Hasher};

use crate::tables::{CallId, CounterId, Id, SiteRow, SpanId, SpanRow, TaskId, Timeline, TrackId};

/// Declares views that have the identity of the row that they show. One may hold rows that it often needs.
macro_rules! views {
    ($($(#[$doc:meta])+ $view:ident($id:ty $(, $held:ident: $type:ty = $find:expr)*);)+) => {$(
        $(#[$doc])+
        #[derive(Clone, Copy)]
        pub struct $view<'a> {
            pub(super) timeline: &'a Timeline,
            pub(super) row_id: $id,
            $(pub(super) $held: &'a $type,)*
        }

        impl PartialEq for $view<'_> {
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self.timeline, other.timeline) && self.row_id == other.row_id
            }
        }

        impl Eq for $view<'_> {}

        impl Hash for $view<'_> {
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.row_id.hash(state);
            }
        }

        impl<'a> $view<'a> {
            #[inline]
            pub(super) fn new(timeline: &'a Timeline, row_id: $id) -> Self {
                Self { timeline, row_id, $($held: $find(timeline, row_id)),* }
            }

            /// A small number that tells this one from the others of its timeline.
            #[doc(hidden)]
            #[inline]
            pub fn position(self) -> usize {
                self.row_id.get()
            }
        }
    )+};
}

views! {
    /// A named span of time.
    Range(SpanId, row: SpanRow = Timeline::row_of, site: SiteRow = Timeline::site_of);
    /// A named instant.
    Mark(SpanId, row: SpanRow = Timeline::row_of, site: SiteRow = Timeline::site_of);
    /// One run of a `color = auto` range, with all the work that it caused.
    ///
    /// A job that was wrapped outside any call has a call to itself, without a range. If calls are
    /// opened in that job, they take its place, and only the job's task and ranges still lead to it.
    Call(CallId);
    /// One run of a wrapped closure, or the whole life of a wrapped future.
    Task(TaskId);
    /// A thread of a trace. It prints as its name, or as `thread 1234` if it has none.
    Thread(TrackId);
    /// A counter of one process, with its samples.
    Counter(CounterId);
    /// A kernel, a copy, a memset or a whole CUDA graph, as it ran on a stream.
    GpuWork(usize);
    /// A queue of one process's work on one device.
    GpuStream(usize);
    /// A call of CUDA's runtime or driver.
    CudaCall(usize);
}

/// A process of a trace.
#[derive(Clone, Copy)]
pub struct Process<'a> {
    pub(super) timeline: &'a Timeline,
    pub(super) pid: u32,
}
