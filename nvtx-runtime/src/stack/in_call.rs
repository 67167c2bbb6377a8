//! An open call.

use super::lists::{Hold, LISTS, OpenCall};
use crate::call::{Call, Current};

/// Keeps a call current until it is dropped.
#[derive(Debug)]
pub(crate) struct InCall {
    index: u32,
    outer: Option<Call>,
    /// 0 if it is not listed.
    serial: usize,
}

impl InCall {
    #[inline]
    pub(crate) fn new(call: Call, hold: Hold) -> Self {
        let outer = Current { call: Some(call), ..Current::get() }.install().call;
        let serial = LISTS.with(|lists| {
            let list = |calls: &mut Vec<OpenCall>| {
                let serial = lists.next_serial();
                calls.push(OpenCall { serial, outer });
                serial
            };
            let is_plain = hold == Hold::Tight && lists.calls.is_empty();
            if is_plain { None } else { lists.calls.change(list) }
        });
        Self { index: call.index, outer, serial: serial.unwrap_or(0) }
    }

    /// Takes the call off the list. `None` if a call above it stays current.
    #[cold]
    fn unlist(&self, calls: &mut Vec<OpenCall>) -> Option<Option<Call>> {
        let (at, outer) = match calls.binary_search_by_key(&self.serial, |open| open.serial) {
            Ok(at) => (at, calls.remove(at).outer),
            Err(at) => (at, self.outer),
        };
        match calls.get_mut(at) {
            Some(above) if above.outer.is_some_and(|call| call.index == self.index) => {
                above.outer = outer;
                None
            }
            _ => Some(outer),
        }
    }
}

impl Drop for InCall {
    #[inline]
    fn drop(&mut self) {
        let outer = LISTS.with(|lists| {
            if lists.calls.is_empty() {
                None
            } else {
                lists.calls.change(|calls| self.unlist(calls))
            }
        });
        // The scope of a cancelled future ends outside its polls, where its call is not current.
        let current = Current::get();
        if let Some(call) = outer.unwrap_or(Some(self.outer))
            && current.call.is_some_and(|call| call.index == self.index)
        {
            Current { call, ..current }.install();
        }
    }
}
