//! fastrace. It keeps only so many spans under one root and in its queue, so each 2,000 get a new root and
//! a flush, whose cost is not counted.

use std::sync::Once;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use fastrace::collector::{Config, Reporter, SpanContext, SpanRecord};

const SPANS_PER_ROOT: u64 = 2_000;
static KEPT: AtomicU64 = AtomicU64::new(0);

struct Counter;

impl Reporter for Counter {
    fn report(&mut self, spans: Vec<SpanRecord>) {
        KEPT.fetch_add(spans.iter().filter(|span| span.name == "fastrace").count() as u64, Relaxed);
    }
}

pub fn round(calls: u64, function: impl Fn(u64) -> u64 + Copy) -> Duration {
    static REPORTER: Once = Once::new();
    let config = Config::default().report_interval(Duration::from_secs(3600));
    REPORTER.call_once(|| fastrace::set_reporter(Counter, config));
    let under_root = |_| {
        let root = fastrace::Span::root("root", SpanContext::random());
        let parent = root.set_local_parent();
        let took = peers::time(SPANS_PER_ROOT, function);
        drop((parent, root));
        fastrace::flush();
        took
    };
    let took = (0..calls / SPANS_PER_ROOT).map(under_root).sum();
    assert_eq!(KEPT.swap(0, Relaxed), calls);
    took
}
