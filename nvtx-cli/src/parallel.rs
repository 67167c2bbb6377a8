//! Work on several threads, with one step of each job taken in the order of the jobs.

use std::num::NonZeroUsize;
use std::thread;

use anyhow::anyhow;
use parking_lot::{Condvar, Mutex};

pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, NonZeroUsize::get)
}

struct Queue<'s, S> {
    line: Mutex<Line<'s, S>>,
    has_moved: Condvar,
}

struct Line<'s, S> {
    state: &'s mut S,
    next: usize,
    /// That of the first job that failed.
    error: Option<anyhow::Error>,
}

/// A job's place in the order. It is given up when it is dropped.
pub struct Turn<'q, 's, S> {
    queue: &'q Queue<'s, S>,
    /// `None` once it has been taken.
    number: Option<usize>,
}

impl<'s, S> Turn<'_, 's, S> {
    /// Runs `step` once the earlier jobs have had their turns, unless one of them has failed.
    pub fn take<T>(&mut self, step: impl FnOnce(&mut S) -> anyhow::Result<T>) -> anyhow::Result<T> {
        let done = self.wait(|line| match line.error {
            Some(_) => None,
            None => step(line.state).map_err(|error| line.error = Some(error)).ok(),
        });
        done.ok_or_else(|| anyhow!("an earlier step failed"))
    }

    fn wait<T>(&mut self, step: impl FnOnce(&mut Line<'s, S>) -> T) -> T {
        let (mut line, number) = (self.queue.line.lock(), self.number.take());
        self.queue
            .has_moved
            .wait_while(&mut line, |line| number.is_some_and(|own| own != line.next));
        // The next job wakes only when the lock is free, also after a panic.
        line.next += usize::from(number.is_some());
        self.queue.has_moved.notify_all();
        step(&mut line)
    }
}

impl<S> Drop for Turn<'_, '_, S> {
    fn drop(&mut self) {
        self.wait(|_| {});
    }
}

/// Gives each of `jobs` to `work` on one of `threads`, this one included. Turns share `state`. It stops at
/// the first error.
pub fn in_order<J, S: Send>(
    jobs: impl Iterator<Item = J> + Send,
    threads: usize,
    state: &mut S,
    work: impl Fn(J, &mut Turn<'_, '_, S>) -> anyhow::Result<()> + Sync,
) -> anyhow::Result<()> {
    let jobs = Mutex::new(jobs.enumerate());
    let queue =
        Queue { line: Mutex::new(Line { state, next: 0, error: None }), has_moved: Condvar::new() };
    let run = || {
        loop {
            let Some((number, job)) = jobs.lock().next() else { return };
            let mut turn = Turn { queue: &queue, number: Some(number) };
            let error = work(job, &mut turn).err();
            if turn.wait(|line| {
                line.error = line.error.take().or(error);
                line.error.is_some()
            }) {
                return;
            }
        }
    };
    thread::scope(|scope| {
        (1..threads).for_each(|_| drop(scope.spawn(run)));
        run();
    });
    queue.line.into_inner().error.map_or(Ok(()), Err)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn turns_come_in_order_and_end_at_the_first_job_that_fails() {
        let mut seen = Vec::new();
        let result = in_order(0..1000, 4, &mut seen, |job, turn| {
            (0..job % 7).for_each(|_| thread::yield_now());
            anyhow::ensure!(job < 500, "job {job}");
            if job % 2 == 1 {
                return Ok(());
            }
            turn.take(|seen| {
                seen.push(job);
                Ok(())
            })
        });
        assert_eq!(result.unwrap_err().to_string(), "job 500");
        assert!(seen.into_iter().eq((0..500).step_by(2)));
    }
}
