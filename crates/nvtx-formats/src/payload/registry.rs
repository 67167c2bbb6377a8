//! The schemas, enums and counters that one domain of one process registered.

use std::sync::Arc;

use foldhash::HashMap;
use nvtx_protocol::ext::payload::Data;

use super::layout::{Layout, Type};
use super::problem::Problem;
use super::scalar::Names;
use super::schema::{Counter, Enum, Schema};

/// What a domain registered, by id. A schema may be given before the types that it uses.
#[derive(Clone, Debug, Default)]
pub struct Schemas {
    types: HashMap<u64, Registered>,
    /// The schemas that wait for each id, with the types of their entries so far.
    waiting: HashMap<u64, Vec<(u64, Schema, Vec<Type>)>>,
    counters: HashMap<u64, Counter>,
}

#[derive(Clone, Debug)]
struct Registered {
    name: String,
    usable: Result<Type, Problem>,
}

impl Schemas {
    /// Gives an id its schema, from now on.
    pub fn define_schema(&mut self, id: u64, schema: Schema) {
        self.settle(vec![(id, schema, Vec::new())]);
    }

    /// Gives an id its enum, from now on.
    pub fn define_enum(&mut self, id: u64, definition: Enum) {
        let name = definition.name.clone();
        let usable = Names::new(definition).map(|names| Type::Enum(Arc::new(names)));
        let woken = self.insert(id, name, usable);
        self.settle(woken);
    }

    /// Gives an id its counter, from now on.
    pub fn define_counter(&mut self, id: u64, counter: Counter) {
        self.counters.insert(id, counter);
    }

    pub(super) fn counter(&self, id: u64) -> Option<&Counter> {
        self.counters.get(&id)
    }

    /// Lays out each schema that has all its types, and those that waited for it.
    fn settle(&mut self, mut due: Vec<(u64, Schema, Vec<Type>)>) {
        while let Some((id, schema, mut elements)) = due.pop() {
            let rest = schema.entries[elements.len()..].iter();
            elements.extend(rest.map_while(|entry| self.type_of(entry.type_id).ok()));
            let name = schema.name.clone();
            let usable = match schema.entries.get(elements.len()).map(|entry| entry.type_id) {
                None => Layout::new(schema, elements).map(|layout| Type::Nested(Arc::new(layout))),
                Some(unknown @ ..=Data::RAW) => Err(Problem::UnknownType(unknown)),
                Some(missing) => {
                    self.waiting.entry(missing).or_default().push((id, schema, elements));
                    Err(Problem::MissingType(missing))
                }
            };
            due.extend(self.insert(id, name, usable));
        }
    }

    /// Returns the schemas that need wait no longer.
    fn insert(
        &mut self,
        id: u64,
        name: String,
        usable: Result<Type, Problem>,
    ) -> Vec<(u64, Schema, Vec<Type>)> {
        let woken = usable.is_ok().then(|| self.waiting.remove(&id));
        self.types.insert(id, Registered { name, usable });
        woken.flatten().unwrap_or_default()
    }

    pub(super) fn type_of(&self, id: u64) -> Result<Type, Problem> {
        Type::predefined(id).map_or_else(|| self.registered(id).cloned(), Ok)
    }

    pub(super) fn registered(&self, id: u64) -> Result<&Type, Problem> {
        let registered = self.types.get(&id).ok_or(Problem::Unregistered)?;
        registered.usable.as_ref().map_err(|problem| *problem)
    }

    /// The struct or union with this id.
    pub(super) fn layout(&self, id: u64) -> Option<&Layout> {
        if let Ok(Type::Nested(layout)) = self.registered(id) { Some(layout) } else { None }
    }

    /// How a message refers to it.
    pub(super) fn describe(&self, id: u64) -> String {
        match self.name(id) {
            "" => format!("the schema {id:#x}"),
            name => format!("the schema `{name}`"),
        }
    }

    /// Empty if it has none.
    pub(super) fn name(&self, id: u64) -> &str {
        self.types.get(&id).map_or("", |registered| &registered.name)
    }
}
