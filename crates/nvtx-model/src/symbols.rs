//! Text stored once and referred to by number.

use indexmap::IndexSet;

/// A text in [`Symbols`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(u32);

/// The distinct texts of a trace.
#[derive(Clone, Debug, Default)]
pub struct Symbols {
    texts: IndexSet<Box<str>, foldhash::fast::RandomState>,
    /// By the address of a text. Readers keep the names of fields in one place, so most are right.
    guesses: [Symbol; 31],
}

/// The default domain's name. It is kept out of the table: comparing its dangling pointer makes
/// some CPUs take a slow path in `memcmp`, which was an eighth of the time to read a trace.
const EMPTY: Symbol = Symbol(u32::MAX);

/// The empty text.
impl Default for Symbol {
    fn default() -> Self {
        EMPTY
    }
}

impl Symbol {
    pub(crate) fn to_word(self) -> u64 {
        self.0.into()
    }

    pub(crate) fn from_word(word: u64) -> Self {
        Self(word as u32)
    }

    /// Whether its text is empty.
    pub fn is_empty(self) -> bool {
        self == EMPTY
    }
}

impl Symbols {
    /// The symbol of `text`, which is added if it is new.
    #[inline]
    pub fn intern(&mut self, text: &str) -> Symbol {
        if text.is_empty() {
            return EMPTY;
        }
        let place = (text.as_ptr().addr() + text.len()) % 31;
        if !self.is(self.guesses[place], text) {
            let known = self.texts.get_index_of(text);
            let index = known.unwrap_or_else(|| self.texts.insert_full(text.into()).0);
            self.guesses[place] = Symbol(index as u32);
        }
        self.guesses[place]
    }

    /// The symbol of a text that is in another table.
    pub(crate) fn adopt(&mut self, symbol: Symbol, from: &Self) -> Symbol {
        self.intern(from.text(symbol))
    }

    /// Whether `text` is the text of `symbol`.
    #[inline]
    pub fn is(&self, symbol: Symbol, text: &str) -> bool {
        if text.is_empty() { symbol == EMPTY } else { self.text(symbol) == text }
    }

    /// The text of `symbol`, unless it is empty.
    pub(crate) fn given(&self, symbol: Symbol) -> Option<&str> {
        (symbol != EMPTY).then(|| self.text(symbol))
    }

    /// The text of `symbol`.
    #[inline]
    pub fn text(&self, symbol: Symbol) -> &str {
        if symbol == EMPTY { "" } else { &self.texts[symbol.0 as usize] }
    }
}
