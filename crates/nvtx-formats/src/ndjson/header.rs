//! The line that a file, and each part appended to it, begins with.

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

/// The header's `format`.
const FORMAT: &str = "nvtx";
/// The version that is written, and the newest that is read. It only adds to version 1, whose readers
/// would have passed over what changes a trace's figures.
const VERSION: u64 = 2;

#[derive(Deserialize)]
pub(super) struct Header {
    format: String,
    version: Option<serde_json::Value>,
}

impl Header {
    /// The line that is written, without its ending.
    pub(super) fn line() -> String {
        format!(r#"{{"format":"{FORMAT}","version":{VERSION}}}"#)
    }

    pub(super) fn of(text: &[u8]) -> Option<Self> {
        first_object::<Self>(text).filter(|header| header.format == FORMAT)
    }

    pub(super) fn check(&self) -> Result<(), String> {
        match self.version.as_ref().and_then(serde_json::Value::as_u64) {
            Some(1..=VERSION) => Ok(()),
            Some(0) | None => Err("the header has no valid `version`".to_owned()),
            Some(version) => Err(format!(
                "ndjson version {version} is newer than version {VERSION}, the newest that this \
                 release reads; update the nvtx tools"
            )),
        }
    }
}

fn first_object<T: DeserializeOwned>(text: &[u8]) -> Option<T> {
    let text = Some(text.trim_ascii_start()).filter(|text| text.starts_with(b"{"))?;
    serde_json::Deserializer::from_slice(text).into_iter().next()?.ok()
}

/// Whether `head` begins with the header, or with an event, so that its lack can be reported.
pub(crate) fn is_ndjson(head: &[u8]) -> bool {
    #[derive(Deserialize)]
    #[expect(dead_code, reason = "only their presence counts")]
    struct AnyEvent {
        time: IgnoredAny,
        tid: IgnoredAny,
        event: IgnoredAny,
    }
    Header::of(head).is_some() || first_object::<AnyEvent>(head).is_some()
}
