//! The figures of single ranges that Parquet tables hold.

use nvtx_analysis::Shares;
use nvtx_trace::{Range, stats};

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
            let sum = |share: fn(&Shares, Range<'_>) -> Option<u64>| {
                u128::from(own.clone().filter_map(|range| share(&shares, range)).sum::<u64>())
            };
            let expected =
                [row.durations.sum(), row.inclusive, row.exclusive].map(|time| time.as_nanos());
            let sums = [sum(Shares::duration), sum(Shares::inclusive), sum(Shares::exclusive)];
            assert_eq!(sums, expected, "seed {seed}, {key:?}");
            has_recursion |= row.inclusive < row.durations.sum();
        }
    }
    assert!(has_recursion);
}
