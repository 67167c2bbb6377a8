//! The union of intervals, which is how no time is counted twice.

use std::ops::Sub;

/// Takes intervals in order of start, and says how much of each is new.
#[derive(Clone, Copy, Debug)]
pub struct Cover<T> {
    reached: T,
}

impl<T: Copy + Default + Ord + Sub<Output = T>> Cover<T> {
    /// A cover that ignores all time before `start`.
    pub fn starting_at(start: T) -> Self {
        Self { reached: start }
    }

    /// Adds an interval, and returns the length of its part that no earlier one covered.
    pub fn add(&mut self, start: T, end: T) -> T {
        let from = start.max(self.reached);
        if end <= from {
            return T::default();
        }
        self.reached = end;
        end - from
    }

    /// The latest time that is covered.
    pub fn reached(self) -> T {
        self.reached
    }
}
