//! A file for each kind of report. A tally takes timelines one by one, and keeps none of them.

mod async_nesting;
mod call_work;
mod calls;
mod counters;
mod critical_path;
mod endings;
mod marks;
mod range_stats;
mod range_tally;
mod ranges;
mod ranks;
mod shares;
mod slowest;
mod threads;
mod totals;

pub use async_nesting::fold_recursion;
pub use call_work::CallWork;
pub use calls::{CallGroup, CallStats, CallTally, calls};
pub use counters::{CounterStats, CounterTally};
pub use critical_path::{PathStep, StepKind, critical_path};
pub use marks::{MarkStats, MarkTally};
pub use range_stats::{RangeReport, RangeStats};
pub use ranges::{RangeTally, ranges, ranges_by_exact_name};
pub use ranks::{Arrival, RankStats, RankTally};
pub use shares::{Share, Shares};
pub use slowest::{Part, Slow, Spent, slowest};
pub use threads::{ThreadStats, selected_threads, threads, unclosed_on_threads};
pub use totals::{CallSums, Ledger, PartRows, RangeSums, TaskSums, Totals};
