//! A trace that is read in parts has the figures of the whole.

use std::collections::HashMap;
use std::time::Duration;

use nvtx_analysis::{Grouping, Ledger, Naming, RangeTally, Selection, Shares};
use nvtx_model::{Attributes, Event, EventKind, Part, Parts, Sink, ThreadId, Timeline};

use crate::crowd;

/// With a round for every so many events; one part if that is `None`.
fn parts(events: &[Event<&str>], round: Option<usize>) -> Vec<Timeline> {
    let mut timelines = Vec::new();
    let mut take = |part: Part| {
        timelines.push(part.finish());
        Ok(())
    };
    let mut sink = Parts::new(0, &mut take);
    let play = |sink: &mut Parts<'_>| {
        for (number, instant) in events.chunk_by(|a, b| a.time == b.time).enumerate() {
            if round.is_some_and(|round| number % round == round - 1) {
                sink.reached(instant[0].time - number as u64 % 2).unwrap();
            }
            instant.iter().for_each(|&event| sink.event(event).unwrap());
        }
    };
    if round.is_some() && sink.rehearse() {
        play(&mut sink);
        sink.rewind();
    }
    play(&mut sink);
    sink.finish().unwrap();
    timelines
}

/// Times are two apart, so that a round can end between two.
fn spaced(seed: u64, steps: usize) -> Vec<Event<&'static str>> {
    let events = crowd::events(seed, steps).into_iter();
    events.map(|event| Event::new(2 * event.time, event.thread, event.kind)).collect()
}

fn report(parts: &[Timeline], selection: &Selection<'_>) -> Vec<String> {
    let mut tally = RangeTally::default();
    parts.iter().for_each(|part| tally.add(RangeTally::of(part, selection, true)));
    let report = tally.finish();
    let rows = report.rows().iter().map(|row| {
        let counts = (row.durations.count(), row.unclosed, row.cut_short, row.payload_sum());
        let times = (
            row.inclusive,
            row.exclusive,
            row.stolen,
            row.cpu,
            row.preempted,
            row.exclusive_preempted,
        );
        let durations = (row.durations.sum(), row.durations.median(), row.durations.p99());
        format!("{:?} {counts:?} {times:?} {durations:?}", row.key)
    });
    rows.chain([parts[parts.len() - 1].faults().to_string()]).collect()
}

/// Every row of the Parquet tables, with its ids replaced by what they stand for.
fn rows(parts: &[Timeline]) -> Vec<String> {
    let (mut ledger, mut rows, mut names) = (Ledger::default(), Vec::new(), HashMap::new());
    let mut add =
        |id: (char, u64), name: String, links: Vec<Option<(char, u64)>>, figures: String| {
            assert!(names.insert(id, name).is_none(), "{id:?} is taken");
            rows.push((id, links, figures));
        };
    for part in parts {
        let totals = ledger.add(part, Shares::of(part));
        let span = |range: nvtx_model::Range<'_>| ('r', totals.ranges.id(range.position()));
        let call_id = |call: nvtx_model::Call<'_>| ('c', totals.calls.id(call.position()));
        let task_id = |task: nvtx_model::Task<'_>| ('t', totals.tasks.id(task.position()));
        for range in part.ranges_and_marks().filter(|range| !range.goes_on()) {
            let links = vec![
                range.parent().map(span),
                range.call().map(call_id),
                range.task().map(task_id),
            ];
            let said = (
                Vec::from_iter(range.fields()),
                range.own_payload(),
                range.is_cut_short(),
                range.kind(),
            );
            // Which of two ranges of a row has the time that both have is free, where one is stolen from.
            let times = totals.range(range).map(|([duration, _, own], cpu)| (duration, own, cpu));
            add(span(range), format!("{range:?}"), links, format!("{said:?} {times:?}"));
        }
        for call in part.calls().filter(|call| totals.calls.ends_here(call.position())) {
            let (sums, links) =
                (totals.call(call), vec![call.parent().map(call_id), call.face().map(span)]);
            if !sums.is_carrier {
                add(call_id(call), call.index().to_string(), links, format!("{sums:?}"));
            }
        }
        for task in part.tasks().filter(|task| !task.goes_on()) {
            let figures = (task.end(), task.queue_wait(), task.is_cut_short(), totals.task(task));
            let links = vec![Some(call_id(task.call())), task.range().map(span)];
            add(task_id(task), format!("{:?}", task.start()), links, format!("{figures:?}"));
        }
    }
    let mut lines = Vec::from_iter(rows.into_iter().map(|(id, links, figures)| {
        let links = Vec::from_iter(links.into_iter().map(|link| link.map(|link| names.get(&link))));
        format!("{} {} {links:?} {figures}", id.0, names[&id])
    }));
    lines.sort();
    lines
}

fn assert_same(seed: u64, parts: Vec<String>, whole: Vec<String>) {
    parts
        .iter()
        .zip(&whole)
        .for_each(|(part, whole)| assert!(part == whole, "seed {seed}:\n{part}\n{whole}"));
    assert_eq!(parts.len(), whole.len(), "seed {seed}");
}

#[test]
fn parts_add_up_to_the_whole_wherever_they_are_cut() {
    let (mut cuts, mut has_waited) = (0, false);
    for seed in 0..40 {
        let events = spaced(seed, 1_000);
        let (whole, parts) = (parts(&events, None), parts(&events, Some(1 + seed as usize % 23)));
        cuts += parts.len() - 1;
        has_waited |= whole[0].ranges().any(|range| !range.awaited().is_zero());
        assert_same(seed, rows(&parts), rows(&whole));
        let selections = [
            Selection::ALL,
            Selection { naming: Naming::Nsight, ..Selection::ALL },
            Selection {
                grouping: Some(Grouping { field: "size", in_buckets: false }),
                ..Selection::ALL
            },
            Selection { thread: &|thread| thread.name().is_some(), ..Selection::ALL },
            Selection {
                from: Duration::from_millis(2),
                to: Duration::from_millis(15),
                ..Selection::ALL
            },
        ];
        for selection in &selections {
            assert_same(seed, report(&parts, selection), report(&whole, selection));
        }
    }
    assert!(cuts > 200 && has_waited, "{cuts}");
}

#[test]
fn parts_stay_small_inside_a_range_that_lasts() {
    let push = |name| EventKind::Push(Attributes::new("", name));
    let inner = (0..5_000).flat_map(|_| [push("main"), EventKind::Pop { domain: "" }]);
    let kinds = [push("main")].into_iter().chain(inner).chain([EventKind::Pop { domain: "" }]);
    let events = Vec::from_iter(
        kinds.zip(1..).map(|(kind, time)| Event::new(10 * time, ThreadId::default(), kind)),
    );
    let parts = parts(&events, Some(100));
    assert!(parts.iter().all(|part| part.ranges().count() < 60));
    assert!(report(&parts, &Selection::ALL)[0].contains("(5001, 0, 0, None) (100.01µs, 100.01µs,"));
}

#[test]
fn a_trace_with_deferred_ranges_stays_whole() {
    let mut events = spaced(0, 300);
    let (attributes, last) = (Attributes::new("", "a"), events[events.len() - 1]);
    let deferred = EventKind::Deferred { attributes, tid: 0, kind: None, start: 5, end: 5 };
    events.push(Event::new(last.time, last.thread, deferred));
    assert_eq!(parts(&events, Some(10)).len(), 1);
}
