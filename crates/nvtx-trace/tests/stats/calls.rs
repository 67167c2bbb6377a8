use nvtx_trace::stats::{self, CallStats};

use crate::script::{Script, job, ns, script};

/// A call that returns at 20, before its three tasks on two workers do.
fn detached_call() -> Script {
    let mut script = script();
    script
        .call(0, "read", 1)
        .submit(1, job(1, 1))
        .submit(2, job(1, 2))
        .submit(3, job(1, 3))
        .pop(20);
    script.on(1).run(job(1, 1), 10, 50).run(job(1, 3), 50, 100);
    script.on(2).run(job(1, 2), 12, 72);
    script
}

#[test]
fn a_call_lasts_until_its_last_task_ends() {
    let trace = detached_call().trace();
    let call = CallStats::of(trace.calls().next().unwrap()).unwrap();
    assert_eq!((call.duration, call.tasks, call.threads), (ns(100), 3, 2));
    assert_eq!((call.wait, call.max_wait), (ns(9 + 10 + 47), ns(47)));
    assert_eq!((call.busy, call.parallelism(), call.peak_parallelism), (ns(150), 1.5, 2));
    assert_eq!(call.last_task.unwrap().start(), ns(50));
}

#[test]
fn a_task_run_inside_another_adds_no_parallelism() {
    let mut script = script();
    script.call(0, "read", 1).submit(0, job(1, 1)).submit(0, job(1, 2)).pop(100);
    let trace =
        script.on(1).enter(0, job(1, 1)).run(job(1, 2), 10, 90).exit(100, job(1, 1)).trace();
    let call = CallStats::of(trace.calls().next().unwrap()).unwrap();
    assert_eq!((call.tasks, call.parallelism(), call.peak_parallelism), (2, 1.0, 1));
}

#[test]
fn calls_are_summed_up_by_name_without_the_unfinished() {
    let mut script = detached_call();
    script.on(0).call(200, "read", 2).pop(250).call(300, "write", 3).pop(310);
    script.call(400, "read", 4).submit(400, job(4, 1)).pop(410).on(1).enter(405, job(4, 1));
    let [read, write] = &stats::calls(&script.trace())[..] else { panic!("expected two groups") };
    assert_eq!((&*read.name, read.durations.count(), read.durations.sum()), ("read", 2, ns(150)));
    assert_eq!((read.unfinished, read.tasks, read.max_threads, read.parallelism()), (1, 3, 2, 1.0));
    assert_eq!((&*write.name, write.tasks, write.peak_parallelism), ("write", 0, 0));
}
