//! Ranking.

use std::cmp::Ordering;

/// Keeps the first `count` of `rows` by `order`, sorted, without sorting the rest.
pub fn keep_top<T>(rows: &mut Vec<T>, count: usize, order: impl Fn(&T, &T) -> Ordering) {
    if count < rows.len() {
        rows.select_nth_unstable_by(count, &order);
        rows.truncate(count);
    }
    rows.sort_unstable_by(order);
}
