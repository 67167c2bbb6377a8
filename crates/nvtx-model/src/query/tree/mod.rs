//! A timeline as an indented tree, for snapshots and for people.

mod nodes;

use std::fmt;

use super::views::{Mark, Range};
use crate::tables::{SpanId, Timeline};
use crate::text::{Printable, Readable};
use nodes::{Node, Nodes};

/// Deeper lines give their depth as a number, so that the text stays linear in size.
const MAX_INDENT: usize = 40;

/// A trace's ranges and marks as an indented tree. Print it, or compare it with a string.
///
/// ```text
/// read [app] call 1 payload=4194304
///   open
///   • ready
///   4× task
///     read_chunk
/// ```
///
/// A line has the name, the domain where it differs from the parent's, the call's number, the
/// category, the payload, and the fields that the name does not show, `outcome` among them. A mark has a `•`.
#[derive(Clone, Copy)]
pub struct Tree<'a> {
    timeline: &'a Timeline,
    timed: bool,
    colored: bool,
}

impl Timeline {
    /// The tree, the same on every run whatever the scheduling, and so fit for a snapshot.
    ///
    /// It has no times, threads or automatic colours, and calls are numbered from 1. What a range
    /// did itself is in the order it happened. Its tasks follow, sorted, and a future is one line
    /// however often it was polled. Neighbours that are alike are folded, as in `4× task`.
    #[must_use]
    pub fn tree(&self) -> Tree<'_> {
        Tree { timeline: self, timed: false, colored: false }
    }

    /// The tree as it ran, with each line's duration, thread and wait in the queue.
    #[must_use]
    pub fn timed_tree(&self) -> Tree<'_> {
        Tree { timeline: self, timed: true, colored: false }
    }
}

impl Tree<'_> {
    /// Shows each line in its range's colour, with a terminal's escape codes, if `colored`.
    #[must_use]
    pub fn colored(self, colored: bool) -> Self {
        Self { colored, ..self }
    }

    fn write_line(
        &self,
        f: &mut fmt::Formatter<'_>,
        node: &Node<'_>,
        call: Option<usize>,
    ) -> fmt::Result {
        let label = &node.label;
        let color = self.timeline.site_of(node.row).color.filter(|_| self.colored);
        if let Some(color) = color {
            let [_, red, green, blue] = color.rgb().to_be_bytes();
            write!(f, "\x1b[38;2;{red};{green};{blue}m")?;
        }
        let name = if label.name.is_empty() { "\"\"" } else { label.name };
        write!(f, "{}{}", if label.is_mark { "• " } else { "" }, Printable(name))?;
        if color.is_some() {
            f.write_str("\x1b[0m")?;
        }
        if node.shows_domain {
            write!(f, " [{}]", Printable(label.domain))?;
        }
        if let Some(number) = call {
            write!(f, " call {number}")?;
        }
        match label.category {
            (_, Some(name)) => write!(f, " category={}", Printable(name))?,
            (0, None) => {}
            (number, None) => write!(f, " category={number}")?,
        }
        if let Some(payload) = label.payload {
            write!(f, " payload={payload}")?;
        }
        for (name, value) in &label.fields {
            let is_word = |text: &str| !text.is_empty() && !text.contains([' ', '"', '=']);
            write!(f, " {}=", Printable(name))?;
            match value.as_str() {
                Some(text) if is_word(text) => write!(f, "{}", Printable(text)),
                Some(text) => write!(f, "{text:?}"),
                None => write!(f, "{value}"),
            }?;
        }
        if label.is_unclosed {
            f.write_str(" (unclosed)")?;
        }
        if self.timed { self.write_times(f, node.row) } else { Ok(()) }
    }

    fn write_times(&self, f: &mut fmt::Formatter<'_>, row: SpanId) -> fmt::Result {
        let Some(range) = self.timeline.range_at(row) else {
            let mark = Mark::new(self.timeline, row);
            return write!(f, "  at {} on {}", Readable(mark.time()), mark.thread());
        };
        let task = range.task();
        let duration = task
            .map_or(range.duration().map(|whole| whole - range.stolen()), |task| task.duration());
        f.write_str(" ")?;
        if let Some(duration) = duration {
            write!(f, " {}", Readable(duration))?;
        }
        write!(f, " on {}", Range::thread(range))?;
        let stolen = Some(range.stolen()).filter(|stolen| !stolen.is_zero());
        if let Some(wait) = task.map_or(stolen, |task| task.wait()) {
            write!(f, ", waited {}", Readable(wait))?;
        }
        let is_cut_short = task.map_or(range.is_cut_short(), |task| task.is_cut_short());
        f.write_str(if is_cut_short { ", cut short by exit" } else { "" })
    }
}

impl fmt::Display for Tree<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nodes = Nodes::new(self.timeline, !self.timed);
        let (mut unwritten, mut calls) = (vec![nodes.roots.as_slice()], 0);
        while let Some(siblings) = unwritten.last_mut() {
            let Some(&first) = siblings.first() else {
                unwritten.pop();
                continue;
            };
            let node = &nodes.all[first];
            let can_fold = !self.timed && !node.holds_call;
            let alike = |other: &&usize| can_fold && nodes.all[**other].shape == node.shape;
            let count = 1 + siblings[1..].iter().take_while(alike).count();
            *siblings = &siblings[count..];

            let depth = unwritten.len() - 1;
            write!(f, "{:1$}", "", 2 * depth.min(MAX_INDENT))?;
            if depth > MAX_INDENT {
                write!(f, "(depth {depth}) ")?;
            }
            if count > 1 {
                write!(f, "{count}× ")?;
            }
            calls += usize::from(node.label.is_call);
            self.write_line(f, node, node.label.is_call.then_some(calls))?;
            f.write_str("\n")?;
            unwritten.push(&node.children);
        }
        match self.timeline.faults {
            faults if faults.is_empty() => Ok(()),
            faults => writeln!(f, "({faults})"),
        }
    }
}

/// The same as `Display`, so that a failed `assert_eq!` is readable.
impl fmt::Debug for Tree<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl PartialEq for Tree<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.to_string() == other.to_string()
    }
}

/// Blank space at either end does not count.
impl PartialEq<&str> for Tree<'_> {
    fn eq(&self, other: &&str) -> bool {
        self.to_string().trim() == other.trim()
    }
}
