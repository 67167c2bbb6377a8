//! An open call.

use super::lists::{Hold, LISTS, Lists, OpenCall};
use crate::call::Call;

/// Keeps a call current until it is dropped.
#[derive(Debug)]
pub(crate) struct InCall {
    index: u32,
    outer: Option<Call>,
    /// 0 if it is not listed.
    serial: usize,
}

impl InCall {
    #[inline(always)]
    pub(crate) fn new(call: Call, hold: Hold) -> Self {
        let outer = Call::replace(Some(call));
        let serial = if hold == Hold::Tight && none_is_listed() { 0 } else { list(outer) };
        Self { index: call.index, outer, serial }
    }

    /// Takes the call off the list. It says whether a call above it stays current, which then takes
    /// over its outer one.
    #[cold]
    fn unlist(&mut self, calls: &mut Vec<OpenCall>) -> bool {
        let found = calls.binary_search_by_key(&self.serial, |open| open.serial);
        let at = found.inspect(|&at| self.outer = calls.remove(at).outer).unwrap_or_else(|at| at);
        let is_inside =
            |above: &&mut OpenCall| above.outer.is_some_and(|call| call.index == self.index);
        calls.get_mut(at).filter(is_inside).map(|above| above.outer = self.outer).is_some()
    }
}

#[inline(always)]
fn none_is_listed() -> bool {
    LISTS.with(|lists| lists.calls.is_empty())
}

/// Gives the call's serial, or 0 if the list is being changed.
#[inline(never)]
fn list(outer: Option<Call>) -> usize {
    let add = |lists: &Lists| {
        lists.calls.change(|calls| {
            let serial = lists.next_serial();
            calls.push(OpenCall { serial, outer });
            serial
        })
    };
    LISTS.with(add).unwrap_or(0)
}

impl Drop for InCall {
    #[inline(always)]
    fn drop(&mut self) {
        let is_covered = !none_is_listed()
            && LISTS.with(|lists| lists.calls.change(|calls| self.unlist(calls))) == Some(true);
        // The scope of a cancelled future ends outside its polls, where its call is not current.
        if !is_covered && Call::current().is_some_and(|call| call.index == self.index) {
            Call::replace(self.outer);
        }
    }
}
