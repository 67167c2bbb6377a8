//! Resolves the ids of strings and domains.

use foldhash::HashMap;
use nvtx_model::{Spans, Symbol};

use super::database::Database;
use super::row::Row;
use crate::error::Problem;

pub(super) struct Names<'a> {
    database: &'a Database,
    strings: HashMap<i64, Symbol>,
    /// By process and id, and by `None` for a process that inherited the id through `fork`.
    domains: HashMap<(Option<u32>, i64), Symbol>,
    has_every_domain: bool,
}

impl<'a> Names<'a> {
    pub(super) fn new(database: &'a Database) -> Self {
        let (strings, domains) = Default::default();
        Self { database, strings, domains, has_every_domain: false }
    }

    pub(super) fn message(&mut self, row: &Row<'_>, spans: &mut Spans) -> Result<Symbol, Problem> {
        match row.text_id {
            Some(id) => self.string(id, spans),
            None => Ok(spans.intern(&row.text)),
        }
    }

    /// `StringIds` can be huge, and holds the program's output, so only what is used is read.
    fn string(&mut self, id: i64, spans: &mut Spans) -> Result<Symbol, Problem> {
        if let Some(&symbol) = self.strings.get(&id) {
            return Ok(symbol);
        }
        let symbol = spans.intern(&self.database.string(id)?);
        self.strings.insert(id, symbol);
        Ok(symbol)
    }

    pub(super) fn create_domain(&mut self, pid: u32, id: i64, name: Symbol) {
        self.domains.insert((Some(pid), id), name);
        self.domains.entry((None, id)).or_insert(name);
    }

    pub(super) fn domain(
        &mut self,
        pid: u32,
        id: i64,
        spans: &mut Spans,
    ) -> Result<Symbol, Problem> {
        if let Some(&name) = self.domains.get(&(Some(pid), id)) {
            return Ok(name);
        }
        // Its row usually comes before its first use, which saves this pass over the table.
        if id != 0 && !std::mem::replace(&mut self.has_every_domain, true) {
            self.database.for_each_domain(|_, row| {
                let name = self.message(row, spans)?;
                self.create_domain(row.thread.pid, row.domain_id, name);
                Ok(())
            })?;
            return self.domain(pid, id, spans);
        }
        let name = match self.domains.get(&(None, id)) {
            _ if id == 0 => spans.intern(""),
            Some(&inherited) => inherited,
            None => spans.intern(&format!("domain {id}")),
        };
        self.domains.insert((Some(pid), id), name);
        Ok(name)
    }
}
