//! The race of threads that reach their first annotation at once.

macro_rules! models {
    ($name:ident: $acquire:ident, $release:ident $(, #[$outcome:meta])?) => {
        #[path = "../../nvtx-runtime/src/cold"]
        mod $name {
            mod lock;

            use std::sync::Arc;

            use loom::cell::Cell;
            use loom::thread;

            atomics!($acquire, $release);

            const PARENT: u32 = 1;
            const CHILD: u32 = 2;

            /// The cell is not atomic, so loom fails any access that the lock does not order.
            struct Step {
                lock: lock::Lock,
                runs: Cell<u32>,
            }

            // SAFETY: that the lock makes this so is what loom checks.
            unsafe impl Sync for Step {}

            impl Step {
                fn new(owner: u32) -> Arc<Self> {
                    let lock = lock::Lock::new(AtomicU32::new(owner));
                    Arc::new(Self { lock, runs: Cell::new(0) })
                }

                /// How often the step has run, or `None` after `tries` waits.
                fn once(&self, mut tries: u32) -> Option<u32> {
                    let wait = || {
                        thread::yield_now();
                        tries -= 1;
                        tries > 0
                    };
                    let find = || Some(self.runs.get()).filter(|&runs| runs > 0);
                    self.lock.once(CHILD, wait, find, || {
                        self.runs.set(self.runs.get() + 1);
                        self.runs.get()
                    })
                }
            }

            /// What each of several threads gets, and then one that comes after them.
            fn race(owner: u32, threads: usize, tries: u32) -> Vec<Option<u32>> {
                let step = Step::new(owner);
                let spawn = |step: Arc<Step>| thread::spawn(move || step.once(tries));
                let others: Vec<_> = (1..threads).map(|_| spawn(Arc::clone(&step))).collect();
                let mut results = vec![step.once(tries)];
                results.extend(others.into_iter().map(|other| other.join().unwrap()));
                results.push(step.once(1));
                results
            }

            #[test]
            $(#[$outcome])?
            fn the_step_runs_once_and_every_thread_sees_it() {
                loom::model(|| assert_eq!(race(0, 2, u32::MAX), [Some(1); 3]));
            }

            #[test]
            $(#[$outcome])?
            fn one_thread_of_a_child_takes_over_the_lock_that_its_parent_held() {
                loom::model(|| assert_eq!(race(PARENT, 2, u32::MAX), [Some(1); 3]));
            }

            #[test]
            $(#[$outcome])?
            fn threads_that_give_up_leave_the_lock_sound() {
                loom::model(|| {
                    let results = race(0, 3, 1);
                    assert!(results.iter().flatten().all(|&runs| runs == 1));
                    assert!(results[..3].contains(&Some(1)) && results[3] == Some(1));
                });
            }
        }
    };
}

models!(as_written: Acquire, Release);
models!(without_acquire: Relaxed, Release, #[should_panic(expected = "Causality violation")]);
models!(without_release: Acquire, Relaxed, #[should_panic(expected = "Causality violation")]);
