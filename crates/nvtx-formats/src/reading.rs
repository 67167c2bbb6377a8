//! What a reader is told and says, beside its bytes and events.

use std::cell::RefCell;
use std::fmt;
use std::path::Path;

use nvtx_model::{Event, EventKind, Sink, ThreadId, Warning};

use super::error::{self, Problem};
use super::window::Window;

/// Where the reader of one file reports, beside its events.
pub(crate) struct Reading<'a> {
    path: Option<&'a Path>,
    progress: &'a dyn Fn(u64),
    warnings: RefCell<Vec<Warning>>,
    /// A reader may leave out what is wholly outside it.
    pub(crate) window: Window,
}

impl<'a> Reading<'a> {
    pub(super) fn new(path: Option<&'a Path>, progress: &'a dyn Fn(u64)) -> Self {
        Self { path, progress, warnings: RefCell::default(), window: Window::default() }
    }

    /// Notes something that the user should know. The file's name is added.
    pub(crate) fn warn(&self, message: impl fmt::Display) {
        self.note(message, false);
    }

    /// Notes that the file's end is missing, which also fails a gate.
    pub(super) fn warn_of_cut(&self, message: impl fmt::Display) {
        self.note(message, true);
    }

    fn note(&self, message: impl fmt::Display, is_cut: bool) {
        let name = self.path.and_then(Path::file_name).map(Path::new);
        let [line, without_folders] = [self.path, name].map(|path| error::line(path, &message));
        self.warnings.borrow_mut().push(Warning { line, without_folders, is_cut, is_note: false });
    }

    /// Says that this many bytes of the file are dealt with.
    pub(super) fn reached(&self, bytes: u64) {
        (self.progress)(bytes);
    }

    pub(super) fn take_warnings(&self) -> Vec<Warning> {
        self.warnings.take()
    }

    /// Tells `sink` if the file was cut off, and returns the warnings.
    pub(super) fn finish(&self, sink: &mut impl Sink) -> Result<Vec<Warning>, Problem> {
        let warnings = self.take_warnings();
        if warnings.iter().any(|warning| warning.is_cut) {
            sink.event(Event::new(0, ThreadId::default(), EventKind::Cut))?;
        }
        Ok(warnings)
    }
}
