//! The domains and registered strings that have been defined.

use foldhash::HashMap;

use super::repeats::Repeats;

/// Ids count up from 1, so the first ones index a table. A file may claim any, so the rest do not.
#[derive(Debug)]
pub(super) struct ById<T> {
    low: Vec<Option<T>>,
    high: HashMap<u32, T>,
}

impl<T> Default for ById<T> {
    fn default() -> Self {
        Self { low: Vec::new(), high: HashMap::default() }
    }
}

impl<T> ById<T> {
    const LOW: u32 = 1 << 16;

    pub(super) fn insert(&mut self, id: u32, value: T) {
        if id < Self::LOW {
            self.low.resize_with(self.low.len().max(id as usize + 1), || None);
            self.low[id as usize] = Some(value);
        } else {
            self.high.insert(id, value);
        }
    }

    #[inline]
    pub(super) fn get(&self, id: u32) -> Option<&T> {
        match self.low.get(id as usize) {
            Some(value) => value.as_ref(),
            None if self.high.is_empty() => None,
            None => self.high.get(&id),
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Names {
    domains: ById<Box<str>>,
    pub(super) strings: ById<Box<str>>,
    pub(super) repeats: Repeats,
}

impl Names {
    /// Events name their domains, and one that was created with no name is not the default one.
    pub(super) fn define_domain(&mut self, id: u32, name: &str) {
        self.repeats.note_definition();
        self.domains
            .insert(id, if name.is_empty() { nvtx_model::UNNAMED_DOMAIN } else { name }.into());
    }

    pub(super) fn define_string(&mut self, id: u32, text: &str) {
        self.repeats.note_definition();
        self.strings.insert(id, text.into());
    }

    #[inline]
    pub(super) fn domain(&self, id: u32) -> &str {
        if id == 0 { "" } else { self.domains.get(id).map_or("(unknown domain)", |name| name) }
    }

    /// A handle that was never given out is the program's fault, not the file's, and has no text.
    #[inline]
    pub(super) fn string(&self, id: u32) -> &str {
        self.strings.get(id).map_or("", |text| text)
    }
}
