//! Orders the events of one thread that have the same time.
//!
//! Ranges close before others open, longer ones open first, and a mark is inside what it touches.
//! Link marks keep their order in the file, and pull their ranges to them: a `call`, `async` or
//! `continue` directly follows its range's opening, and a task's range directly follows its `enter`.

use std::cmp::Reverse;
use std::collections::VecDeque;

use foldhash::HashMap;
use nvtx_protocol::link::{Id, Link};

use super::store::{Item, Shape, Store, Time};
use super::sweep::{Step, Sweep};
use crate::event::ThreadId;

/// The items of one instant that are still to be emitted.
#[derive(Default)]
struct Instant {
    /// Outermost first.
    lasting: VecDeque<Item>,
    /// Ranges that close at once.
    empty: VecDeque<Item>,
    starts: VecDeque<Item>,
    marks: Vec<Item>,
    links: Vec<(Link, Id, Item)>,
    /// How many pushed ranges have a colour, as a call's does.
    colored: usize,
}

impl Instant {
    fn of<'a>(items: impl Iterator<Item = &'a Item>, store: &Store) -> Self {
        let mut instant = Self::default();
        for &item in items {
            match (store.kind(&item).shape, store.link(&item)) {
                (_, Some((link, value))) => instant.links.push((link, Id(value), item)),
                (Shape::Start, _) => instant.starts.push_back(item),
                (Shape::Pushed, _) if item.end == item.time => instant.empty.push_back(item),
                (Shape::Pushed, _) => instant.lasting.push_back(item),
                (Shape::Mark | Shape::Anchor, _) => instant.marks.push(item),
                (Shape::End | Shape::Unmatched(_) | Shape::Other, _) => {}
            }
        }
        if store.later_is_outer {
            instant.lasting.make_contiguous().reverse();
        }
        instant.lasting.make_contiguous().sort_by_key(|item| Reverse(item.end));
        let ranges = instant.lasting.iter().chain(&instant.empty);
        instant.colored = ranges.filter(|item| store.kind(item).site.color.is_some()).count();
        instant
    }

    /// Whether its first link is about a range that opened earlier, since too few open now.
    fn reaches_back(&self) -> bool {
        let count = |wanted| self.links.iter().filter(|&&(link, ..)| link == wanted).count();
        match self.links.first() {
            Some((Link::Call, ..)) => {
                count(Link::Call) > self.colored + count(Link::Async).min(self.starts.len())
            }
            Some((Link::Async | Link::Continue, ..)) => {
                count(Link::Async) + count(Link::Continue) > self.starts.len()
            }
            _ => false,
        }
    }

    /// For each link, whether it is an `enter` whose `exit` is at this instant too; and whether an
    /// `exit` closes a run that began earlier.
    fn brief_runs(&self) -> (Vec<bool>, bool) {
        let mut brief = vec![false; self.links.len()];
        let mut entered = HashMap::default();
        let mut earlier_run_exits = false;
        for (position, (link, id, _)) in self.links.iter().enumerate() {
            match link {
                Link::Enter => drop(entered.insert(id, position)),
                Link::Exit => match entered.remove(id) {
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

impl<'a, V: FnMut(ThreadId, u64, Step<'a>)> Sweep<'a, V> {
    /// `group` is in order of the file; `later` holds the thread's other items, the next one last.
    pub(super) fn tie(&mut self, group: &[Item], later: &[Item]) {
        let (store, time) = (self.store, group[0].time);
        let having =
            |test: fn(Shape) -> bool| group.iter().filter(move |item| test(store.kind(item).shape));
        having(|shape| matches!(shape, Shape::Other | Shape::Unmatched(_)))
            .for_each(|item| self.item(item));
        let is_exact = |item: &Item| {
            item.order.is_exact() || item.end == time && store.extra(item).end_order.is_exact()
        };
        let next_end = self.pushed.peek().map(|open| open.end.0);
        if group.iter().any(is_exact)
            || next_end.is_some_and(|end| end.0 == time && end.1.is_exact())
        {
            for item in group.iter().filter(|item| match store.kind(item).shape {
                Shape::Pushed | Shape::Start | Shape::Mark | Shape::Anchor => true,
                Shape::End => item.order.is_exact(),
                Shape::Other | Shape::Unmatched(_) => false,
            }) {
                self.close(|open| open.end.0 <= (time, item.order));
                self.item(item);
            }
        } else {
            let next_time = later.last().map(|item| item.time);
            let next = later.iter().rev().take_while(|item| Some(item.time) == next_time);
            let next_reaches_back = next.clone().any(|item| store.link(item).is_some())
                && Instant::of(next, store).reaches_back();
            self.infer(Instant::of(group.iter(), store), time, next_reaches_back);
        }
        let ends = having(|shape| shape == Shape::End).filter(|item| !item.order.is_exact());
        ends.for_each(|item| self.item(item));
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
            matches!(links.get(position..), Some([(Link::Call, ..), (Link::Async, ..), ..]))
        };
        for (position, &(link, id, mark)) in links.iter().enumerate() {
            let mut task_range = None;
            match link {
                Link::Call | Link::Async | Link::Continue if position == 0 && reaches_back => {}
                Link::Async if position > 0 && pair_at(position - 1) => {}
                Link::Call if !pair_at(position) => self.open_call(&mut instant, time),
                Link::Call | Link::Async | Link::Continue => self.items(instant.starts.pop_front()),
                Link::Enter if id.has_range() => {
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
            let mut pops = link == Link::Continue;
            self.close(|open| std::mem::take(&mut pops) && open.end.0.0 <= time);
        }
        self.rest(&mut instant, time, next_reaches_back);
    }

    /// Opens ranges up to the first that has a colour, which is taken to be the call's.
    fn open_call(&mut self, instant: &mut Instant, time: Time) {
        let store = self.store;
        if instant.colored == 0 {
            return self.items(instant.starts.pop_front());
        }
        self.close_inside_run(time);
        while let Some(range) = instant.task_range(false) {
            self.item(&range);
            if store.kind(&range).site.color.is_some() {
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
