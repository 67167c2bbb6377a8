//! The side of a recorded process, which takes slots. Once it has the pool mapped it needs no
//! descriptor, path or right.

use std::io;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32};
use std::time::{Duration, Instant};

use nvtx_protocol::chunk;
use nvtx_protocol::ending::Ending;

use super::address::Address;
use super::layout::{self, Member, MemberId, Pool, SlotId};
use super::rank::Rank;
use crate::chunk::{LARGE, RawChunk, Request, author};
use crate::sys::process::ThreadName;
use crate::sys::{memory, sync};

/// How long a thread waits for a writer that has fallen behind by the whole pool.
const PATIENCE: Duration = Duration::from_secs(2);
/// So many bytes are worth waking the writer for.
const BATCH: u32 = 512 << 10;

#[derive(Debug)]
pub(crate) struct Client {
    base: AtomicPtr<u8>,
    units: usize,
    /// Counts the programs that have attached. A forked child shares its parent's, as it shares the
    /// ids that the parent chose.
    pub(crate) image: u32,
    /// This process's [`MemberId`], or 0 until it needs one.
    member: AtomicU32,
    is_foreign: AtomicBool,
    /// Whether some slots are out of this process's reach, so that it must take none.
    is_cut_off: AtomicBool,
}

impl Client {
    pub(crate) fn open() -> io::Result<Self> {
        let pool = Pool::map(&Address::given()?.open()?)?;
        let control = pool.control();
        let is_foreign = layout::pid_namespace() != Some(control.pid_namespace.load(Relaxed));
        Ok(Self {
            base: AtomicPtr::new(pool.base.as_ptr()),
            units: pool.units,
            image: control.images.fetch_add(1, Relaxed).wrapping_add(1),
            member: AtomicU32::new(0),
            is_foreign: AtomicBool::new(is_foreign),
            is_cut_off: AtomicBool::new(false),
        })
    }

    pub(crate) fn pool(&self) -> Pool {
        // SAFETY: it is only ever the address of a mapping.
        Pool { base: unsafe { NonNull::new_unchecked(self.base.load(Relaxed)) }, units: self.units }
    }

    pub(crate) fn last_ids(&self) -> &[AtomicU32; 4] {
        &self.pool().control().last_ids
    }

    pub(crate) fn count_lost(&self, events: u64) {
        self.pool().control().lost.fetch_add(events, Relaxed);
    }

    /// Whether it is worth asking for a chunk.
    pub(crate) fn may_have_room(&self) -> bool {
        !self.is_cut_off.load(Relaxed) && !self.pool().control().is_stalled.load(Relaxed)
    }

    pub(crate) fn take(&self, request: Request) -> Option<RawChunk> {
        let (pool, member) = (self.pool(), (!self.is_cut_off.load(Relaxed)).then(|| self.join())??);
        let (large, small) = pool.owners().split_at(pool.units);
        let [large_reached, small_reached, _] = &pool.control().reached;
        // The last large slots are kept for records that need one, and the last small ones for
        // definitions, since a client that gets no handle never asks again.
        let small = &small[..small.len()
            - if request.kind == chunk::Kind::Events { small.len() / 16 } else { 0 }];
        let large = &large[..large.len() - if request.needs_large() { 0 } else { large.len() / 8 }];
        let take_large = || {
            let (index, is_new) = claim(large.iter(), large_reached, member.0)?;
            if is_new {
                memory::populate(pool.slot(SlotId(index)).0, LARGE);
            }
            Some(index)
        };
        let take_small = || Some(pool.units + claim(small.iter(), small_reached, member.0)?.0);
        let stalled = &pool.control().is_stalled;
        let index = await_writer(pool, stalled, || {
            match (request.needs_large(), request.prefers_large()) {
                (true, _) => take_large(),
                (false, true) => take_large().or_else(take_small),
                (false, false) => take_small().or_else(take_large),
            }
        })?;
        let (base, size) = pool.slot(SlotId(index));
        let number = pool.control().next_number.fetch_add(1, AcqRel);
        // SAFETY: this thread has claimed the slot.
        Some(unsafe { RawChunk::begin(base, size, request.kind, number, pool.clock().anchor()) })
    }

    pub(crate) fn sealed(&self, size: usize) {
        let (pool, size) = (self.pool(), size as u32);
        if pool.control().backlog.fetch_add(size, Relaxed) >= BATCH - size.min(BATCH) {
            pool.wake_writer();
        }
    }

