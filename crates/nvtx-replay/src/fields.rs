//! Sends recorded fields as the runtime sends live ones.

use nvtx_model::{Attributes, Color, Value, reserved};
use nvtx_protocol::ext::payload::Data;
use nvtx_runtime::__private as runtime;

use crate::script::Field;

/// Moves the fields that stand for attributes into them, where every tool shows them.
pub(crate) fn fold_into<'a>(attributes: &mut Attributes<&'a str>, fields: &mut Vec<Field<'a>>) {
    fields.retain(|&(name, value)| {
        let small = value.as_u64().map(|number| number as u32);
        match (name, value) {
            (reserved::NAME, Value::Text(name)) => attributes.name = name,
            (reserved::PAYLOAD, Value::Number(number)) => attributes.payload = Some(number),
            (reserved::COLOR, Value::Number(_)) => attributes.color = small.map(Color::from_argb),
            (reserved::CATEGORY, Value::Number(_)) => attributes.category = small.unwrap_or(0),
            _ => return true,
        }
        false
    });
}

/// Gives `send` the payloads that hold `fields`: none if the tool takes none.
pub(crate) fn with_payloads<T>(
    domain: &str,
    fields: &[Field<'_>],
    send: impl FnOnce(&[Data]) -> T,
) -> T {
    const SITE: [&str; 3] = [reserved::TEMPLATE, reserved::FILE, reserved::LINE];
    if fields.is_empty() {
        return send(&[]);
    }
    // A site travels in the schema of the other fields, and so only if there are any.
    let has_others = fields.iter().any(|(name, _)| !SITE.contains(name));
    let site =
        match SITE.map(|part| fields.iter().rfind(|field| field.0 == part).map(|field| field.1)) {
            [Some(Value::Text(template)), Some(Value::Text(file)), Some(line)] if has_others => {
                line.as_u64().map(|line| (template, file, line as u32))
            }
            _ => None,
        };
    let others = fields.iter().filter(|(name, _)| site.is_none() || !SITE.contains(name));
    let values = others.map(|&(name, value)| match value {
        Value::Number(number) => (name, nvtx_runtime::Value::Number(number)),
        Value::Bool(flag) => (name, nvtx_runtime::Value::Bool(flag)),
        Value::Text(text) => (name, nvtx_runtime::Value::Text(text)),
    });
    runtime::with_fields(domain, site, &values.collect::<Vec<_>>(), send)
}
