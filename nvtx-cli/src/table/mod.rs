//! Rows and columns, and the four ways to print them.

mod cell;
mod columns;
mod data;
mod markdown;
mod print;
mod text;

pub use cell::{Cell, Tone};
pub use columns::{Columns, Format, Table};
pub use markdown::escape as escape_markdown;
pub use print::print;
