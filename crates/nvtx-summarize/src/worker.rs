//! Takes traces from their files to the ledger, on several threads.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::thread;

use foldhash::HashMap;
use nvtx_formats::read_text;

use super::catalog::{Catalog, Kind, Role, Spelling};
use super::files::Pair;
use super::filter::TOTAL;
use super::ledger::{Ledger, Origin, Table, Tables};
use super::nesting::{Span, Tree};
use super::paths::{tested_header, with_slashes};
use super::reader::{RawEvent, read_trace};
use super::{Error, ExclusiveScope, Plan, Sides};

/// Sums up all `pairs`. If several files are broken, the error is that of the first.
pub(super) fn run_all(
    plan: &Plan,
    pairs: &[Pair],
    jobs: usize,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Result<Ledger, Error> {
    let tables = plan.slices.iter().map(|_| Tables::default()).collect();
    let ledger = Mutex::new(Ledger { tables, ..Ledger::default() });
    let next = AtomicUsize::new(0);
    let work = || {
        let mut worker = Worker::default();
        loop {
            let index = next.fetch_add(1, Relaxed);
            let pair = pairs.get(index)?;
            progress(index, pairs.len());
            if let Err(error) = worker.run(plan, pair, index as u32, &ledger) {
                next.store(pairs.len(), Relaxed);
                return Some((index, error));
            }
        }
    };
    let failure = thread::scope(|scope| {
        // If no more threads can be had, those that there are do all the work.
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, work).ok();
        let others: Vec<_> = (1..jobs.min(pairs.len())).map_while(spawn).collect();
        let own = work();
        let others = others.into_iter().map(|thread| thread.join());
        let others = others.map(|end| end.unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        others.chain([own]).flatten().min_by_key(|&(index, _)| index)
    });
    match failure {
        Some((_, error)) => Err(error),
        None => Ok(ledger.into_inner().unwrap_or_else(PoisonError::into_inner)),
    }
}

/// What a thread keeps from one file to the next.
#[derive(Debug, Default)]
struct Worker {
    catalog: Catalog,
    trees: Sides<Tree>,
    /// The reported events of one table, with their inclusive and exclusive times.
    entries: Vec<(Kind, i64, i64)>,
}

impl Worker {
    fn run(
        &mut self,
        plan: &Plan,
        pair: &Pair,
        trace: u32,
        ledger: &Mutex<Ledger>,
    ) -> Result<(), Error> {
        let lock = || ledger.lock().unwrap_or_else(PoisonError::into_inner);
        self.catalog.forget_if_large();
        let mut origins = Vec::new();
        for (side, path) in pair.iter().enumerate() {
            let Some(path) = path else { continue };
            let unit = self.load(plan, side, path).map_err(|cause| Error::in_file(path, cause))?;
            origins.push((side, Origin { trace, unit: lock().units.insert_full(unit).0 as u32 }));
        }

        for (index, slice) in plan.slices.iter().enumerate() {
            let subtracted = match slice.report.exclusive_scope {
                ExclusiveScope::SameFilter => Role::Matched,
                ExclusiveScope::Auto | ExclusiveScope::All => Role::Ignored,
            };
            for &(side, origin) in &origins {
                self.measure(side, subtracted, |catalog, kind| Some(catalog.role(kind, index)));
                self.post(&mut lock(), origin, |tables| &mut tables[index].whole[side]);
            }
            if origins.len() == 2 {
                let shared = self.shared_roles(index);
                for &(side, origin) in &origins {
                    self.measure(side, subtracted, |catalog, kind| {
                        Some(shared[catalog.identity(kind)]?.min(catalog.role(kind, index)))
                    });
                    self.post(&mut lock(), origin, |tables| &mut tables[index].paired[side]);
                }
            }
        }
        Ok(())
    }

    /// Reads a trace into the tree of its side, and returns its root unit.
    fn load(&mut self, plan: &Plan, side: usize, path: &Path) -> Result<String, String> {
        let Self { catalog, trees, .. } = self;
        let spans = &mut trees[side].spans;
        spans.clear();
        let mut threads = HashMap::default();
        let add = |event: RawEvent<'_>| {
            let spelling =
                Spelling { name: event.name, detail: event.detail, side, made_up: false };
            let next = threads.len() as u32;
            let thread = *threads.entry(event.thread).or_insert(next);
            let kind = catalog.kind(plan, spelling)?;
            spans.push(Span { thread, start: event.start, end: event.end, kind });
            Ok(())
        };
        let input = read_text(path, |text| read_trace(text, add));
        let input = input.map_err(|problem| problem.to_string())?;

        let unit = input
            .as_deref()
            .map_or_else(|| with_slashes(path), |input| tested_header(input).into());
        let unit = catalog.resolver.below(&plan.repo_roots[side], &unit).unwrap_or(unit);
        let start = spans.iter().map(|span| span.start).min();
        if let Some((start, end)) = start.zip(spans.iter().map(|span| span.end).max()) {
            let kind =
                catalog.kind(plan, Spelling { name: TOTAL, detail: &unit, side, made_up: true })?;
            spans.push(Span { thread: threads.len() as u32, start, end, kind });
        }
        trees[side].nest();
        Ok(unit)
    }

    /// For each identity, the strongest role that it has in both trees; `None` if one lacks it.
    fn shared_roles(&self, slice: usize) -> Vec<Option<Role>> {
        let [baseline, current] = self.trees.each_ref().map(|tree| {
            let mut roles = vec![None; self.catalog.identity_count()];
            for span in &tree.spans {
                let strongest = &mut roles[self.catalog.identity(span.kind)];
                *strongest = Some(self.catalog.role(span.kind, slice)).max(*strongest);
            }
            roles
        });
        baseline.into_iter().zip(current).map(|(baseline, current)| baseline.min(current)).collect()
    }

    /// Fills `entries`. A child is subtracted if its role is `subtracted` or stronger.
    fn measure(
        &mut self,
        side: usize,
        subtracted: Role,
        role: impl Fn(&Catalog, Kind) -> Option<Role>,
    ) {
        let role = |kind| role(&self.catalog, kind);
        let spans = self.trees[side].with_exclusive_times(|kind| role(kind) >= Some(subtracted));
        let reported = spans.filter(|(span, _)| role(span.kind) == Some(Role::Reported));
        self.entries.clear();
        self.entries.extend(reported.map(|(span, own)| (span.kind, span.end - span.start, own)));
    }

    fn post(
        &mut self,
        ledger: &mut Ledger,
        origin: Origin,
        table: impl FnOnce(&mut [Tables]) -> &mut Table,
    ) {
        let table = table(&mut ledger.tables);
        for &(kind, inclusive, exclusive) in &self.entries {
            let row = self.catalog.row(kind, |key| ledger.rows.insert_full(key.clone()).0);
            table.entry(row).or_default().add(origin, inclusive, exclusive);
        }
    }
}
