//! Ranges that are summed up while they are read.

use nvtx_analysis::{Naming, RangeReport, RangeTally, Selection};
use nvtx_model::{
    Attributes, Event, EventKind, Folding, Sink, ThreadId, Timeline, TimelineBuilder,
};

/// Three threads in turn, with recursion, domains that cross, late values, clocks and ranges left open.
fn events(seed: u64) -> Vec<Event<&'static str>> {
    let (mut random, mut events) = (fastrand::Rng::with_seed(seed), Vec::new());
    let mut threads = [(0, 0, Vec::new()), (0, 0, Vec::new()), (0, 0, Vec::new())];
    for turn in 0..30 {
        let tid = random.usize(..3);
        let (time, cpu, open) = &mut threads[tid];
        for _ in 0..3_000 {
            let step = random.u64(..50);
            (*time, *cpu) = (*time + step, *cpu + random.u64(..=step));
            let mut add =
                |kind| events.push(Event::new(*time, ThreadId { pid: 1, tid: tid as u32 }, kind));
            if (tid > 0 || seed < 2) && (*time == step || random.u8(..100) == 0) {
                add(EventKind::CpuClock { cpu: *cpu, preempted: Some(0) });
            }
            let name = ["a", "b", "step#1", "step#2"][random.usize(..4)];
            match random.u16(..2_000) {
                _ if open.is_empty() => {
                    add(EventKind::Push(Attributes::new(
                        "outer",
                        if seed.is_multiple_of(2) { "main" } else { "step#0" },
                    )));
                    open.push("outer");
                }
                0 => add(EventKind::Start { id: turn, attributes: Attributes::new("", name) }),
                1 => add(EventKind::End { id: turn }),
                2..10 => add(EventKind::Mark(Attributes::new("", name))),
                10 => add(EventKind::Pop { domain: open.remove(0) }),
                chance @ ..1_400 if open != &["outer"] => {
                    if chance == 11 {
                        add(EventKind::Field { name: "outcome", value: Some("error".into()) });
                    }
                    add(EventKind::Pop { domain: open.pop().unwrap() });
                }
                chance => {
                    let domain = if chance == 1_999 { "outer" } else { "" };
                    add(EventKind::Field { name: "payload", value: Some(step.into()) });
                    add(EventKind::Push(Attributes::new(domain, name)));
                    open.push(domain);
                }
            }
        }
    }
    events
}

/// The report, and how many ranges were kept to the end; `None` if folding was spoilt.
fn folded(events: &[Event<&str>]) -> Option<(RangeReport, usize)> {
    let mut tally = RangeTally::default();
    let mut add = |batch: &Timeline| tally.add(batch, &Selection::ALL);
    let mut folding = Folding::new(
        &|domain, text, template| Naming::Site.row_number(domain, text, template),
        &mut add,
    );
    let read = events.iter().try_for_each(|&event| folding.event(event));
    assert_eq!(read.is_err(), folding.is_spoilt());
    read.ok()?;
    let rest = folding.finish();
    tally.add(&rest, &Selection::ALL);
    Some((tally.finish(), rest.ranges().count()))
}

#[test]
fn folding_gives_the_figures_of_the_whole_timeline() {
    let figures = |report: &RangeReport| {
        let rows = report.rows().iter().map(|row| {
            let durations = (row.durations.count(), row.durations.median(), row.durations.p99());
            (
                row.key.clone(),
                durations,
                [row.inclusive, row.exclusive],
                row.cpu,
                row.unclosed,
                row.errors,
                row.payload_sum(),
            )
        });
        Vec::from_iter(rows)
    };
    for seed in 0..4 {
        let (events, mut builder, mut tally) =
            (events(seed), TimelineBuilder::default(), RangeTally::default());
        events.iter().for_each(|&event| builder.event(event).unwrap());
        let whole = builder.finish();
        tally.add(&whole, &Selection::ALL);
        let (report, kept) = folded(&events).unwrap();
        assert_eq!(figures(&report), figures(&tally.finish()), "seed {seed}");
        assert!(seed % 2 == 1 || kept < whole.ranges().count() / 2, "seed {seed}: {kept}");
    }
}

#[test]
fn a_link_mark_spoils_it_only_after_ranges_were_taken() {
    let link = Event::new(
        0,
        ThreadId::default(),
        EventKind::Mark(Attributes::new("nvtx.links", "submit")),
    );
    let events = events(0);
    assert!(folded(&[&events[..], &[link]].concat()).is_none());
    assert!(folded(&[&[link], &events[..]].concat()).unwrap().1 > 40_000);
}
