//! What a reader says of a file that it could read all the same.

use std::fmt;

/// It prints as one line, which begins with the file's name.
#[derive(Clone, Debug)]
pub struct Warning {
    /// What it prints.
    pub line: String,
    /// The same for a page, which gets passed around.
    pub without_folders: String,
    /// Whether it says that the file's end is missing.
    pub is_cut: bool,
    /// Whether it only says what was done, with nothing wrong.
    pub is_note: bool,
}

impl Warning {
    /// One that only says what was done, and names files without their folders.
    pub fn note(line: String) -> Self {
        Self { without_folders: line.clone(), line, is_cut: false, is_note: true }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.line)
    }
}
