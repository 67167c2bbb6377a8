//! `unsafe`, the ABI and the exported symbol are kept, and `#[track_caller]` still reports
//! the line of the caller, in either attribute order.
#![deny(warnings)]
use nvtx_runtime::nvtx_range;
use std::panic::Location;

#[nvtx_range]
unsafe fn read_at(base: *const u32, index: usize) -> u32 {
    *base.add(index)
}

#[nvtx_range]
extern "C" fn triple(value: i32) -> i32 {
    value * 3
}

#[nvtx_range]
#[no_mangle]
pub unsafe extern "C" fn case_store_answer(out: *mut i32) {
    *out = 42;
}

mod by_symbol {
    extern "C" {
        pub fn case_store_answer(out: *mut i32);
    }
}

#[nvtx_range]
#[track_caller]
fn inner_line() -> u32 {
    Location::caller().line()
}

#[track_caller]
#[nvtx_range(name = "outer")]
#[inline(never)]
fn outer_line() -> u32 {
    inner_line()
}

#[nvtx_range]
fn untracked() -> (u32, u32) {
    (inner_line(), line!())
}

pub fn main() {
    // The `unsafe` block would be reported as unused if the qualifier were lost.
    assert_eq!(unsafe { read_at([5, 6, 7].as_ptr(), 2) }, 7);

    let callback: extern "C" fn(i32) -> i32 = triple;
    assert_eq!(callback(4), 12);

    let mut answer = 0;
    unsafe { by_symbol::case_store_answer(&mut answer) };
    assert_eq!(answer, 42);

    assert_eq!(inner_line(), line!());
    assert_eq!(outer_line(), line!());
    let (reported, actual) = untracked();
    assert_eq!(reported, actual);
}
