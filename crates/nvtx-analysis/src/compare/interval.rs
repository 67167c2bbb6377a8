//! How far a change may be from what the runs show.
//!
//! This is Yuen's test: Welch's, on means without the highest and the lowest fifth of the runs, so
//! that a few disturbed runs neither move an interval nor widen it.

use std::fmt;

use foldhash::HashMap;

use super::student::critical_value;

/// The chance that any lower end of a comparison is too high, and that a given upper end is too low.
const RISK: f64 = 0.025;
/// More would barely narrow an interval.
const MOST_FREEDOM: f64 = 200.0;

/// The growth, in percent, that the runs leave possible. It prints as `-1.5% to +4.0%`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Interval {
    /// The least. It allows for the number of ranges that were compared.
    pub low: f64,
    /// The most.
    pub high: f64,
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let end = |percent: f64| match percent {
            ..1e5 => format!("{percent:+.1}%"),
            _ => "+∞%".to_owned(),
        };
        write!(f, "{} to {}", end(self.low), end(self.high))
    }
}

/// Multiplying first keeps a growth of exactly 10% from reading as a little more.
pub(super) fn percent(base: f64, new: f64) -> f64 {
    if base == new { 0.0 } else { (new - base) * 100.0 / base }
}

/// A figure in each run of one side, in ascending order. There is at least one.
#[derive(Debug)]
pub(super) struct Sample(Vec<f64>);

impl FromIterator<f64> for Sample {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut values = Vec::from_iter(values);
        values.sort_unstable_by(f64::total_cmp);
        Self(values)
    }
}

impl Sample {
    pub(super) fn median(&self) -> f64 {
        self.0[(self.0.len() - 1) / 2].midpoint(self.0[self.0.len() / 2])
    }

    fn trimmed(&self, scale: fn(f64) -> f64) -> Trimmed {
        let cut = self.0.len() / 5;
        let middle = &self.0[cut..self.0.len() - cut];
        let (least, most, kept) = (middle[0], middle[middle.len() - 1], middle.len() as f64);
        let mean = middle.iter().map(|&value| scale(value)).sum::<f64>() / kept;
        if least == most {
            return Trimmed { mean, kept, variance: 0.0 };
        }
        let clamped = || self.0.iter().map(|value| scale(value.clamp(least, most)));
        let centre = clamped().sum::<f64>() / self.0.len() as f64;
        let squares: f64 = clamped().map(|value| (value - centre).powi(2)).sum();
        Trimmed { mean, kept, variance: squares / (kept * (kept - 1.0)) }
    }
}

struct Trimmed {
    mean: f64,
    kept: f64,
    /// That of the mean.
    variance: f64,
}

/// The new side's mean less the base's.
struct Shift {
    size: f64,
    error: f64,
    freedom: u32,
}

impl Shift {
    /// `None` if neither side has a second run. One that has none is taken to scatter as the other.
    fn of(sides: &[Sample; 2], scale: fn(f64) -> f64) -> Option<Self> {
        let [base, new] = sides.each_ref().map(|side| side.trimmed(scale));
        let (variance, freedom) = match (&base, &new) {
            _ if base.kept == 1.0 && new.kept == 1.0 => return None,
            (one, many) | (many, one) if one.kept == 1.0 => {
                (many.variance * (1.0 + many.kept), many.kept - 1.0)
            }
            _ => {
                let sum = base.variance + new.variance;
                let share = |side: &Trimmed| (side.variance / sum).powi(2) / (side.kept - 1.0);
                (sum, 1.0 / (share(&base) + share(&new)))
            }
        };
        let freedom = (freedom.round().min(MOST_FREEDOM) as u32).max(1);
        Some(Self { size: new.mean - base.mean, error: variance.sqrt(), freedom })
    }
}

/// Makes the intervals of one comparison.
#[derive(Debug)]
pub(super) struct Confidence {
    /// For lower ends, and for upper ones.
    tails: [f64; 2],
    critical: HashMap<u32, [f64; 2]>,
}

impl Confidence {
    /// Any one of the `tests` can fail a gate, so they share the risk of a lower end. To pass, a range
    /// needs its own upper end, however many others there are. All `looks` share both risks.
    pub(super) fn new(tests: usize, looks: usize) -> Self {
        let risk = RISK / looks.max(1) as f64;
        Self { tails: [risk / tests.max(1) as f64, risk], critical: HashMap::default() }
    }

    fn ends(&mut self, shift: &Shift) -> [f64; 2] {
        let values = || self.tails.map(|tail| critical_value(tail, shift.freedom));
        let [below, above] = *self.critical.entry(shift.freedom).or_insert_with(values);
        [shift.size - below * shift.error, shift.size + above * shift.error]
    }

    /// The growth from the first side to the second. It always holds that of their medians.
    pub(super) fn growth(&mut self, sides: &[Sample; 2]) -> Option<Interval> {
        // Noise multiplies a time, so logarithms scatter evenly. Figures are whole numbers.
        let shift = Shift::of(sides, |value| value.max(0.5).ln())?;
        let seen = percent(sides[0].median(), sides[1].median());
        if shift.error == 0.0 {
            return Some(Interval { low: seen, high: seen });
        }
        let [low, high] = self.ends(&shift).map(|end| end.exp_m1() * 100.0);
        Some(Interval { low: low.min(seen), high: high.max(seen) })
    }

    /// The most by which the second side may exceed the first, in their own unit.
    pub(super) fn most_added(&mut self, sides: &[Sample; 2]) -> Option<f64> {
        let [_, most] = self.ends(&Shift::of(sides, |value| value)?);
        Some(most.max(sides[1].median() - sides[0].median()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sides(base: &[f64], new: &[f64]) -> [Sample; 2] {
        [base, new].map(|values| values.iter().copied().collect())
    }

    #[test]
    fn three_runs_a_side_give_welchs_interval() {
        // The difference is 10, its error √(2/3), and t is 2.776 for 4 degrees of freedom.
        let most = Confidence::new(1, 1).most_added(&sides(&[9., 10., 11.], &[19., 20., 21.]));
        assert!((most.unwrap() - 12.267).abs() < 1e-3, "{most:?}");
    }

    #[test]
    fn more_ranges_lower_only_the_lower_end_and_more_looks_widen_both() {
        let sides = sides(&[98., 99., 100., 101., 102.], &[118., 119., 120., 121., 122.]);
        let [one, ranges, looks] = [(1, 1), (30, 1), (1, 10)]
            .map(|(tests, looks)| Confidence::new(tests, looks).growth(&sides).unwrap());
        assert!(ranges.low < one.low && ranges.high == one.high, "{ranges}, {one}");
        assert!(looks.low < one.low && looks.high > one.high, "{looks}, {one}");
    }

    #[test]
    fn a_lone_run_scatters_as_the_other_side_does() {
        let mut confidence = Confidence::new(1, 1);
        assert_eq!(confidence.growth(&sides(&[10.], &[20.])), None);
        // The error is √(1 + 1/3), and t is 4.303 for 2 degrees of freedom.
        let most = confidence.most_added(&sides(&[9., 10., 11.], &[20.]));
        assert!((most.unwrap() - 14.968).abs() < 1e-3, "{most:?}");
    }
}
