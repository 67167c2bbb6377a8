//! What is where in the pool. Any process may be killed at any instruction, so there is no lock: each
//! slot and member is claimed with one exchange, and only the writer frees them.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::{Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU32, AtomicU64};

use crate::chunk::{LARGE, SMALL};
use crate::clock::Clock;
use crate::sys::{memory, sync};

/// For each large slot there are this many small ones, and as many members.
const PER_UNIT: usize = 32;
/// The bytes for those, and for the owners of the slots.
const UNIT: usize = LARGE + PER_UNIT * (SMALL + size_of::<Member>() + 2 * size_of::<AtomicU32>());
/// About 130 MiB of addresses, of which only what the writer falls behind by is ever touched.
const MOST_UNITS: usize = 512;

/// The state of the whole pool.
#[derive(Debug)]
#[repr(C)]
pub(super) struct Control {
    pub(super) uses_counter: AtomicBool,
    /// Set by a thread that has waited for a slot in vain, so that none does until one is free.
    pub(super) is_stalled: AtomicBool,
    /// The same for a process that has waited to join.
    pub(super) is_late: AtomicBool,
    pub(super) is_awaited: AtomicBool,
    /// Counts what the writer has freed or noticed. Threads wait on it.
    pub(super) progress: AtomicU32,
    /// 1 if the writer should look. It waits on this.
    pub(super) has_work: AtomicU32,
    /// The bytes sealed since it last did.
    pub(super) backlog: AtomicU32,
    /// How many large slots, small slots and members have ever been used.
    pub(super) reached: [AtomicU32; 3],
    pub(super) images: AtomicU32,
    pub(super) last_ids: [AtomicU32; 4],
    pub(super) pid_namespace: AtomicU64,
    pub(super) next_number: AtomicU64,
    pub(super) lost: AtomicU64,
}

/// A process that has taken a slot.
#[derive(Debug)]
#[repr(C)]
pub(super) struct Member {
    /// 0 while the place is free.
    pub(super) pid: AtomicU32,
    pub(super) stage: AtomicU32,
    pub(super) parent: AtomicU32,
    /// Whether `pid` may mean another process to the writer.
    pub(super) is_foreign: AtomicBool,
    pub(super) rank: [AtomicU32; 2],
    pub(super) name: [AtomicU8; 16],
    /// An `Ending`, once it has called `exit`.
    pub(super) ending: [AtomicU32; 2],
    pub(super) exit_ticks: AtomicU64,
}

impl Member {
    /// The stage once it has filled in its place.
    pub(super) const JOINED: u32 = 1;
    /// The stage once the writer has seen that.
    pub(super) const NOTICED: u32 = 2;
}

/// Names a process in the pool, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemberId(pub(super) u32);

/// Names the memory for one chunk. The large ones come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SlotId(pub(super) usize);

/// A process's view of the pool, which stays mapped for the rest of its life.
#[derive(Clone, Copy, Debug)]
pub struct Pool {
    pub(super) base: NonNull<u8>,
    pub(super) units: usize,
}

// SAFETY: all that is shared is atomic, or handed over by an atomic.
unsafe impl Send for Pool {}
// SAFETY: as for `Send`.
unsafe impl Sync for Pool {}

impl Pool {
    /// The size to make a pool, if no more than `limit` bytes can hold one.
    pub fn size_within(limit: u64) -> Option<u64> {
        let units = Self::units_in(limit)?;
        Some((units * UNIT + size_of::<Control>()) as u64)
    }

    fn units_in(bytes: u64) -> Option<usize> {
        let units = (bytes as usize).checked_sub(size_of::<Control>())? / UNIT;
        (units > 0).then_some(units.min(MOST_UNITS))
    }

    /// Maps `memory`, which nobody must be able to shrink.
    ///
    /// # Errors
    ///
    /// If it is too small, or cannot be mapped.
    pub fn map(memory: &File) -> io::Result<Self> {
        let units = Self::units_in(memory.metadata()?.len()).ok_or(io::ErrorKind::InvalidData)?;
        let pool = Self { base: NonNull::dangling(), units };
        Ok(Self { base: memory::shared(memory.as_fd(), pool.size())?, units })
    }

    pub(super) fn size(self) -> usize {
        self.units * UNIT + size_of::<Control>()
    }

    /// The clock that every process uses.
    pub fn clock(self) -> Clock {
        if self.control().uses_counter.load(Relaxed) { Clock::Counter } else { Clock::Monotonic }
    }

    /// # Safety
    /// There must be `len` of `T` at `offset`.
    unsafe fn table<T>(self, offset: usize, len: usize) -> &'static [T] {
        // SAFETY: the caller vouches for the place, and the pool is never unmapped.
        unsafe { std::slice::from_raw_parts(self.base.add(offset).cast().as_ptr(), len) }
    }

    pub(super) fn control(self) -> &'static Control {
        // SAFETY: it follows the last unit.
        unsafe { &self.table(self.units * UNIT, 1)[0] }
    }

    pub(super) fn members(self) -> &'static [Member] {
        // SAFETY: they follow the slots.
        unsafe { self.table(self.units * (LARGE + PER_UNIT * SMALL), self.units * PER_UNIT) }
    }

    pub(super) fn member(self, id: MemberId) -> &'static Member {
        &self.members()[id.0 as usize - 1]
    }

    /// For each slot, 0 or the member that has it.
    pub(super) fn owners(self) -> &'static [AtomicU32] {
        let offset = self.units * (LARGE + PER_UNIT * (SMALL + size_of::<Member>()));
        // SAFETY: they follow the members.
        unsafe { self.table(offset, self.units * (1 + PER_UNIT)) }
    }

    /// A slot's address and size.
    pub(super) fn slot(self, SlotId(index): SlotId) -> (NonNull<u8>, usize) {
        assert!(index < self.owners().len());
        let (offset, size) = match index.checked_sub(self.units) {
            None => (index * LARGE, LARGE),
            Some(small) => (self.units * LARGE + small * SMALL, SMALL),
        };
        // SAFETY: the slot is one of the pool's.
        (unsafe { self.base.add(offset) }, size)
    }

    /// The slots that have ever been used, each with its owner's word.
    pub(super) fn used_slots(self) -> impl Iterator<Item = (SlotId, &'static AtomicU32)> {
        let [large, small, _] = self.control().reached.each_ref().map(|n| n.load(SeqCst) as usize);
        let indices = (0..large).chain(self.units..self.units + small);
        indices.map_while(move |index| Some((SlotId(index), self.owners().get(index)?)))
    }

    /// Asks the writer to look at the pool soon.
    pub fn wake_writer(self) {
        let has_work = &self.control().has_work;
        if has_work.swap(1, Release) == 0 {
            sync::wake(has_work);
        }
    }
}

/// Tells pid namespaces apart.
pub(super) fn pid_namespace() -> Option<u64> {
    use std::os::unix::fs::MetadataExt;
    std::fs::metadata("/proc/self/ns/pid").ok().map(|namespace| namespace.ino())
}
