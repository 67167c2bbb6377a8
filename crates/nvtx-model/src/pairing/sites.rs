//! Numbers the distinct sites of a trace as its events come, and gives spans their fields.

use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};
use nvtx_protocol::Payload;

use crate::event::{Attributes, Color, Value, reserved};
use crate::symbols::{Symbol, Symbols};
use crate::tables::{
    Field, Id, Schema, SchemaId, Shape, SiteId, SiteRow, SpanId, SpanRow, Timeline, encode,
};

#[derive(Debug)]
pub(super) struct Sites {
    all: IndexSet<SiteRow, RandomState>,
    schemas: IndexSet<Schema, RandomState>,
    /// Guesses, by the address of the name. Readers keep their names in tables, so most are right, and
    /// checking one is cheaper than hashing two texts and a site.
    guesses: [Option<SiteId>; 256],
    /// The result of the last change, which the next one often has too.
    changed_to: usize,
    /// What [`Self::amend`] works in, kept for its memory.
    draft: (Schema, IndexMap<Symbol, Option<Value<Symbol>>, RandomState>),
}

impl Default for Sites {
    fn default() -> Self {
        let (all, schemas, draft) = Default::default();
        Self { all, schemas, guesses: [None; 256], changed_to: 0, draft }
    }
}

fn slot(name: &str) -> usize {
    name.as_ptr().addr() / 16 % 256
}

impl Sites {
    /// Returns the site, and its domain.
    #[inline(always)]
    pub(super) fn find_or_add(
        &mut self,
        attributes: &Attributes<&str>,
        shape: Shape,
        symbols: &mut Symbols,
    ) -> (SiteId, Symbol) {
        let &Attributes { domain, name, category, color, payload, location, .. } = attributes;
        let (file, line) = location.unwrap_or_default();
        let payload_type = payload.map_or(0, |payload| payload.to_raw().0);
        if let Some(id) = self.guesses[slot(name)]
            && let site = &self.all[id.get()]
            && (site.category, site.color, site.payload_type, site.shape, site.line)
                == (category, color, payload_type, shape, line)
            && symbols.is(site.name, name)
            && symbols.is(site.domain, domain)
            && symbols.is(site.file, file)
        {
            return (id, site.domain);
        }
        self.add(attributes, shape, symbols)
    }

    #[inline(never)]
    fn add(
        &mut self,
        attributes: &Attributes<&str>,
        shape: Shape,
        symbols: &mut Symbols,
    ) -> (SiteId, Symbol) {
        let &Attributes { domain, name, category, color, payload, location, .. } = attributes;
        let (file, line) = location.unwrap_or_default();
        let payload_type = payload.map_or(0, |payload| payload.to_raw().0);
        let guess = &mut self.guesses[slot(name)];
        let [domain, name, file] = [domain, name, file].map(|text| symbols.intern(text));
        let site = SiteRow {
            domain,
            name,
            category,
            color,
            payload_type,
            shape,
            file,
            line,
            ..SiteRow::default()
        };
        (*guess.insert(SiteId::new(self.all.insert_full(site).0)), domain)
    }

    pub(super) fn of(&self, span: &SpanRow) -> &SiteRow {
        &self.all[span.site.get()]
    }

    /// Moves `span` to a site that differs from its own as `change` says.
    pub(super) fn change(&mut self, span: &mut SpanRow, change: impl FnOnce(&mut SiteRow)) {
        let mut site = *self.of(span);
        change(&mut site);
        if self.all.get_index(self.changed_to) != Some(&site) {
            self.changed_to = self.all.insert_full(site).0;
        }
        span.site = SiteId::new(self.changed_to);
    }

