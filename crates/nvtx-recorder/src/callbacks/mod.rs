//! One function for each NVTX call.
//!
//! Each is unsafe in the same way: its pointers must be null, or be what NVTX's headers say.

/// Defines callbacks whose whole body relies on NVTX's contract for their arguments.
macro_rules! callbacks {
    ($(fn $name:ident $(<$width:ident>)? ($($argument:ident: $type:ty),*) $(-> $output:ty)? $body:block)*) => {$(
        pub(crate) unsafe extern "C" fn $name $(<$width: Character>)? ($($argument: $type),*) $(-> $output)? {
            // SAFETY: the body passes on only the caller's own arguments.
            unsafe { $body }
        }
    )*};
}

pub(crate) mod clocks;
pub(crate) mod core;
pub(crate) mod counters;
mod deep_copy;
mod descriptions;
mod events;
mod payload_list;
pub(crate) mod payloads;
pub(crate) mod shortcuts;
