//! The figures of single ranges that Parquet tables hold.

use nvtx_analysis::Shares;
use nvtx_trace::stats;

use crate::programs::{Ties, random_trace};

#[test]
fn the_shares_of_ranges_add_up_to_the_report() {
    let mut has_recursion = false;
    for seed in 0..100 {
        let trace = random_trace(seed, Ties::Any);
        let shares = Shares::of(&trace);
        for row in stats::ranges(&trace).rows() {
            let key = (row.key.domain(), row.key.name(), row.key.kind());
            let own = trace
                .ranges()
                .filter(|&range| (range.domain(), shares.name(range), range.kind()) == key);
            let times = own.filter_map(|range| {
                Some(shares.of_range(range).times(range.duration()?.as_nanos() as u64))
            });
            let sum = |time: usize| times.clone().map(|times| u128::from(times[time])).sum();
            let expected =
                [row.durations.sum(), row.inclusive, row.exclusive].map(|time| time.as_nanos());
            let sums: [u128; 3] = [0, 1, 2].map(sum);
            assert_eq!(sums, expected, "seed {seed}, {key:?}");
            has_recursion |= row.inclusive < row.durations.sum();
        }
    }
    assert!(has_recursion);
}