    /// Gives a span these fields, in place of any that it has by their names.
    pub(super) fn amend(
        &mut self,
        timeline: &mut Timeline,
        span: SpanId,
        fields: impl IntoIterator<Item = Field>,
    ) {
        let Timeline { spans, values, symbols, .. } = timeline;
        let span = &mut spans[span];
        let (mut site, mut payload_bits) = (*self.of(span), span.word);
        let (schema, all) = &mut self.draft;
        let (none, place) = (Schema::default(), span.word as usize);
        let old = site.schema.map_or(&none, |id| &self.schemas[id.get()]);
        schema.template = old.template;
        if site.has_fields {
            payload_bits = values[place];
            all.extend(old.decode(&values[place + 1..]).map(|(name, value)| (name, Some(value))));
        }

        let small = |number: Payload| number.as_u64().unwrap_or(0) as u32;
        for (name, value) in fields {
            match (symbols.text(name), value) {
                (reserved::PAYLOAD, Some(Value::Number(number))) => {
                    (site.payload_type, payload_bits) = number.to_raw()
                }
                (reserved::NAME, Some(Value::Text(text))) => {
                    // A task's push may carry its template, for a `name` mark to fill in.
                    if schema.template.is_empty() && symbols.text(site.name).contains('{') {
                        schema.template = site.name;
                    }
                    site.name = text;
                }
                (reserved::COLOR, Some(Value::Number(argb))) => {
                    site.color = Some(Color::from_argb(small(argb)))
                }
                (reserved::CATEGORY, Some(Value::Number(number))) => site.category = small(number),
                (reserved::TEMPLATE, Some(Value::Text(text))) => schema.template = text,
                (reserved::FILE, Some(Value::Text(text))) => site.file = text,
                (reserved::LINE, Some(Value::Number(number))) => site.line = small(number),
                (reserved::KEY | reserved::ID, _) => {}
                (reserved::CPU, _) => {
                    site.has_cpu = true;
                    all.insert(name, value);
                }
                _ => drop(all.insert(name, value)),
            }
        }

        schema.fields.clear();
        site.has_fields = all.values().any(Option::is_some);
        span.word = if site.has_fields { values.len() as u64 } else { payload_bits };
        values.extend(site.has_fields.then_some(payload_bits));
        for (name, (kind, word)) in
            all.drain(..).filter_map(|(name, value)| Some((name, encode(value?))))
        {
            schema.fields.push((name, kind));
            values.push(word);
        }
        let known = self.schemas.get_index_of(schema);
        site.schema = Some(SchemaId::new(
            known.unwrap_or_else(|| self.schemas.insert_full(schema.clone()).0),
        ));
        self.change(span, |own| *own = site);
    }

    /// Gives a span that was copied from other tables its site and fields in these.
    pub(super) fn adopt(
        &mut self,
        timeline: &mut Timeline,
        span: SpanId,
        of: &Self,
        from: &Timeline,
    ) {
        let Timeline { spans, values, symbols, .. } = timeline;
        let (span, mut text) = (&mut spans[span], |symbol| symbols.adopt(symbol, &from.symbols));
        let mut site = *of.of(span);
        [site.domain, site.name, site.file] = [site.domain, site.name, site.file].map(&mut text);
        if let Some(old) = site.schema.map(|schema| &of.schemas[schema.get()]) {
            let mut schema = Schema { template: text(old.template), fields: Vec::new() };
            if site.has_fields {
                let place = std::mem::replace(&mut span.word, values.len() as u64) as usize;
                values.push(from.values[place]);
                for (name, value) in old.decode(&from.values[place + 1..]) {
                    let (kind, word) = encode(value.map(|&symbol| text(symbol)));
                    schema.fields.push((text(name), kind));
                    values.push(word);
                }
            }
            site.schema = Some(SchemaId::new(self.schemas.insert_full(schema).0));
        }
        span.site = SiteId::new(self.all.insert_full(site).0);
    }

    pub(super) fn finish(self, timeline: &mut Timeline) {
        timeline.sites = self.all.into_iter().collect();
        timeline.schemas = self.schemas.into_iter().collect();
    }
}
