//! The functions in a program that links no tool: alone, under `nvtx record` or under Nsight Systems.

use peers::functions::*;
use peers::{on_two_threads, subjects};

fn main() {
    c_prepare();
    let mut subjects = subjects![
        bare,
        two_counter_reads,
        range,
        range_with_payload,
        call,
        interpolated,
        range_with_fields,
        counter_sample,
        c_with_fields,
        bare_job,
        task,
        tracing_job,
        fastrace_job,
        bare_future,
        async_range,
        future_task,
        c_registered,
        c_by_name,
        nvtx_1,
        nvtx_2,
        tracing,
        puffin,
        fastrace,
    ];
    subjects.push(("two_threads", Box::new(on_two_threads(range))));
    peers::compare(subjects);
}
