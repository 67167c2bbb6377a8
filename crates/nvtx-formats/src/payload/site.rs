//! Where `nvtx-runtime` says an annotation is. `docs/protocol.md` has the convention.

use super::schema::Schema;

/// The annotation that a schema of `nvtx-runtime` belongs to.
#[derive(Debug)]
pub(super) struct Site {
    pub(super) template: String,
    /// The file and line.
    pub(super) place: Option<(String, u32)>,
}

impl Site {
    /// The first entry is described as `site FILE:LINE`, or by the `tracing` layer as `span`, with
    /// or without a place. A bare `site` belongs to none.
    pub(super) fn of(schema: &Schema) -> Option<Self> {
        let description = &schema.entries.first()?.description;
        let place = match description.split_once(' ') {
            Some(("site" | "span", place)) => {
                let (file, line) = place.rsplit_once(':')?;
                Some((file.to_owned(), line.parse().ok()?))
            }
            None if description == "span" => None,
            _ => return None,
        };
        Some(Self { template: schema.name.clone(), place })
    }
}
