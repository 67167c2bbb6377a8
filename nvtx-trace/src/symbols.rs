//! Text stored once and referred to by number.

use indexmap::IndexSet;

/// A text in [`Symbols`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Symbol(u32);

/// The distinct texts of a trace.
#[derive(Clone, Debug, Default)]
pub(crate) struct Symbols(IndexSet<Box<str>, foldhash::fast::RandomState>);

impl Symbols {
    pub(crate) fn intern(&mut self, text: &str) -> Symbol {
        let index = match self.0.get_index_of(text) {
            Some(index) => index,
            None => self.0.insert_full(text.into()).0,
        };
        Symbol(index as u32)
    }

    pub(crate) fn text(&self, symbol: Symbol) -> &str {
        &self.0[symbol.0 as usize]
    }
}
