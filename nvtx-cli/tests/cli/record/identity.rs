//! Who was recorded, and how they ended.

use std::time::SystemTime;

use nvtx_model::Ending;

use crate::support::Sandbox;

#[test]
fn threads_have_the_systems_names_unless_nvtx_has_one() {
    let sandbox = Sandbox::with(&["names"]);
    sandbox.record(&["./names"]).ok();
    let timeline = sandbox.recording();
    for (range, thread) in [
        ("named first", "io-0"),
        ("named last", "io-1"),
        ("never joined", "io-2"),
        ("named twice", "for NVTX"),
        ("forked", "worker"),
        ("no size", "names"),
    ] {
        assert_eq!(timeline.range(range).thread().name(), Some(thread));
    }
    let (default, nameless) = (timeline.range("no size"), timeline.range("no domain"));
    assert_eq!(nameless.domain(), "(unnamed domain)");
    assert!(default.end() < nameless.end());
}

#[test]
fn each_process_has_its_host_its_rank_and_the_wall_clock() {
    let (sandbox, began) = (Sandbox::with(&["count"]), SystemTime::now());
    let program =
        "./count return 1; OMPI_COMM_WORLD_RANK=5 ./count return 1; RANK=6 ./count return 1";
    let host =
        sandbox.shell(&format!("SLURM_PROCID=4 $NVTX record sh -c '{program}' >&2; uname -n")).ok();
    let timeline = sandbox.recording();
    let mut ranks: Vec<_> = timeline.processes().map(|process| process.rank()).collect();
    ranks.sort();
    assert_eq!(ranks, [4, 5, 6].map(Some));
    for process in timeline.processes() {
        assert_eq!((process.name(), process.host()), (Some("count"), Some(host.trim())));
        assert!((began..SystemTime::now()).contains(&process.wall_clock().unwrap()));
    }
}

#[test]
fn each_process_has_its_ending_and_threads_record_all_through_the_exit() {
    let sandbox = Sandbox::with(&["exits"]);
    let steps: usize = sandbox.record(&["./exits"]).ok().parse().unwrap();
    let timeline = sandbox.recording();
    let ending = |name| timeline.range(name).thread().process().ending().map(|(_, ending)| ending);
    assert_eq!(ending("busy"), Some(Ending::Exited(Some(0))));
    assert_eq!(ending("exit 0"), Some(Ending::Exited(Some(0))));
    assert_eq!(ending("exit 3"), Some(Ending::Exited(Some(3))));
    // These two may be reaped before they are looked at, after which only Linux 6.15 knows.
    let is_known = |name| ending(name).is_some() || keeps_statuses();
    assert!(!is_known("_exit 4") || ending("_exit 4") == Some(Ending::Exited(Some(4))));
    assert!(!is_known("killed") || ending("killed") == Some(Ending::Killed(libc::SIGKILL)));

    assert!(timeline.marks().count() >= steps);
    assert!(timeline.range("busy").end() >= timeline.marks().map(|mark| mark.time()).max());
    assert_eq!(timeline.range("killed").end(), None);
}

fn keeps_statuses() -> bool {
    let release = rustix::system::uname().release().to_string_lossy().into_owned();
    let version: Vec<u32> = release.split('.').map_while(|part| part.parse().ok()).collect();
    version[..] >= [6, 15][..]
}

#[test]
fn a_script_that_fails_is_part_of_the_recording() {
    let sandbox = Sandbox::with(&["count"]);
    sandbox.record(&["sh", "-c", "./count return 1; exit 9"]).fails(9);
    let timeline = sandbox.recording();
    let script = timeline.processes().find(|process| process.name() == Some("sh")).unwrap();
    assert_eq!(script.ending().map(|(_, ending)| ending), Some(Ending::Exited(Some(9))));
}
