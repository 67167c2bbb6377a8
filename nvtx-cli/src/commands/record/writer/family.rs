//! The program and its descendants: which of them record, and which have ended.

use std::collections::HashMap;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::mpsc::{self, Receiver, Sender};

use nvtx_protocol::ending::Ending;
use nvtx_recorder::pool::{MemberId, Pool};
use rustix::io::Errno;
use rustix::process::{Pid, WaitOptions};

use super::records;
use super::watch::{self, Watch};

/// What the threads that wait for processes tell. Times are in ticks.
enum News {
    Program { status: ExitStatus, at: u64, was_last: bool },
    Member { id: MemberId, ending: Ending, at: u64 },
    NoDescendants,
}

struct Member {
    pid: u32,
    /// `None` if nothing will tell of its end, so that it counts as alive while any descendant is.
    watched: Option<Pid>,
}

/// The processes that have just been found dead.
#[derive(Default)]
pub struct Deaths {
    pub members: Vec<MemberId>,
    /// What the file should say of them, after their events.
    pub records: Vec<u8>,
}

pub struct Family {
    pool: Pool,
    program: Pid,
    /// The program's, once it has ended.
    status: Option<ExitStatus>,
    has_descendants: bool,
    /// One process is several of them if it has called `exec`.
    members: HashMap<MemberId, Member>,
    news: (Sender<News>, Receiver<News>),
}

impl Family {
    /// `on_end` is called as soon as the program has ended.
    pub fn new(pool: Pool, program: Pid, on_end: impl Fn() + Send + 'static) -> io::Result<Self> {
        let (members, news) = (HashMap::new(), mpsc::channel());
        let family = Self { pool, program, status: None, has_descendants: true, members, news };
        family.spawn(move |tell| {
            // Orphans become this process's children, so when it has none it has no descendants.
            while let Ok(Some((pid, status))) = rustix::process::wait(WaitOptions::empty()) {
                if pid == program {
                    on_end();
                    let (status, at) = (ExitStatus::from_raw(status.as_raw()), pool.clock().now());
                    tell(News::Program { status, at, was_last: !reap_all_that_have_ended() });
                }
            }
            tell(News::NoDescendants);
        })?;
        Ok(family)
    }

    fn spawn(&self, wait: impl FnOnce(&dyn Fn(News)) + Send + 'static) -> io::Result<()> {
        let (sender, pool) = (self.news.0.clone(), self.pool);
        let tell = move |news| {
            let _ = sender.send(news);
            pool.wake_writer();
        };
        std::thread::Builder::new().stack_size(128 << 10).spawn(move || wait(&tell)).map(drop)
    }

    /// Begins to watch the processes that have begun to record, and gives their records.
    pub fn notice_members(&mut self) -> Vec<u8> {
        let (pool, mut described) = (self.pool, Vec::new());
        pool.notice_members(|joined| {
            described.extend(records::process(&joined));
            let pid = Pid::from_raw(joined.pid.cast_signed()).filter(|_| !joined.is_foreign);
            let watched =
                pid.filter(|&pid| self.is_program(pid) || self.watch(joined.id, pid).is_ok());
            self.members.insert(joined.id, Member { pid: joined.pid, watched });
        });
        described
    }

    fn is_program(&self, pid: Pid) -> bool {
        pid == self.program && self.status.is_none()
    }

    fn watch(&self, id: MemberId, pid: Pid) -> io::Result<()> {
        let (watch, clock) = (Watch::begin(pid), self.pool.clock());
        self.spawn(move |tell| {
            watch.await_end();
            let at = clock.now();
            tell(News::Member { id, ending: watch.ending(), at });
        })
    }

    pub fn take_deaths(&mut self) -> Deaths {
        let mut deaths = Deaths::default();
        while let Ok(news) = self.news.1.try_recv() {
            match news {
                News::Member { id, ending, at } => self.bury(id, ending, at, &mut deaths),
                News::NoDescendants => self.has_descendants = false,
                News::Program { status, at, was_last } => {
                    (self.status, self.has_descendants) = (Some(status), !was_last);
                    for id in self.members_watched_as(Some(self.program)) {
                        self.bury(id, watch::ending_of(status), at, &mut deaths);
                    }
                }
            }
        }
        if !self.has_descendants && self.members.values().all(|member| member.watched.is_none()) {
            for id in self.members_watched_as(None) {
                self.bury(id, Ending::Unknown, self.pool.clock().now(), &mut deaths);
            }
        }
        deaths
    }

    fn members_watched_as(&self, pid: Option<Pid>) -> Vec<MemberId> {
        let mut found: Vec<_> =
            self.members.iter().filter(|(_, member)| member.watched == pid).collect();
        found.sort_by_key(|&(&id, _)| self.pool.exit_of(id).is_some());
        found.into_iter().map(|(&id, _)| id).collect()
    }

    fn bury(&mut self, id: MemberId, ending: Ending, at: u64, deaths: &mut Deaths) {
        let Some(Member { pid, watched }) = self.members.remove(&id) else { return };
        deaths.members.push(id);
        // A process ends when it calls `exit`, unless it fails on the way out.
        let (ending, at) = match (ending, self.pool.exit_of(id)) {
            (Ending::Unknown, Some(exit)) => exit,
            (Ending::Exited(_), Some((_, called))) => (ending, called),
            _ => (ending, at),
        };
        if watched.is_none() || !self.members.values().any(|other| other.watched == watched) {
            deaths.records.extend(records::process_end(pid, ending, at));
        }
    }

    /// The program's status, once it has ended, and all that ended before it have been told of.
    pub fn status(&self) -> Option<ExitStatus> {
        let status = self.status?;
        (!self.members.values().filter_map(|member| member.watched).any(watch::is_gone))
            .then_some(status)
    }

    /// Whether a thread of a member is known to have ended.
    pub fn has_ended(&self, id: MemberId, tid: u32) -> bool {
        let pid = self.members.get(&id).and_then(|member| member.watched);
        pid.is_some_and(|pid| watch::is_thread_gone(pid, tid))
    }

    /// Whether an event may come at any time.
    pub fn is_recording(&self) -> bool {
        self.status.is_none() || !self.members.is_empty()
    }

    pub fn is_gone(&self) -> bool {
        !self.has_descendants && !self.is_recording()
    }
}

/// Says whether a child is left.
fn reap_all_that_have_ended() -> bool {
    loop {
        match rustix::process::wait(WaitOptions::NOHANG) {
            Ok(Some(_)) => {}
            ended => return ended.err() != Some(Errno::CHILD),
        }
    }
}
