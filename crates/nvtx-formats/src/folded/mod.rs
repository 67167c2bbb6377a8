//! Folded stacks: a line for each path of ranges, with its exclusive time.

use std::io::{self, BufWriter, Write};

use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};
use nvtx_model::{Printable, Range, Timeline};

/// Each line repeats its whole path, so the text grows with the square of the depth. The time of
/// deeper ranges goes to a frame that says so.
const MAX_DEPTH: u32 = 1000;
const DEEPER: &str = "(deeper)";

/// A place in `Paths::nodes`.
type Node = u32;

#[derive(Clone, Copy)]
struct Total {
    depth: u32,
    nanoseconds: u128,
}

#[derive(Default)]
struct Paths {
    frames: IndexSet<String, RandomState>,
    frame_of_site: Vec<Option<u32>>,
    /// By parent and frame.
    nodes: IndexMap<(Option<Node>, u32), Total, RandomState>,
    node_of_range: Vec<Option<Node>>,
}

/// Writes folded stacks for a flame graph. `out` needs no buffer, and is flushed.
pub fn write_folded(timeline: &Timeline, out: impl Write) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    let mut paths = Paths::default();
    let mut chain = Vec::new();
    for range in timeline.ranges() {
        // On a tie in time, a parent on another thread can come after its child.
        let upward = std::iter::once(range).chain(range.ancestors());
        chain.extend(upward.take_while(|&range| paths.node(range).is_none()));
        chain.drain(..).rev().for_each(|range| paths.add(range));
    }
    let mut path = Vec::new();
    for (&key, total) in paths.nodes.iter().filter(|(_, total)| total.nanoseconds > 0) {
        let parent_key = |&(parent, _): &(Option<Node>, u32)| {
            paths.nodes.get_index(parent? as usize).map(|(&key, _)| key)
        };
        path.extend(std::iter::successors(Some(key), parent_key));
        while let Some((_, frame)) = path.pop() {
            out.write_all(paths.frames[frame as usize].as_bytes())?;
            out.write_all(if path.is_empty() { b" " } else { b";" })?;
        }
        writeln!(out, "{}", total.nanoseconds)?;
    }
    out.flush()
}

impl Paths {
    fn node(&self, range: Range<'_>) -> Option<Node> {
        *self.node_of_range.get(range.position())?
    }

    /// Its parent has been added.
    fn add(&mut self, range: Range<'_>) {
        let parent = range.parent().and_then(|parent| self.node(parent));
        let depth = parent.map_or(0, |parent| self.nodes[parent as usize].depth) + 1;
        let node = match parent {
            Some(deeper) if depth > MAX_DEPTH + 1 => deeper,
            _ => {
                let frame = self.frame(range, depth);
                let entry = self.nodes.entry((parent, frame));
                let node = entry.index() as Node;
                entry.or_insert(Total { depth, nanoseconds: 0 });
                node
            }
        };
        self.nodes[node as usize].nanoseconds += range.exclusive().unwrap_or_default().as_nanos();
        *slot(&mut self.node_of_range, range.position()) = Some(node);
    }

    fn frame(&mut self, range: Range<'_>, depth: u32) -> u32 {
        let mut intern = |text| self.frames.insert_full(text).0 as u32;
        if depth > MAX_DEPTH {
            return intern(DEEPER.to_owned());
        }
        let known = slot(&mut self.frame_of_site, range.site_position());
        *known.get_or_insert_with(|| intern(frame_text(range.domain(), range.name())))
    }
}

fn slot(table: &mut Vec<Option<u32>>, index: usize) -> &mut Option<u32> {
    if index >= table.len() {
        table.resize(index + 1, None);
    }
    &mut table[index]
}

/// The format has no escapes, so what it would misread is replaced.
fn frame_text(domain: &str, name: &str) -> String {
    let name = if name.trim().is_empty() { "(unnamed)" } else { name.trim() };
    let separator = if domain.is_empty() { "" } else { ":" };
    let text = format!("{}{separator}{}", Printable(domain), Printable(name)).replace(';', ",");
    // A number before the count would be taken for a second count, and `# ` for a comment.
    let is_number = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    let text = match text.rsplit_once(' ') {
        Some((rest, last)) if is_number(last) => format!("{rest}_{last}"),
        _ => text,
    };
    if text == "#" || text.starts_with("# ") { format!("_{text}") } else { text }
}
