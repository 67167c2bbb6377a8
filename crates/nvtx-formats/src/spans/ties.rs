//! Orders the events of one thread that have the same time.
//!
//! Ranges close before others open, longer ones open first, and a mark is inside what it touches.
//! Link marks keep their order in the file, and pull their ranges to them: a `call` or `async`
//! directly follows its range's opening, and a task's range directly follows its `enter`.

use std::cmp::Reverse;
use std::collections::VecDeque;

use foldhash::HashMap;
use nvtx_model::Sink;
use nvtx_protocol::link::{Id, Link};

use super::sweep::Sweep;
use super::{Item, Shape, Tables, Time};

/// The items of one instant that are still to be emitted.
#[derive(Default)]
struct Instant {
    /// Outermost first.
    lasting: VecDeque<Item>,
    /// Ranges that close at once.
    empty: VecDeque<Item>,
    starts: VecDeque<Item>,
    marks: Vec<Item>,
    links: Vec<(Link, Item)>,
    /// How many pushed ranges have a colour, as a call's does.
    colored: usize,
}

impl Instant {
    fn of<'a>(items: impl Iterator<Item = &'a Item>, tables: &Tables) -> Self {
        let mut instant = Self::default();
        for &item in items {
            match (tables.shape(&item), tables.link(&item)) {
                (_, Some(link)) => instant.links.push((link, item)),
                (Shape::Range, _) if item.end == item.time => instant.empty.push_back(item),
                (Shape::Range | Shape::Push, _) => instant.lasting.push_back(item),
                (Shape::Start, _) => instant.starts.push_back(item),
                (Shape::Mark, _) => instant.marks.push(item),
                (Shape::Pop | Shape::End | Shape::Other, _) => {}
            }
        }
        if tables.later_is_outer {
            instant.lasting.make_contiguous().reverse();
        }
        instant.lasting.make_contiguous().sort_by_key(|item| Reverse(item.end));
        let ranges = instant.lasting.iter().chain(&instant.empty);
        instant.colored = ranges.filter(|item| tables.site(item.kind).color.is_some()).count();
        instant
    }

    /// Whether its first link is about a range that opened earlier, since too few open now.
    fn reaches_back(&self) -> bool {
        let count = |wanted| self.links.iter().filter(|&&(link, _)| link == wanted).count();
        match self.links.first() {
            Some((Link::Call, _)) => {
                count(Link::Call) > self.colored + count(Link::Async).min(self.starts.len())
            }
            Some((Link::Async, _)) => count(Link::Async) > self.starts.len(),
            _ => false,
        }
    }

    /// For each link, whether it is an `enter` whose `exit` is at this instant too; and whether an
    /// `exit` closes a run that began earlier.
    fn brief_runs(&self) -> (Vec<bool>, bool) {
        let mut brief = vec![false; self.links.len()];
        let mut entered = HashMap::default();
        let mut earlier_run_exits = false;
        for (position, (link, item)) in self.links.iter().enumerate() {
            match link {
                Link::Enter => drop(entered.insert(item.payload_bits, position)),
                Link::Exit => match entered.remove(&item.payload_bits) {
                    Some(enter) => brief[enter] = true,
                    None => earlier_run_exits = true,
                },
                _ => {}
            }
        }
        (brief, earlier_run_exits)
    }

    fn task_range(&mut self, is_brief: bool) -> Option<Item> {
        let lasting = if is_brief { None } else { self.lasting.pop_front() };
        lasting.or_else(|| self.empty.pop_front())
    }
}

impl<S: Sink> Sweep<'_, S> {
    /// `group` is in order of the file; `later` holds the thread's other items, the next one last.
    pub(super) fn tie(&mut self, group: &[Item], later: &[Item]) {
        let (tables, time) = (self.tables, group[0].time);
        let having = |shapes: &'static [Shape]| {
            group.iter().filter(move |item| shapes.contains(&tables.shape(item)))
        };
        having(&[Shape::Other]).for_each(|item| self.item(item));
        if group.iter().any(|item| item.order.is_exact()) {
            self.close_all(time);
            having(&[Shape::Range, Shape::Push, Shape::Pop, Shape::Start, Shape::Mark])
                .for_each(|item| self.item(item));
        } else {
            let next_time = later.last().map(|item| item.time);
            let next = later.iter().rev().take_while(|item| Some(item.time) == next_time);
            let next_reaches_back = next.clone().any(|item| tables.link(item).is_some())
                && Instant::of(next, tables).reaches_back();
            self.infer(Instant::of(group.iter(), tables), time, next_reaches_back);
        }
        having(&[Shape::End]).for_each(|item| self.item(item));
    }

    fn infer(&mut self, mut instant: Instant, time: Time, next_reaches_back: bool) {
        let (brief, earlier_run_exits) = instant.brief_runs();
        let reaches_back = instant.reaches_back();
        let links = std::mem::take(&mut instant.links);
        if self.awaits_range {
            self.items(instant.task_range(earlier_run_exits));
        }
        // An async function that opens a call has both marks, and one range.
        let pair_at = |position: usize| {
            matches!(links.get(position..), Some([(Link::Call, _), (Link::Async, _), ..]))
        };
        for (position, &(link, mark)) in links.iter().enumerate() {
            let mut task_range = None;
            match link {
                Link::Call | Link::Async if position == 0 && reaches_back => {}
                Link::Async if position > 0 && pair_at(position - 1) => {}
                Link::Call if !pair_at(position) => self.open_call(&mut instant, time),
                Link::Call | Link::Async => self.items(instant.starts.pop_front()),
                Link::Enter if Id(mark.payload_bits).has_range() => {
                    self.close_inside_run(time);
                    task_range = instant.task_range(brief[position]);
                    if task_range.is_none() {
                        // Its range opens later, and nothing may come between.
                        self.rest(&mut instant, time, false);
                    }
                }
                Link::Enter | Link::Exit => self.close_inside_run(time),
                _ => {}
            }
            self.item(&mark);
            self.items(task_range);
        }
        self.rest(&mut instant, time, next_reaches_back);
    }

    /// Opens ranges up to the first that has a colour, which is taken to be the call's.
    fn open_call(&mut self, instant: &mut Instant, time: Time) {
        let tables = self.tables;
        if instant.colored == 0 {
            return self.items(instant.starts.pop_front());
        }
        self.close_inside_run(time);
        while let Some(range) = instant.task_range(false) {
            self.item(&range);
            if tables.site(range.kind).color.is_some() {
                break;
            }
        }
    }

    /// Emits all that no link claimed. With `opening_last`, it ends on a range that stays open.
    fn rest(&mut self, instant: &mut Instant, time: Time, opening_last: bool) {
        let marks_first = opening_last || instant.lasting.is_empty();
        if marks_first {
            self.items(instant.marks.drain(..));
        }
        self.close_all(time);
        if !opening_last {
            self.items(instant.lasting.drain(..));
        }
        for range in instant.empty.drain(..) {
            self.item(&range);
            self.close_all(time);
        }
        self.items(instant.lasting.drain(..).chain(instant.starts.drain(..)));
        self.items(instant.marks.drain(..));
    }

    fn items(&mut self, items: impl IntoIterator<Item = Item>) {
        items.into_iter().for_each(|item| self.item(&item));
    }
}
