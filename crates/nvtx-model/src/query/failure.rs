//! What a failed assertion says.

use std::collections::BTreeSet;
use std::fmt::{Display, Write};

use super::views::Range;
use crate::tables::Timeline;

/// A failure shows at most this much of the tree.
const TREE_LINES: usize = 200;

impl Timeline {
    /// The three names that are most like `wanted`. One that contains it is as like as can be.
    fn nearest_names(&self, wanted: &str) -> Vec<&str> {
        let names: BTreeSet<_> =
            self.ranges().map(Range::name).filter(|&name| name != wanted).collect();
        let mut names: Vec<_> = names.into_iter().collect();
        names
            .sort_by_cached_key(|name| (!name.contains(wanted), strsim::levenshtein(name, wanted)));
        names.truncate(3);
        names
    }

    #[track_caller]
    pub(super) fn fail(&self, expectation: impl Display, missed_name: Option<&str>) -> ! {
        let mut message = expectation.to_string();
        if let Some((name, count)) =
            self.outside.iter().find(|(name, _)| Some(&**name) == missed_name)
        {
            let ranges = crate::text::counted(*count, "range");
            let _ = write!(
                message,
                "\n{ranges} named {name:?} ran outside the capture, on another thread; if this test \
                 spawned that work, wrap the job in `nvtx_task!`"
            );
        }
        let nearest = missed_name.map(|name| self.nearest_names(name)).unwrap_or_default();
        if !nearest.is_empty() {
            let _ = write!(message, "\nnearest names: {nearest:?}");
        }
        let tree = self.tree().to_string();
        message.push_str(if tree.is_empty() { "\nthe trace is empty" } else { "\nthe trace:" });
        for line in tree.lines().take(TREE_LINES) {
            let _ = write!(message, "\n  {line}");
        }
        if let more @ 1.. = tree.lines().skip(TREE_LINES).count() {
            let _ = write!(message, "\n  … and {more} more lines");
        }
        panic!("{message}");
    }
}
