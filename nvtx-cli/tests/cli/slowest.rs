//! `--kind slowest`.

use nvtx_trace::{Attributes, Event, EventKind, ThreadId};
use serde_json::json;

use crate::support::{Sandbox, columns};

/// Each `read` parses for 100 ns on a CPU, and is then blocked in `fetch > lock` for its wait.
fn sandbox() -> Sandbox {
    let (mut events, mut time, mut cpu) = (Vec::new(), 0, 0);
    let mut add = |time, kind| events.push(Event::new(time, ThreadId { pid: 1, tid: 1 }, kind));
    let (push, pop) =
        (|name| EventKind::Push(Attributes::new("", name)), EventKind::Pop { domain: "" });
    add(0, EventKind::CpuClock { cpu, preempted: Some(0) });
    for (id, wait) in [(1, 10), (2, 5_000), (3, 30), (4, 20), (5, 700)] {
        add(time, EventKind::Field { name: "id", value: Some(id.into()) });
        add(time, EventKind::Field { name: "payload", value: Some(4096.into()) });
        [push("read"), push("parse")].into_iter().for_each(|kind| add(time, kind));
        (time, cpu) = (time + 100, cpu + 100);
        [pop, push("fetch"), push("lock")].into_iter().for_each(|kind| add(time, kind));
        time += wait;
        [EventKind::CpuClock { cpu, preempted: Some(0) }, pop, pop, pop]
            .into_iter()
            .for_each(|kind| add(time, kind));
    }
    let sandbox = Sandbox::new();
    sandbox.save("run", &events.into_iter().collect());
    sandbox
}

const ARGS: [&str; 8] = ["report", "run", "--kind", "slowest", "--filter", "read", "-n", "2"];

#[test]
fn each_slow_range_is_beside_the_median_one() {
    let names = [
        "name",
        "start_ns",
        "duration_ns",
        "median_ns",
        "count",
        "cpu_ns",
        "blocked_ns",
        "payload",
        "fields",
    ];
    let expected = json!([
        ["read", 110, 5100, 130, 5, 100, 5000, 4096, "id=2"],
        ["read", 5460, 800, 130, 5, 100, 700, 4096, "id=5"]
    ]);
    assert_eq!(columns(&sandbox(), &ARGS, "slowest", &names), expected);
}

#[test]
fn the_difference_is_put_down_to_a_child_and_to_blocking() {
    let sandbox = sandbox();
    let causes = columns(
        &sandbox,
        &ARGS,
        "causes",
        &["slowest", "part", "extra_ns", "extra_cpu_ns", "extra_blocked_ns"],
    );
    assert_eq!(
        [&causes[0], &causes[4]],
        [&json!([1, "fetch > lock", 4970, 0, 4970]), &json!([2, "fetch > lock", 670, 0, 670])]
    );
    let table = sandbox.run(&ARGS).ok();
    assert!(table.contains("fetch > lock") && !table.contains("parse"), "{table}");
}
