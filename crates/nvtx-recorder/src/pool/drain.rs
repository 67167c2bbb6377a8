//! The side of the writer, of which there is one.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::time::Duration;

use nvtx_protocol::ending::Ending;

use super::layout::{self, Member, MemberId, Pool, SlotId};
use super::rank::Rank;
use crate::chunk::RawChunk;
use crate::clock::Clock;
use crate::sys::process::ThreadName;
use crate::sys::sync;

/// A slot that a process has, as it was when it was looked at.
#[derive(Debug)]
pub struct Taken<'a> {
    /// Which.
    pub slot: SlotId,
    /// Whose.
    pub owner: MemberId,
    /// Its bytes.
    pub size: usize,
    /// `None` if it has no header yet.
    pub chunk: Option<RawChunk>,
    /// What has been published.
    pub records: &'a [u8],
    /// Whether that is all.
    pub is_sealed: bool,
}

/// A process that has begun to record.
#[derive(Debug)]
pub struct Joined {
    /// Its name in the pool.
    pub id: MemberId,
    /// Its id, as it sees that itself.
    pub pid: u32,
    /// Its parent's.
    pub parent: u32,
    /// Whether the id may mean another process here.
    pub is_foreign: bool,
    /// Its place in a job.
    pub rank: Rank,
    /// The name of the thread that began.
    pub name: Vec<u8>,
}

impl Pool {
    /// Makes new memory a pool.
    pub fn set_up(self, clock: Clock) {
        let control = self.control();
        control.uses_counter.store(clock == Clock::Counter, Relaxed);
        control.pid_namespace.store(layout::pid_namespace().unwrap_or(0), Relaxed);
    }

    /// Sleeps until there is work, for at most `timeout`.
    pub fn await_work(self, timeout: Duration) {
        let control = self.control();
        sync::wait(&control.has_work, 0, timeout);
        control.has_work.swap(0, Acquire);
        control.backlog.store(0, Relaxed);
        // A thread may have given up just as the last slot was freed.
        if self.owners()[..self.units].iter().any(|owner| owner.load(Relaxed) == 0) {
            control.is_stalled.store(false, Relaxed);
        }
    }

    /// How many programs have attached.
    pub fn images(self) -> u32 {
        self.control().images.load(Relaxed)
    }

    /// How many events they could not record.
    pub fn lost(self) -> u64 {
        self.control().lost.load(Relaxed)
    }

    /// A number for a chunk. A thread that has a chunk with a lower one has sealed those before it.
    pub fn take_number(self) -> u64 {
        self.control().next_number.fetch_add(1, SeqCst)
    }

    /// The number that the next chunk will have.
    pub fn next_number(self) -> u64 {
        self.control().next_number.load(Acquire)
    }

    /// The slots that are in use.
    ///
    /// # Safety
    /// Their records must not be read after they are [freed](Self::free).
    pub unsafe fn taken<'a>(self) -> impl Iterator<Item = Taken<'a>> {
        self.used_slots().filter_map(move |(slot, owner)| {
            let owner = Some(owner.load(Acquire)).filter(|&owner| owner != 0).map(MemberId)?;
            let (base, size) = self.slot(slot);
            let chunk = Some(RawChunk(base)).filter(|chunk| chunk.fill().observe().0 > 0);
            // SAFETY: the slot has this size, and the caller vouches for the lifetime.
            let (records, is_sealed) = chunk.map(|chunk| unsafe { chunk.records(size) }).unzip();
            let (records, is_sealed) = (records.unwrap_or_default(), is_sealed == Some(true));
            Some(Taken { slot, owner, size, chunk, records, is_sealed })
        })
    }

    /// Says that the slot's chunk will get no more.
    ///
    /// # Safety
    /// That must be so.
    pub unsafe fn seal(self, slot: SlotId) {
        RawChunk(self.slot(slot).0).fill().seal();
    }

    /// Lets any thread have the slot.
    ///
    /// # Safety
    /// It must be sealed, or its owner dead.
    pub unsafe fn free(self, slot: SlotId) {
        RawChunk(self.slot(slot).0).fill().publish(0);
        self.owners()[slot.0].store(0, Release);
        self.control().is_stalled.store(false, Relaxed);
        self.announce_progress();
    }

    /// Gives `notice` each new process, which waits for that.
    pub fn notice_members(self, mut notice: impl FnMut(Joined)) {
        let reached = self.control().reached[2].load(SeqCst) as usize;
        for (member, id) in self.members().iter().take(reached).zip(1..) {
            if member.stage.load(Acquire) == Member::JOINED {
                let name = ThreadName(member.name.each_ref().map(|byte| byte.load(Relaxed)));
                notice(Joined {
                    id: MemberId(id),
                    pid: member.pid.load(Relaxed),
                    parent: member.parent.load(Relaxed),
                    is_foreign: member.is_foreign.load(Relaxed),
                    rank: Rank(member.rank.each_ref().map(|word| word.load(Relaxed))),
                    name: name.bytes().to_vec(),
                });
                member.stage.store(Member::NOTICED, Release);
                self.control().is_late.store(false, Relaxed);
                self.announce_progress();
            }
        }
    }

    /// The status with which a process called `exit`, and when, if it has.
    pub fn exit_of(self, id: MemberId) -> Option<(Ending, u64)> {
        let member = self.member(id);
        let ending = Ending::from_words(member.ending.each_ref().map(|word| word.load(Acquire)))?;
        Some((ending, member.exit_ticks.load(Relaxed)))
    }

    /// Lets another process have the place of one that is dead, and whose slots are free.
    pub fn free_member(self, id: MemberId) {
        let member = self.member(id);
        member.stage.store(0, Relaxed);
        member.ending[0].store(0, Relaxed);
        member.pid.store(0, Release);
        self.announce_progress();
    }

    fn announce_progress(self) {
        let control = self.control();
        control.progress.fetch_add(1, SeqCst);
        if control.is_awaited.swap(false, SeqCst) {
            sync::wake(&control.progress);
        }
    }
}
