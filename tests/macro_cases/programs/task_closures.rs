//! A wrapped closure keeps its kind (`Fn`, `FnMut`, `FnOnce`), its arguments and the way it
//! captures: by borrow, by move or one field at a time.
use nvtx_runtime::nvtx_task;
use rayon::prelude::*;
use std::rc::Rc;
use std::thread;

fn call_shared(task: impl Fn(u32) -> u32 + Send + Sync) -> u32 {
    task(1) + task(2)
}

fn call_mutably(mut task: impl FnMut()) {
    task();
    task();
}

struct Job {
    input: Vec<u32>,
    output: Vec<u32>,
    local_only: Rc<u32>,
}

pub fn main() {
    let offset = 10;
    assert_eq!(call_shared(nvtx_task!(|value| value + offset)), 23);

    let mut calls = 0;
    call_mutably(nvtx_task!(|| calls += 1));
    assert_eq!(calls, 2);

    let text = String::from("moved");
    let worker = thread::spawn(nvtx_task!(move || text.into_bytes()));
    assert_eq!(worker.join().unwrap(), b"moved");

    // Capturing all of `job` would make the closure `!Send` and clash with the other borrows.
    let mut job = Job { input: vec![1, 2, 3], output: Vec::new(), local_only: Rc::new(5) };
    let mut total = 0;
    thread::scope(|scope| {
        scope.spawn(nvtx_task!(|| job.output.extend(job.input.iter().rev())));
        scope.spawn(nvtx_task!(|| total = job.input.iter().sum::<u32>()));
        assert_eq!(*job.local_only, 5);
    });
    assert_eq!(job.output, [3, 2, 1]);
    assert_eq!(total, 6);

    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    let weights = vec![1, 10, 100];
    let weighted: Vec<u32> = pool.install(|| {
        job.input
            .par_iter()
            .enumerate()
            .map(nvtx_task!(|(index, &value): (usize, &u32)| value * weights[index]))
            .collect()
    });
    assert_eq!(weighted, [1, 20, 300]);
    assert_eq!(weights.len(), 3);

    // The parameter type comes from `map` alone, and a method is called on it.
    let words = ["a", "bcd"];
    let letters: usize = pool.install(|| words.par_iter().map(nvtx_task!(|word| word.len())).sum());
    assert_eq!(letters, 4);
}
