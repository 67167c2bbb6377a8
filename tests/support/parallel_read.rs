//! What must hold for a trace of parallel reads, whichever tool recorded it.

use std::collections::BTreeSet;

use nvtx_trace::{EventKind, Payload, Trace};

pub const PALETTE: [u32; 16] = [
    0x6AC043, 0xBF49CB, 0x5D974C, 0x6048C2, 0xB3AA47, 0x5C3A71, 0xD48839, 0x6090C2, 0xD34538,
    0x61B39B, 0xCB4583, 0x395930, 0xB885C7, 0x806633, 0xD38A82, 0x7A3231,
];

/// There are four calls in `domain`, of `size` bytes and four tasks each.
#[track_caller]
pub fn assert_four_reads(trace: &Trace, domain: &str, size: u64) {
    trace.assert_balanced();
    let indices: BTreeSet<u32> = trace.calls().map(|call| call.index()).collect();
    assert_eq!(indices.len(), 4);
    for call in trace.calls() {
        let (range, color) = (call.range().unwrap(), PALETTE[call.index() as usize % 16]);
        assert_eq!((range.domain(), range.name()), (domain, "read"));
        assert_eq!(range.payload(), Some(Payload::U64(size)));
        assert_eq!(range.color().unwrap().argb(), 0xFF00_0000 | color);
        assert_eq!(call.tasks().len(), 4);
        for task in call.tasks() {
            let run = task.range().unwrap();
            assert_eq!((run.domain(), run.name(), run.parent()), (domain, "task", Some(range)));
            assert_eq!(run.color(), range.color());
            assert_eq!(run.payload(), Some(Payload::U64(call.index().into())));
            assert!(run.thread().name().unwrap().starts_with("worker-"), "{run:?}");
            assert!(task.submitted().unwrap() >= range.start());
        }
    }

    let mut submits = 0;
    for event in trace.events() {
        if let EventKind::Push(attributes) | EventKind::Mark(attributes) = event.kind {
            assert!(attributes.registered, "{attributes:?}");
            submits +=
                usize::from((attributes.domain, attributes.name) == ("nvtx.links", "submit"));
        }
    }
    assert_eq!(submits, 16);
}
