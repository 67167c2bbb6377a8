//! What a reader says of a file that it could read all the same.

use std::fmt;

/// It prints as one line, which begins with the file's name.
#[derive(Clone, Debug)]
pub struct Warning {
    pub(crate) line: String,
    /// The same for a page, which gets passed around.
    #[cfg_attr(not(feature = "view"), expect(dead_code))]
    pub(crate) without_folders: String,
    /// Whether it says that the file's end is missing.
    pub(crate) is_cut: bool,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.line)
    }
}
