//! Finds the ranges that are gone with nothing in their place.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Duration;

use super::change::{Change, Side};

/// New ranges stand for one that is gone if they take at least this part of its time.
const STAND_IN: u32 = 4;

/// Those that took at least `floor`. A new range's time stands for only as much as it is.
pub(super) fn unreplaced(changes: &[Change], floor: Duration) -> Vec<&Change> {
    let time = |side: Option<Side>| side.map(|side| side.inclusive).unwrap_or_default();
    // One that merely comes and goes is not always on one side and mostly missing from the other.
    let only_in = |here: Option<Side>, there: Option<Side>| match (here, there) {
        (Some(here), None) => here.count > 0.0,
        (Some(here), Some(there)) => here.is_in_every_run && there.count == 0.0,
        (None, _) => false,
    };
    let new = changes.iter().filter(|change| only_in(change.new, change.base));
    let mut spare: BinaryHeap<Duration> = new.map(|change| time(change.new)).collect();
    let mut gone: Vec<&Change> =
        changes.iter().filter(|change| only_in(change.base, change.new)).collect();
    gone.retain(|change| time(change.base) >= floor);
    gone.sort_by_key(|change| Reverse(time(change.base)));

    let mut left: Duration = spare.iter().sum();
    gone.retain(|change| {
        let (time, mut found) = (time(change.base), Duration::ZERO);
        if spare.is_empty() || left < time / STAND_IN {
            return true;
        }
        while let Some(piece) = spare.pop() {
            found += piece;
            if found >= time / STAND_IN {
                break;
            }
        }
        left -= found;
        // Several ranges may have become one.
        if found >= time + time / 2 {
            spare.push(found - time);
            left += found - time;
        }
        false
    });
    gone
}
