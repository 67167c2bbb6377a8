//! The JSON file of `--slices`.

use std::path::{Path, PathBuf};

use foldhash::HashSet;
use nvtx_formats::read_text;
use serde_json::{Map, Value};

use super::files::MANIFEST;
use super::slice::{ExclusiveScope, Report, Slice, Sort, Timing};
use super::{DEFAULT_SCOPE_FILTER, Error};

/// The file's slices, each before its children.
pub(super) fn read(path: &Path) -> Result<Vec<Slice>, Error> {
    parse(path).map_err(|cause| Error::Usage(format!("{}: {cause}", path.display())))
}

fn parse(path: &Path) -> Result<Vec<Slice>, String> {
    let text = read_text(path, |text| Ok(std::io::read_to_string(text)?));
    let text = text.map_err(|problem| problem.to_string())?;
    let file: Value = serde_json::from_str(&text).map_err(|error| error.to_string())?;
    let list = file.get("slices").unwrap_or(&file).as_array().filter(|list| !list.is_empty());
    let list =
        list.ok_or("expected a list of at least one slice, or an object with such `slices`")?;
    let mut tree = Tree::default();
    tree.add_all(list, "slices", None)?;
    Ok(tree.slices)
}

#[derive(Default)]
struct Tree {
    slices: Vec<Slice>,
    ids: HashSet<String>,
}

impl Tree {
    /// The JSON parser's limit on nesting bounds the recursion.
    fn add_all(&mut self, list: &[Value], name: &str, parent: Option<usize>) -> Result<(), String> {
        for (index, entry) in list.iter().enumerate() {
            let place = format!("{name}[{index}]");
            let children = self.add(entry, parent).map_err(|cause| format!("{place}: {cause}"))?;
            self.add_all(children, &format!("{place}.children"), Some(self.slices.len() - 1))?;
        }
        Ok(())
    }

    /// Adds one slice, and returns its children.
    fn add<'a>(&mut self, entry: &'a Value, parent: Option<usize>) -> Result<&'a [Value], String> {
        let fields = Fields(entry.as_object().ok_or("a slice must be an object")?);
        let id = fields.required("id", "text that matches [a-z0-9][a-z0-9_.-]*", |value| {
            value.as_str().filter(|id| is_id(id))
        })?;
        if parent.is_none() && id == MANIFEST {
            return Err(format!("the id `{id}` is the name of the manifest"));
        }
        if !self.ids.insert(id.to_owned()) {
            return Err(format!("the id `{id}` is used twice"));
        }
        let text = |value: &'a Value| value.as_str().filter(|text| !text.is_empty());
        let one_of = |words: &[&str]| format!("one of {}", words.join(", "));
        let title = fields.required("title", "text that is not empty", text)?;
        let report = Report {
            filter: fields.required("filter", "text that is not empty", text)?.to_owned(),
            timing: fields.required("timing", &one_of(Timing::WORDS), |value| {
                Timing::from_word(value.as_str()?)
            })?,
            sort: fields
                .required("sort", &one_of(Sort::WORDS), |value| Sort::from_word(value.as_str()?))?,
            top: fields.required("top", "a positive integer", |value| {
                value.as_u64().filter(|&top| top > 0)
            })?,
            threshold: fields.required("threshold", "a number that is not negative", |value| {
                value.as_f64().filter(|&threshold| threshold >= 0.0)
            })?,
            exclusive_scope: fields
                .optional("exclusive_scope", &one_of(ExclusiveScope::WORDS), |value| {
                    ExclusiveScope::from_word(value.as_str()?)
                })?
                .unwrap_or(ExclusiveScope::Auto),
            scope_filter: fields
                .optional("scope_filter", "text", Value::as_str)?
                .unwrap_or(DEFAULT_SCOPE_FILTER)
                .to_owned(),
        };
        let children = fields.optional("children", "a list", Value::as_array)?;

        let above = parent.map_or_else(PathBuf::new, |parent| self.slices[parent].folder.clone());
        let slice = Slice::single(&report, None)?;
        let (folder, id, title) = (above.join(id), id.to_owned(), title.to_owned());
        self.slices.push(Slice { id, title, folder, parent, ..slice });
        Ok(children.map_or(&[], Vec::as_slice))
    }
}

fn is_id(text: &str) -> bool {
    let is_first = |character: char| character.is_ascii_lowercase() || character.is_ascii_digit();
    text.starts_with(is_first)
        && text.chars().all(|character| is_first(character) || "_.-".contains(character))
}

struct Fields<'a>(&'a Map<String, Value>);

impl<'a> Fields<'a> {
    fn optional<T>(
        &self,
        key: &str,
        expected: &str,
        convert: impl FnOnce(&'a Value) -> Option<T>,
    ) -> Result<Option<T>, String> {
        let refuse =
            |value: &Value| format!("`{key}` must be {expected}, not {:.60}", value.to_string());
        self.0.get(key).map(|value| convert(value).ok_or_else(|| refuse(value))).transpose()
    }

    fn required<T>(
        &self,
        key: &str,
        expected: &str,
        convert: impl FnOnce(&'a Value) -> Option<T>,
    ) -> Result<T, String> {
        self.optional(key, expected, convert)?.ok_or_else(|| format!("`{key}` is missing"))
    }
}
