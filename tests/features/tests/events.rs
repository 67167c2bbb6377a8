//! Our loader and NVIDIA's give a tool the same events: this runs with each, against one file.
#![cfg(not(feature = "off"))]

use std::fmt::Write;
use std::task::{Context, Waker};

use nvtx_capture::{Attributes, EventKind};
use nvtx_runtime::{Domain, nvtx_mark, nvtx_range, nvtx_scope, nvtx_task};

#[nvtx_range(domain = "io", payload = size, color = auto)]
fn read(size: u64) {
    nvtx_scope!("open {size}", domain = Domain::GLOBAL, payload = -1, color = red);
    nvtx_mark!("ready", category = "disk", payload = 0.5);
    let worker = std::thread::Builder::new().name("worker".into());
    worker.spawn(nvtx_task!(|| ())).unwrap().join().unwrap();
    let _ = std::pin::pin!(wait()).poll(&mut Context::from_waker(Waker::noop()));
}

#[nvtx_range(polls, color = inherit)]
async fn wait() {}

fn describe(verb: &str, attributes: Attributes<&str>) -> String {
    let Attributes { domain, name, registered, color, payload, .. } = attributes;
    // The category of a link mark is random.
    let category = if domain == "nvtx.links" { 0 } else { attributes.category };
    let color = color.map(|color| color.to_string());
    format!("{verb} {domain}:{name} {registered} {category} {color:?} {payload:?}")
}

#[test]
fn the_events_are_those_expected() {
    let ((), trace) = nvtx_capture::capture_all_threads(|| read(4096));
    let mut seen = String::new();
    for event in trace.events() {
        let line = match event.kind {
            EventKind::Push(attributes) => describe("push", attributes),
            EventKind::Start { attributes, .. } => describe("start", attributes),
            EventKind::Mark(attributes) => describe("mark", attributes),
            EventKind::End { .. } => "end".into(),
            EventKind::NameThread { tid, name } => {
                format!("name {name} {}", tid == event.thread.tid)
            }
            other => format!("{other:?}"),
        };
        writeln!(seen, "{line}").unwrap();
    }
    trace.assert_balanced();
    assert!(seen == include_str!("events.txt"), "the events were:\n{seen}");
}
