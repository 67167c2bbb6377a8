//! Counters summed up by name.

use std::cmp::Ordering;
use std::time::Duration;

use nvtx_model::{Payload, Timeline, Value, nanos};

use crate::figures::{PayloadSum, PayloadTally};
use crate::select::{Item, RangeKey, Rows, Selection, Selector};

/// The samples of one counter, in any number of processes.
#[derive(Clone, Debug)]
pub struct CounterStats {
    /// Their unit; empty for none.
    pub unit: String,
    /// How many there are.
    pub samples: u64,
    /// The least.
    pub min: Payload,
    /// The greatest.
    pub max: Payload,
    /// The latest, with its time.
    pub last: (Duration, Payload),
    sum: PayloadTally,
    /// The values times the nanoseconds for which they held, and those nanoseconds.
    held: (f64, f64),
}

impl CounterStats {
    /// The mean of the samples.
    pub fn mean(&self) -> f64 {
        self.sum.finish().map_or(0.0, PayloadSum::as_f64) / self.samples as f64
    }

    /// The mean over time, with each value holding until the next; `None` if no time passed.
    pub fn mean_over_time(&self) -> Option<f64> {
        (self.held.1 > 0.0).then(|| self.held.0 / self.held.1)
    }

    fn add(&mut self, (time, value): (Duration, Payload), previous: Option<(Duration, Payload)>) {
        // NaN is neither the least nor the greatest of anything else.
        let beats = |old: Payload, order| {
            old.as_f64().is_nan() || Value::from(value).compare(old.into()) == Some(order)
        };
        if beats(self.min, Ordering::Less) {
            self.min = value;
        }
        if beats(self.max, Ordering::Greater) {
            self.max = value;
        }
        if time >= self.last.0 {
            self.last = (time, value);
        }
        if let Some((since, held)) = previous {
            let length = nanos(time - since) as f64;
            self.held = (self.held.0 + held.as_f64() * length, self.held.1 + length);
        }
        self.sum.add(value);
        self.samples += 1;
    }
}

/// Pools the counters of any number of timelines. Those of one name but different units stay apart.
#[derive(Debug, Default)]
pub struct CounterTally(Rows<Vec<CounterStats>>);

impl CounterTally {
    /// Adds the selected samples of `timeline`.
    pub fn add(&mut self, timeline: &Timeline, selection: &Selection<'_>) {
        let mut selector = Selector::new(timeline, selection, false);
        let window = selector.window;
        for counter in timeline.counters() {
            let samples = counter.samples().filter(|&(time, _)| window.contains(nanos(time), None));
            let (item, unit) = (Item::Counter(counter.process()), counter.unit());
            let Some(last @ (_, value)) = samples.clone().next() else { continue };
            let Some(row) = selector.other_row(counter.domain(), counter.name(), item, &mut self.0)
            else {
                continue;
            };
            let units = &mut self.0[row];
            let place = units.iter().position(|stats| stats.unit == unit).unwrap_or_else(|| {
                let (unit, (samples, sum, held)) = (unit.to_owned(), Default::default());
                units.push(CounterStats { unit, samples, min: value, max: value, last, sum, held });
                units.len() - 1
            });
            let mut previous = None;
            samples.for_each(|sample| units[place].add(sample, previous.replace(sample)));
        }
    }

    /// The rows, in no particular order.
    pub fn finish(self) -> Vec<(RangeKey, CounterStats)> {
        let rows = self.0.into_iter();
        rows.flat_map(|(key, units)| units.into_iter().map(move |stats| (key.clone(), stats)))
            .collect()
    }
}
