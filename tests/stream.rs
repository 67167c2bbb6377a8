//! Streams, and what else concerns the whole process. Each test runs in a process of its own.

mod support;

use std::io::{self, Write};
use std::sync::mpsc;

use nvtx_capture::{Error, EventKind, Stream, Trace, capture, try_capture};
use nvtx_runtime::{nvtx_mark, nvtx_scope};
use support::in_own_process;

fn emit(ranges: u64) {
    for index in 0..ranges {
        nvtx_scope!("range", payload = index);
    }
}

fn peak_megabytes() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find(|line| line.starts_with("VmHWM")).unwrap();
    line.split_whitespace().nth(1).unwrap().parse::<u64>().unwrap() >> 10
}

/// The domain's creation and the thread's name.
const OPENING_EVENTS: u64 = 2;

#[test]
fn dropping_a_stream_flushes_it_and_later_events_are_reported_once() {
    let stderr = in_own_process(&[], || {
        let file = tempfile::NamedTempFile::new().unwrap();
        let stream = Stream::to_ndjson(file.reopen().unwrap()).unwrap();
        std::thread::spawn(|| emit(20_000)).join().unwrap();
        drop(stream);
        emit(10);
        let trace = Trace::open(file.path()).unwrap();
        trace.assert_balanced();
        assert!(
            trace.ranges().map(|range| range.payload().unwrap().as_u64().unwrap()).eq(0..20_000)
        );
    });
    stderr.inspect(|text| {
        assert_eq!(
            text,
            "nvtx-capture: the stream is closed, so further NVTX events are discarded\n"
        )
    });
}

#[test]
fn a_stuck_sink_hangs_nothing_and_memory_stays_bounded() {
    in_own_process(&[], || {
        let (_hold, held) = mpsc::channel::<()>();
        let stream = Stream::to_callback(move |_| _ = held.recv()).unwrap();
        emit(2_500_000);
        let report = stream.finish();
        assert_eq!((report.delivered, report.lost), (0, 5_000_000 + OPENING_EVENTS));
        assert_eq!(report.error.unwrap().kind(), io::ErrorKind::TimedOut);
        // The records alone take 70 MB.
        assert!(peak_megabytes() < 50, "{} MB", peak_megabytes());
    });
}

#[test]
fn a_sink_that_falls_behind_is_told_what_it_lost() {
    in_own_process(&[], || {
        let ((hold, held), (tell, told)) = (mpsc::channel::<()>(), mpsc::channel());
        let stream = Stream::to_callback(move |event| {
            let _ = held.recv();
            if let EventKind::Lost { count } = event.kind {
                tell.send(count).unwrap();
            }
        });
        let name = "x".repeat(4_000);
        (0..20_000).for_each(|index| nvtx_mark!("{index}{name}"));
        drop(hold);
        let report = stream.unwrap().finish();
        assert!(report.lost > 0 && report.error.is_none(), "{report:?}");
        assert_eq!(report.delivered + report.lost, 20_000 + OPENING_EVENTS);
        assert_eq!(told.iter().sum::<u64>(), report.lost);
    });
}

#[test]
fn a_sink_that_panics_loses_only_its_events() {
    // On a slow machine, printing a backtrace would outlast the stream's patience.
    in_own_process(&[("RUST_BACKTRACE", "0")], || {
        let stream = Stream::to_callback(|_| panic!("broken sink")).unwrap();
        emit(100);
        let report = stream.finish();
        assert_eq!((report.delivered, report.lost), (0, 200 + OPENING_EVENTS));
        assert_eq!(report.error.unwrap().to_string(), "the sink panicked");
        capture(|| emit(3)).1.assert_count("range", 3);
    });
}

#[test]
fn a_writer_that_fails_is_reported_with_what_it_lost() {
    struct Full;

    impl Write for Full {
        fn write(&mut self, _: &[u8]) -> io::Result<usize> {
            Err(io::Error::other("disk full"))
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let stderr = in_own_process(&[], || {
        let _stream = Stream::to_ndjson(Full).unwrap();
        emit(100);
    });
    stderr.inspect(|text| {
        assert!(text.starts_with("nvtx-capture: the stream lost 202 events: disk full\n"), "{text}")
    });
}

#[test]
fn a_sink_that_emits_nvtx_does_not_feed_itself() {
    in_own_process(&[], || {
        let (tell, told) = mpsc::channel();
        let stream = Stream::to_callback(move |event| {
            nvtx_mark!("from the sink");
            if let EventKind::Mark(mark) = event.kind {
                tell.send(mark.name.to_owned()).unwrap();
            }
        });
        nvtx_mark!("first");
        assert_eq!(told.recv().unwrap(), "first");
        let report = stream.unwrap().finish();
        assert!(report.from_sink > 0 && report.lost == 0, "{report:?}");
        assert_eq!(told.iter().count(), 0);
    });
}

#[test]
fn outside_any_capture_nothing_accumulates() {
    in_own_process(&[], || {
        capture(|| emit(10));
        let before = peak_megabytes();
        emit(2_000_000);
        assert!(peak_megabytes() <= before + 1);
    });
}

#[test]
fn a_capture_says_when_another_tool_holds_nvtx() {
    in_own_process(&[("NVTX_INJECTION64_PATH", "/no/such/tool.so")], || {
        let (value, trace) = try_capture(|| 7);
        assert!(matches!((value, trace), (7, Err(Error::OtherTool(_)))));
        let message: Box<String> =
            std::panic::catch_unwind(|| capture(|| ())).unwrap_err().downcast().unwrap();
        assert!(
            message.contains("another tool holds NVTX") && message.contains("/no/such/tool.so")
        );
    });
}
