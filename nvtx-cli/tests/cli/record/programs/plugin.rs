//! A shared library with two versions of the runtime in it. Each opens one call with two tasks, and
//! both calls have the index 1.

#[nvtx_runtime::nvtx_range(name = "outer", color = auto)]
fn outer() {
    let jobs = [(); 2].map(|()| nvtx_runtime::nvtx_task!(name = "outer task", || ()));
    inner(|| jobs.into_iter().for_each(|job| job()));
}

#[other::nvtx_range(crate = other, name = "inner", color = auto)]
fn inner(between: impl FnOnce()) {
    let jobs = [(); 2].map(|()| other::nvtx_task!(crate = other, name = "inner task", || ()));
    between();
    std::thread::scope(|scope| jobs.map(|job| scope.spawn(job).join().unwrap()));
}

#[unsafe(no_mangle)]
extern "C" fn plugin_work() {
    outer();
}
