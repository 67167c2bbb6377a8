//! The lines of a tree, in an order that does not depend on scheduling.

use crate::event::Value;
use crate::query::views::Range;
use crate::tables::{Id, Shape, SpanId, Timeline, TrackId, look_up};

/// What a line shows.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Label<'a> {
    pub name: &'a str,
    pub domain: &'a str,
    pub payload: Option<Value<&'a str>>,
    pub category: (u32, Option<&'a str>),
    pub is_mark: bool,
    pub is_call: bool,
    pub is_unclosed: bool,
    /// Those that its name does not show.
    pub fields: Vec<(&'a str, Value<&'a str>)>,
}

/// Which of its siblings a line is in a fixed order with.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Flow {
    /// Those of its parent's own code, or of one capture's.
    Own(Option<u32>),
    /// The other roots of its thread, in a trace that no capture made.
    Thread(TrackId),
    /// None.
    Free(SpanId),
}

pub(super) struct Node<'a> {
    pub row: SpanId,
    pub label: Label<'a>,
    pub shows_domain: bool,
    pub children: Vec<usize>,
    /// A hash of its label and all below it.
    pub shape: u64,
    pub holds_call: bool,
    flow: Flow,
}

pub(super) struct Nodes<'a> {
    pub all: Vec<Node<'a>>,
    pub roots: Vec<usize>,
}

impl<'a> Nodes<'a> {
    /// Siblings are in order of start, unless `canonical`.
    pub(super) fn new(timeline: &'a Timeline, canonical: bool) -> Self {
        let mut nodes = Self { all: Vec::new(), roots: Vec::new() };
        let mut is_root = vec![false; timeline.spans.len()];
        let mut children = vec![Vec::new(); timeline.spans.len()];
        let mut node_of_row = vec![0; timeline.spans.len()];
        for row in SpanId::all(timeline.spans.len()).filter(|&row| line_of(timeline, row) == row) {
            let parent = timeline.spans[row].parent.map(|parent| line_of(timeline, parent));
            node_of_row[row.get()] = nodes.all.len();
            match parent {
                Some(parent) => children[parent.get()].push(nodes.all.len()),
                None => is_root[row.get()] = true,
            }
            nodes.all.push(Node::new(timeline, row, parent));
        }
        for node in &mut nodes.all {
            node.children = std::mem::take(&mut children[node.row.get()]);
        }
        let roots = SpanId::all(is_root.len()).filter(|&row| is_root[row.get()]);
        nodes.roots = roots.map(|row| node_of_row[row.get()]).collect();
        if canonical {
            nodes.canonicalize();
        }
        nodes
    }

    fn canonicalize(&mut self) {
        let mut parents_first = self.roots.clone();
        let mut next = 0;
        while let Some(&node) = parents_first.get(next) {
            parents_first.extend(&self.all[node].children);
            next += 1;
        }
        for node in parents_first.into_iter().rev() {
            let children = std::mem::take(&mut self.all[node].children);
            let children = self.ordered(children);
            let below = children.iter().map(|&child| self.all[child].shape);
            let shape = shape_of(&self.all[node].label, below);
            let holds_call = children.iter().any(|&child| self.all[child].holds_call);
            let node = &mut self.all[node];
            (node.children, node.shape) = (children, shape);
            node.holds_call |= holds_call;
        }
        let roots = std::mem::take(&mut self.roots);
        self.roots = self.ordered(roots);
    }

    /// Each flow keeps its order, and the flows are sorted by what is in them.
    fn ordered(&self, mut siblings: Vec<usize>) -> Vec<usize> {
        siblings.sort_by_key(|&node| self.all[node].flow);
        let mut flows: Vec<_> =
            siblings.chunk_by(|&a, &b| self.all[a].flow == self.all[b].flow).collect();
        let key = |&node: &usize| {
            let node = &self.all[node];
            let first_child = node.children.first().map(|&child| &self.all[child].label);
            (!matches!(node.flow, Flow::Own(_)), &node.label, first_child, node.shape)
        };
        flows.sort_by(|a, b| a.iter().map(key).cmp(b.iter().map(key)));
        flows.concat()
    }
}

/// The row whose line `row` is part of.
fn line_of(timeline: &Timeline, row: SpanId) -> SpanId {
    Range::new(timeline, row).first_of_its_future().row_id
}

impl<'a> Node<'a> {
    fn new(timeline: &'a Timeline, row: SpanId, parent: Option<SpanId>) -> Self {
        // A mark has all of a range's attributes.
        let range = Range::new(timeline, row);
        let (task, call) = (range.task(), range.call());
        let label = Label {
            name: range.name(),
            domain: range.domain(),
            // A task's default payload depends on what else the process has done.
            payload: range.own_payload().map(Value::Number),
            category: (timeline.site_of(row).category, range.category()),
            is_mark: timeline.site_of(row).shape == Shape::Mark,
            is_call: call.and_then(|call| call.range()) == Some(range),
            is_unclosed: range.end_of_its_work().is_none(),
            fields: range.fields().filter(|&(field, _)| !is_in_name(range, field)).collect(),
        };
        let thread = timeline.spans[row].track;
        let flow = match (parent, look_up(&timeline.capture_of_root, row)) {
            _ if task.is_some() || timeline.site_of(row).in_hidden_task => Flow::Free(row),
            (Some(_), _) => Flow::Own(None),
            (None, Some(capture)) => Flow::Own(Some(capture)),
            (None, None) if timeline.capture_of_root.is_empty() => Flow::Thread(thread),
            (None, None) => Flow::Free(row),
        };
        let outer_domain = parent.map_or("", |parent| Range::new(timeline, parent).domain());
        let shows_domain = label.domain != outer_domain;
        Self {
            row,
            shows_domain,
            children: Vec::new(),
            shape: 0,
            holds_call: label.is_call,
            label,
            flow,
        }
    }
}

/// Whether a field is a variable of the range's template, or is spelt out after it, as the `tracing`
/// layer does in `serve{id=1}`.
fn is_in_name(range: Range<'_>, field: &str) -> bool {
    let Some(template) = range.template() else { return false };
    let has = |text: &str, before: &[char], after: &[char]| {
        text.match_indices(field).any(|(at, _)| {
            text[..at].ends_with(before) && text[at + field.len()..].starts_with(after)
        })
    };
    let spelt_out = Some(range.name()).filter(|name| name.ends_with('}'));
    has(&template.replace("{{", ""), &['{', ':', '.', '<', '^', '>'], &['}', ':', '$'])
        || spelt_out.is_some_and(|name| has(name, &['{', ','], &['=']))
}

/// FNV-1a. It breaks ties in users' snapshots, so it cannot depend on how Rust hashes, or ever change.
fn shape_of(label: &Label<'_>, below: impl Iterator<Item = u64>) -> u64 {
    let Label { name, domain, payload, category, is_mark, is_call, is_unclosed, ref fields } =
        *label;
    let (payload_type, bits) =
        payload.and_then(|value| value.as_number()).map_or((0, 0), |payload| payload.to_raw());
    let fields = fields.iter().flat_map(|(name, value)| format!(" {name}={value}").into_bytes());
    let flags = [payload_type, is_mark.into(), is_call.into(), is_unclosed.into()];
    // No text holds this byte.
    let texts = [name, domain, category.1.unwrap_or("")].map(|text| text.bytes().chain([0xFF]));
    let numbers = [bits, category.0.into()].into_iter().chain(below).flat_map(u64::to_le_bytes);
    let bytes = texts.into_iter().flatten().chain(flags).chain(fields).chain(numbers);
    bytes.fold(0xCBF2_9CE4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3)
    })
}
