//! A line on the terminal for work that takes over a second.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

const DELAY: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);

/// Shows until it is dropped, and only if standard error is a terminal.
#[derive(Debug)]
pub struct Progress {
    bar: ProgressBar,
    /// The thread that draws, which ends when the sender is dropped.
    painter: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Progress {
    /// `doing` is a word such as `reading`.
    pub fn start(doing: &'static str) -> Self {
        let bar = ProgressBar::hidden().with_message(doing);
        let target = ProgressDrawTarget::stderr();
        if target.is_hidden() {
            return Self { bar, painter: None };
        }
        let (stop, stopped) = mpsc::channel();
        let shown = bar.clone();
        let painter = thread::Builder::new().spawn(move || {
            let goes_on = |wait| stopped.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
            if goes_on(DELAY) {
                shown.set_style(style(shown.length().is_some()));
                shown.set_draw_target(target);
                while goes_on(TICK) {
                    shown.tick();
                }
                shown.finish_and_clear();
            }
        });
        Self { bar, painter: painter.ok().map(|thread| (stop, thread)) }
    }

    /// Hides it while `print` runs.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }

    /// Says how much is done. Without a total, only the time is shown.
    pub fn set(&self, done: u64, total: Option<u64>) {
        if self.painter.is_some() {
            total.into_iter().for_each(|total| self.bar.set_length(total));
            self.bar.set_position(done);
        }
    }
}

fn style(has_total: bool) -> ProgressStyle {
    let amount = if has_total { "{bar:30} {percent}%" } else { "{spinner}" };
    ProgressStyle::with_template(&format!("{{msg}} {amount} {{elapsed}}"))
        .expect("the template is valid")
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.painter.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}
