//! What decided when a call ended.

use nvtx_trace::{Trace, stats};

use crate::script::{job, script};

fn path(trace: &Trace) -> Vec<String> {
    let steps = stats::critical_path(trace.calls().next().unwrap());
    let shown = steps.iter().map(|step| {
        let (name, thread) = (step.range.unwrap().name(), step.thread.unwrap().id().tid);
        format!(
            "{:?} {name}@{thread} {}..{}",
            step.kind,
            step.start.as_nanos(),
            step.end.as_nanos()
        )
    });
    shown.collect()
}

#[test]
fn it_follows_the_last_task_of_each_phase_and_what_that_waited_for() {
    let mut script = script();
    script
        .on(1)
        .call(0, "read", 1)
        .submit(5, job(1, 1))
        .submit(6, job(1, 2))
        .submit(110, job(1, 3))
        .pop(310);
    script
        .on(2)
        .run(job(1, 1), 10, 100)
        .enter(120, job(1, 3))
        .submit(130, job(1, 4))
        .exit(150, job(1, 3));
    script
        .on(3)
        .run(job(1, 2), 10, 40)
        .enter(200, job(1, 4))
        .run(job(2, 1), 220, 280)
        .exit(300, job(1, 4));
    let expected = [
        "Run read@1 0..5",
        "Queue task@2 5..10",
        "Run task@2 10..100",
        "Run read@1 100..110",
        "Queue task@2 110..120",
        "Run task@2 120..130",
        "Queue task@3 130..200",
        "Run task@3 200..220",
        "Queue task@3 220..280",
        "Run task@3 280..300",
        "Run read@1 300..310",
    ];
    assert_eq!(path(&script.trace()), expected);
}

#[test]
fn a_parent_that_was_busy_did_not_wait() {
    let path_with = |cpu| {
        let mut script = script();
        script.on(1).clock(0, 0).call(0, "read", 1).submit(0, job(1, 1)).clock(100, cpu).pop(100);
        path(&script.on(2).run(job(1, 1), 0, 90).trace())
    };
    assert_eq!(path_with(100), ["Run read@1 0..100"]);
    assert_eq!(path_with(10), ["Run task@2 0..90", "Run read@1 90..100"]);
}

#[test]
fn it_goes_into_inner_calls_whose_tasks_outlast_them() {
    let mut script = script();
    script.on(1).call(0, "outer", 1).call(10, "inner", 2).submit(15, job(2, 1)).pop(20).pop(100);
    let trace = script.on(2).run(job(2, 1), 15, 90).trace();
    assert_eq!(
        path(&trace),
        ["Run outer@1 0..10", "Run inner@1 10..15", "Run task@2 15..90", "Run outer@1 90..100"]
    );
}

#[test]
fn a_chain_of_20_000_tasks_is_followed_whole() {
    let mut script = script();
    script.on(1).call(0, "chain", 1).submit(1, job(1, 1)).pop(1).on(2);
    for serial in 1..=20_000 {
        let time = 3 * u64::from(serial);
        script
            .enter(time, job(1, serial))
            .submit(time + 1, job(1, serial + 1))
            .exit(time + 2, job(1, serial));
    }
    assert_eq!(path(&script.trace()).len(), 40_001);
}
