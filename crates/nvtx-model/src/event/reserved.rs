//! Names of fields that mean something to the model.
//!
//! All but [`OUTCOME`] and [`ERROR`] set what a range itself carries, and are then no field of it.

/// A number: the payload.
pub const PAYLOAD: &str = "payload";
/// Text: the name.
pub const NAME: &str = "nvtx.name";
/// A number: the colour, as `0xAARRGGBB`.
pub const COLOR: &str = "nvtx.color";
/// A number: the category.
pub const CATEGORY: &str = "nvtx.category";
/// Text: what the name was made from, such as `index {path}`.
pub const TEMPLATE: &str = "nvtx.template";
/// Text: the source file of the annotation.
pub const FILE: &str = "nvtx.file";
/// A number: its line.
pub const LINE: &str = "nvtx.line";
/// A number, unique in the process, by which a `record` mark finds the ranges that opened with it.
pub const KEY: &str = "nvtx.key";
/// A number: the link id of the job or async range that a `record` mark is about.
pub const ID: &str = "nvtx.id";
/// A number: the nanoseconds that the range spent on a CPU, for a source that has no clock readings.
pub const CPU: &str = "nvtx.cpu";
/// Text: `error`, `panic` or `cancelled`. A range that went well has none.
pub const OUTCOME: &str = "outcome";
/// Text: what the error said.
pub const ERROR: &str = "error";
