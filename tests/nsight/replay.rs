//! A replay gives Nsight what a live program would.

use std::fs;

use nvtx_trace::Trace;

use crate::programs::nvtx;
use crate::support::Lab;
use crate::with_fields::{contents, work};

#[test]
#[ignore = "needs Nsight Systems"]
fn fields_counters_and_losses_reach_nsight() {
    let (lab, mut saved) = (Lab::new(), Vec::new());
    nvtx_capture::capture(work).1.write_ndjson(&mut saved).unwrap();
    let late = r#"{"time":900000000,"pid":1,"tid":1,"event":"push","name":"late","payload":1,"payload_type":"u32"}
        {"time":900000001,"pid":1,"tid":1,"event":"push","name":"as NCCL"}
        {"time":900000002,"pid":1,"tid":1,"event":"pop","fields":{"ranks":8}}
        {"time":900000003,"pid":1,"tid":1,"event":"pop","fields":{"status":"done"}}
        {"time":900000004,"pid":1,"tid":1,"event":"lost","count":3}"#;
    fs::write(lab.path("saved.ndjson"), [&saved, late.as_bytes()].concat()).unwrap();
    let saved = Trace::open(lab.path("saved.ndjson")).unwrap();

    lab.profile(&[&nvtx(), "replay", "--at-once", "saved.ndjson"]);
    let export = "nsys export --type sqlite --include-blobs true -o blobs.sqlite nsight.nsys-rep";
    lab.run(&Vec::from_iter(export.split(' ')));
    let replayed = Trace::open(lab.path("blobs.sqlite")).unwrap();
    assert_eq!(replayed.tree(), saved.tree());
    assert_eq!(contents(&replayed), contents(&saved));
    assert_eq!(replayed.faults().lost, 3);
}
