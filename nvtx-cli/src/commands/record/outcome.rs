//! What the writer tells the command once the program has ended.

use std::io::{Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

pub struct Outcome {
    pub status: ExitStatus,
    /// Whether the writer stays, for processes that have outlived the program.
    pub lingers: bool,
    /// Lines for standard error.
    pub messages: String,
}

impl Outcome {
    /// The command may be gone, and then nobody needs to know.
    pub fn send(&self, mut command: impl Write) {
        let status = self.status.into_raw().to_ne_bytes();
        let _ = command
            .write_all(&[&status, &[self.lingers.into()][..], self.messages.as_bytes()].concat());
    }

    /// `None` if the writer has died.
    pub fn receive(mut writer: impl Read) -> Option<Self> {
        let mut bytes = Vec::new();
        writer.read_to_end(&mut bytes).ok()?;
        let (&[status @ .., lingers], messages) = bytes.split_first_chunk::<5>()?;
        Some(Self {
            status: ExitStatus::from_raw(i32::from_ne_bytes(status)),
            lingers: lingers != 0,
            messages: String::from_utf8_lossy(messages).into_owned(),
        })
    }
}
