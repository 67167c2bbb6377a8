//! Starts a tool as NVTX's C headers do. Only the loader knows for certain that there is none,
//! which is what makes an annotation free.

mod tables;

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use once_cell::race::OnceBox;

use super::search;
use super::tool::Tool;
use crate::cold;

/// Set once the search has ended without a tool. It guards no data, so it needs no ordering.
static ABSENT: AtomicBool = AtomicBool::new(false);
static TOOL: OnceBox<Tool> = OnceBox::new();

#[inline(always)]
pub(crate) fn may_be_attached() -> bool {
    !ABSENT.load(Relaxed)
}

pub(crate) fn tool() -> Option<&'static Tool> {
    let outcome = || TOOL.get().map(Some).or(ABSENT.load(Relaxed).then_some(None));
    cold::once(outcome, |_| {
        let tool = attach().map(|tool| TOOL.get_or_init(|| Box::new(tool)));
        ABSENT.store(tool.is_none(), Relaxed);
        tool
    })?
}

/// A failure is final, as in C.
fn attach() -> Option<Tool> {
    let found = search::find()?;
    // SAFETY: whoever attaches a tool vouches that its entry point keeps NVTX's contract.
    if unsafe { (found.core)(tables::get_export_table) } == 0 {
        search::say_why_off(format_args!("the NVTX tool was loaded, but refused to start"));
        return None;
    }
    let (payloads, counters) = found.extensions();
    let shortcuts = tables::shortcuts();
    // A recorder that writes `.nvtx` version 1 does not ask either, but has no extension.
    let is_foreign = !tables::has_asked_for_shortcuts() && payloads.is_some();
    Some(Tool { core: tables::functions(), shortcuts, is_foreign, payloads, counters })
}
