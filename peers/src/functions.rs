//! One function, bare and with each annotation. The peers' own are in their fastest forms. None is
//! inlined, so the compiler cannot lift a check out of the loop.

use std::hint::black_box;
use std::pin::pin;
use std::sync::LazyLock;
use std::task::{Context, Poll, Waker};

use nvtx_runtime::{nvtx_counter, nvtx_range, nvtx_task};

#[inline(always)]
pub fn work(x: u64) -> u64 {
    3 * x + 1
}

#[inline(never)]
pub fn bare(x: u64) -> u64 {
    work(x)
}

/// The least that any recorder must do.
#[inline(never)]
pub fn two_counter_reads(x: u64) -> u64 {
    black_box(counter());
    let result = work(x);
    black_box(counter());
    result
}

#[cfg(target_arch = "x86_64")]
fn counter() -> u64 {
    // SAFETY: every x86-64 CPU has `rdtsc`.
    unsafe { std::arch::x86_64::_rdtsc() }
}

#[cfg(target_arch = "aarch64")]
fn counter() -> u64 {
    let ticks;
    // SAFETY: Linux lets programs read this register.
    unsafe { std::arch::asm!("mrs {}, cntvct_el0", out(reg) ticks, options(nomem, nostack)) };
    ticks
}

#[nvtx_range(name = "range")]
#[inline(never)]
pub fn range(x: u64) -> u64 {
    work(x)
}

#[nvtx_range(name = "range_with_payload", payload = x)]
#[inline(never)]
pub fn range_with_payload(x: u64) -> u64 {
    work(x)
}

#[nvtx_range(name = "call", payload = x, color = auto)]
#[inline(never)]
pub fn call(x: u64) -> u64 {
    work(x)
}

#[nvtx_range(name = "item {x}")]
#[inline(never)]
pub fn interpolated(x: u64) -> u64 {
    work(x)
}

#[nvtx_range(name = "range_with_fields", fields(offset = x, size = x + 1, depth = x + 2))]
#[inline(never)]
pub fn range_with_fields(x: u64) -> u64 {
    work(x)
}

#[inline(never)]
pub fn counter_sample(x: u64) -> u64 {
    nvtx_counter!("counter_sample", x);
    work(x)
}

/// As a pool does, this stores the job and runs it from elsewhere.
#[inline(always)]
fn run_job(job: impl FnOnce() -> u64) -> u64 {
    #[inline(never)]
    fn run(job: impl FnOnce() -> u64) -> u64 {
        job()
    }
    run(black_box(job))
}

#[inline(never)]
pub fn bare_job(x: u64) -> u64 {
    run_job(move || work(x))
}

#[inline(never)]
pub fn task(x: u64) -> u64 {
    run_job(nvtx_task!(move || work(x)))
}

/// The span is made where the job is, so that it has that parent, and is entered where the job runs.
#[inline(never)]
pub fn tracing_job(x: u64) -> u64 {
    let span = tracing::info_span!("tracing");
    run_job(move || span.in_scope(|| work(x)))
}

#[inline(never)]
pub fn fastrace_job(x: u64) -> u64 {
    let span = fastrace::Span::enter_with_local_parent("fastrace");
    run_job(move || {
        let _parent = span.set_local_parent();
        work(x)
    })
}

#[inline(always)]
fn run_future(future: impl Future<Output = u64>) -> u64 {
    match black_box(pin!(future)).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(result) => result,
        Poll::Pending => unreachable!("it awaits nothing"),
    }
}

#[inline(never)]
pub fn bare_future(x: u64) -> u64 {
    async fn later(x: u64) -> u64 {
        work(x)
    }
    run_future(later(x))
}

#[inline(never)]
pub fn async_range(x: u64) -> u64 {
    #[nvtx_range(name = "async_range")]
    async fn later(x: u64) -> u64 {
        work(x)
    }
    run_future(later(x))
}

#[inline(never)]
pub fn future_task(x: u64) -> u64 {
    run_future(nvtx_task!(async move { work(x) }))
}

unsafe extern "C" {
    pub safe fn c_prepare();
    pub safe fn c_registered(x: u64) -> u64;
    pub safe fn c_by_name(x: u64) -> u64;
    pub safe fn c_with_fields(x: u64) -> u64;
}

#[inline(never)]
pub fn nvtx_1(x: u64) -> u64 {
    nvtx1::range_push!("nvtx_1");
    let result = work(x);
    nvtx1::range_pop!();
    result
}

#[inline(never)]
pub fn nvtx_2(x: u64) -> u64 {
    static DOMAIN: LazyLock<nvtx2::Domain> = LazyLock::new(|| nvtx2::Domain::new(c"nvtx_2"));
    static NAME: LazyLock<nvtx2::domain::RegisteredString<'static>> =
        LazyLock::new(|| DOMAIN.register_string(c"nvtx_2"));
    let _range = DOMAIN.local_range(*NAME);
    work(x)
}

#[inline(never)]
pub fn tracing(x: u64) -> u64 {
    let _span = tracing::info_span!("tracing").entered();
    work(x)
}

#[inline(never)]
pub fn puffin(x: u64) -> u64 {
    puffin::profile_scope!("puffin");
    work(x)
}

#[inline(never)]
pub fn fastrace(x: u64) -> u64 {
    let _span = fastrace::local::LocalSpan::enter_with_local_parent("fastrace");
    work(x)
}

#[inline(never)]
pub fn fastrace_with_properties(x: u64) -> u64 {
    let properties = || {
        [("offset", x), ("size", x + 1), ("depth", x + 2)]
            .map(|(name, value)| (name, value.to_string()))
    };
    let _span =
        fastrace::local::LocalSpan::enter_with_local_parent("fastrace").with_properties(properties);
    work(x)
}
