use nvtx_protocol::link::Id;
use nvtx_trace::stats;

use crate::script::{job, ns, script};

#[test]
fn a_thread_is_busy_in_pushed_ranges_and_in_tasks_hidden_or_not() {
    let hidden = Id::new(1, 2, false);
    let mut script = script();
    script
        .call(100, "main", 1)
        .submit(100, job(1, 1))
        .submit(100, hidden)
        .range("inner", 110, 120)
        .pop(200);
    script.on(1).start(100, "io", 1).run(job(1, 1), 110, 130).run(hidden, 180, 190).end(200, 1);
    let trace = script.trace();
    let [main, worker] = stats::threads(&trace)[..] else { panic!("expected two threads") };
    assert_eq!((main.ranges, main.busy, main.idle, main.utilization()), (2, ns(100), ns(0), 1.0));
    assert_eq!((worker.ranges, worker.task_runs), (1, 2));
    assert_eq!((worker.busy, worker.idle, worker.longest_idle), (ns(30), ns(70), ns(50)));
}