    /// Tells the writer of this process, unless a thread has. It waits to be noticed, or a brief
    /// process would be gone before the writer could watch how it ends.
    fn join(&self) -> Option<MemberId> {
        if let known @ 1.. = self.member.load(Relaxed) {
            return Some(MemberId(known));
        }
        let pool = self.pool();
        let places = pool.members().iter().map(|member| &member.pid);
        let [.., reached] = &pool.control().reached;
        let late = &pool.control().is_late;
        let (index, _) =
            await_writer(pool, late, || claim(places.clone(), reached, std::process::id()))?;
        let id = MemberId(index as u32 + 1);
        let member = pool.member(id);
        if let Err(first) = self.member.compare_exchange(0, id.0, Relaxed, Relaxed) {
            member.pid.store(0, Release);
            return Some(MemberId(first));
        }
        member.parent.store(std::os::unix::process::parent_id(), Relaxed);
        member.is_foreign.store(self.is_foreign.load(Relaxed), Relaxed);
        member.rank.iter().zip(Rank::own().0).for_each(|(word, value)| word.store(value, Relaxed));
        let name = member.name.iter().zip(ThreadName::own().0);
        name.for_each(|(byte, value)| byte.store(value, Relaxed));
        member.stage.store(Member::JOINED, Release);
        await_writer(pool, late, || (member.stage.load(Acquire) == Member::NOTICED).then_some(()));
        Some(id)
    }

    /// The threads of this process that have a chunk.
    pub(crate) fn threads(&self) -> impl Iterator<Item = u32> {
        let (pool, member) = (self.pool(), self.member.load(Relaxed));
        let own = pool
            .used_slots()
            .filter(move |(_, owner)| member != 0 && owner.load(Relaxed) == member);
        own.filter_map(move |(slot, _)| {
            let (base, size) = pool.slot(slot);
            // SAFETY: the slot stays mapped. Should it change hands, some other id is read.
            let (records, is_sealed) = unsafe { RawChunk(base).records(size) };
            author(records).filter(|_| !is_sealed).map(|[_, tid]| tid)
        })
    }

    /// Notes that this process has called `exit`. Its threads may go on recording.
    pub(crate) fn exiting(&self, status: Option<u8>) {
        if let id @ 1.. = self.member.load(Relaxed) {
            let member = self.pool().member(MemberId(id));
            let [how, number] = Ending::Exited(status).to_words();
            member.exit_ticks.store(self.pool().clock().now(), Relaxed);
            member.ending[1].store(number, Relaxed);
            member.ending[0].store(how, Release);
        }
    }

    /// Makes a forked child a process of its own.
    pub(crate) fn forked(&self) {
        self.member.store(0, Relaxed);
        // A parent outside this process's pid namespace has no id here.
        if std::os::unix::process::parent_id() == 0 {
            self.is_foreign.store(true, Relaxed);
        }
    }

    /// Keeps a forked child's half-written event out of its parent's chunk: the pool gets a new
    /// address, and the chunk's old one gets memory that nobody reads.
    pub(crate) fn disown(&self, chunk: RawChunk) {
        let pool = self.pool();
        match memory::map_again(pool.base, pool.size()) {
            Some(base) => self.base.store(base.as_ptr(), Relaxed),
            None => self.is_cut_off.store(true, Relaxed),
        }
        // SAFETY: only the interrupted event still uses this address, and it reads nothing there.
        unsafe { memory::blank(chunk.0, chunk.size().min(LARGE)) };
    }
}

/// Claims the first free place, so that few pages are ever used, and says whether it is a new one.
fn claim<'a>(
    places: impl Iterator<Item = &'a AtomicU32>,
    reached: &AtomicU32,
    value: u32,
) -> Option<(usize, bool)> {
    places.enumerate().filter(|(_, place)| place.load(Relaxed) == 0).find_map(|(index, place)| {
        let is_new = reached.fetch_max(index as u32 + 1, SeqCst) <= index as u32;
        place.compare_exchange(0, value, Acquire, Relaxed).ok().map(|_| (index, is_new))
    })
}

/// Tries again whenever the writer has done something, for a while, unless that was `in_vain` before.
fn await_writer<T>(
    pool: Pool,
    in_vain: &AtomicBool,
    mut attempt: impl FnMut() -> Option<T>,
) -> Option<T> {
    let (control, mut began) = (pool.control(), None);
    loop {
        let progress = control.progress.load(SeqCst);
        if let Some(found) = attempt() {
            return Some(found);
        }
        let left = PATIENCE.saturating_sub(began.get_or_insert_with(Instant::now).elapsed());
        if left.is_zero() || in_vain.load(Relaxed) {
            in_vain.store(true, Relaxed);
            return None;
        }
        control.is_awaited.store(true, SeqCst);
        pool.wake_writer();
        sync::wait(&control.progress, progress, left);
    }
}
