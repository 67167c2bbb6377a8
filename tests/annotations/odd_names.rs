//! No name panics, is lost or unbalances a stack.

use std::fmt;

use nvtx_runtime::{Attributes, Domain, nvtx_range, nvtx_scope, nvtx_task};

use crate::support::block_on;
use crate::{assert_tree, names, probe, trace_of};

/// The names that `name` becomes by each way in.
fn as_shown(name: &str) -> Vec<String> {
    #[nvtx_range(name = "{name}")]
    async fn later(name: &str) {}

    let trace = trace_of(|| {
        probe(name);
        block_on(later(name));
        nvtx_task!(name = "{name}", || ())();
        drop(Domain::GLOBAL.push(Attributes::new(name).category(name)));
        Domain::GLOBAL.start(name).end();
    });
    assert!(trace.ranges().all(|range| range.parent().is_none()));
    names(&trace).into_iter().map(str::to_owned).collect()
}

#[test]
fn a_nul_is_made_visible() {
    assert_eq!(as_shown("a\0b\0"), ["a␀b␀"; 5]);
    let trace = trace_of(|| {
        nvtx_scope!("a\0b", domain = "c\0d");
    });
    assert_tree(&trace, "a␀b [c␀d]");
}

#[test]
fn an_empty_name_stays_empty() {
    assert_eq!(as_shown(""), [""; 5]);
    let trace = trace_of(|| {
        nvtx_scope!("");
    });
    assert_eq!(names(&trace), [""]);
}

#[test]
fn a_megabyte_is_cut_well_below_what_nsight_drops() {
    let cut = "é".repeat(8 * 1024) + "…";
    assert!(as_shown(&"é".repeat(1 << 19)) == [cut.as_str(); 5]);
}

#[test]
fn a_value_may_fail_to_format_or_be_annotated_itself() {
    struct Awkward;

    #[nvtx_range]
    impl fmt::Display for Awkward {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("half")?;
            Err(fmt::Error)
        }
    }

    let trace = trace_of(|| {
        nvtx_scope!("{Awkward} more");
    });
    assert_tree(&trace, "Awkward::fmt [annotations]\nhalf more [annotations]");
}
