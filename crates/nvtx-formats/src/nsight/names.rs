//! Resolves the ids of strings and domains.

use foldhash::HashMap;
use nvtx_model::{Spans, Symbol, UNNAMED_DOMAIN};

use super::database::Database;
use super::row::event_type::DOMAIN_CREATED;
use super::row::{Row, for_each_row};
use crate::error::Problem;

/// The `textId` of a deferred event whose name is in its payload, if it has one.
const NO_STRING: i64 = u32::MAX as i64;

#[derive(Default)]
pub(super) struct Names {
    strings: HashMap<i64, Symbol>,
    /// By process and id, and by `None` for a process that inherited the id through `fork`.
    domains: HashMap<(Option<u32>, i64), Symbol>,
    has_every_domain: bool,
}

impl Names {
    #[inline]
    pub(super) fn message(
        &mut self,
        row: &Row<'_>,
        database: &Database,
        spans: &mut Spans,
    ) -> Result<Symbol, Problem> {
        let Some(id) = row.text_id.filter(|&id| id != NO_STRING) else {
            return Ok(spans.intern(&row.text));
        };
        if let Some(&symbol) = self.strings.get(&id) {
            return Ok(symbol);
        }
        let symbol = spans.intern(&database.needed_string(id)?);
        self.strings.insert(id, symbol);
        Ok(symbol)
    }

    pub(super) fn create_domain(&mut self, row: &Row<'_>, name: Symbol, spans: &mut Spans) {
        let name =
            if name.is_empty() && row.domain_id != 0 { spans.intern(UNNAMED_DOMAIN) } else { name };
        self.domains.insert((Some(row.thread.pid), row.domain_id), name);
        self.domains.entry((None, row.domain_id)).or_insert(name);
    }

    #[inline]
    pub(super) fn domain(
        &mut self,
        row: &Row<'_>,
        database: &Database,
        spans: &mut Spans,
    ) -> Result<Symbol, Problem> {
        let (own, inherited) = ((Some(row.thread.pid), row.domain_id), (None, row.domain_id));
        if row.domain_id == 0 {
            return Ok(Symbol::default());
        }
        if let Some(&name) = self.domains.get(&own) {
            return Ok(name);
        }
        // Its row usually comes before its first use, which saves this pass over the table.
        if !std::mem::replace(&mut self.has_every_domain, true) {
            for_each_row(database, &format!("eventType = {DOMAIN_CREATED}"), |row| {
                let name = self.message(row, database, spans)?;
                self.create_domain(row, name, spans);
                Ok(())
            })?;
        }
        let name =
            self.domains.get(&inherited).copied().unwrap_or_else(|| spans.intern(UNNAMED_DOMAIN));
        Ok(*self.domains.entry(own).or_insert(name))
    }
}
