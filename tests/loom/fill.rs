//! A chunk's records pass from the thread that writes them to one that reads them meanwhile.

macro_rules! models {
    ($name:ident: $acquire:ident, $release:ident $(, #[$outcome:meta])?) => {
        #[path = "../../crates/nvtx-recorder/src"]
        mod $name {
            mod fill;

            use std::sync::Arc;

            use loom::cell::Cell;
            use loom::thread;

            atomics!($acquire, $release);

            const RECORDS: usize = 3;

            /// The cells are not atomic, so loom fails any read that the fill does not order.
            struct Chunk {
                fill: fill::Fill,
                records: [Cell<usize>; RECORDS],
            }

            // SAFETY: that the fill makes this so is what loom checks.
            unsafe impl Sync for Chunk {}

            #[test]
            $(#[$outcome])?
            fn a_reader_sees_whole_records_and_all_of_them_once_sealed() {
                loom::model(|| {
                    let records = std::array::from_fn(|_| Cell::new(0));
                    let chunk = Arc::new(Chunk { fill: fill::Fill(AtomicU32::new(0)), records });
                    let shared = Arc::clone(&chunk);
                    let reader = thread::spawn(move || {
                        let mut before = 0;
                        for _ in 0..3 {
                            let (used, sealed) = shared.fill.observe();
                            assert!(shared.records[..used].iter().map(Cell::get).eq(1..=used));
                            assert!(used >= before && (!sealed || used == RECORDS));
                            before = used;
                        }
                    });
                    for (record, number) in chunk.records.iter().zip(1..) {
                        record.set(number);
                        chunk.fill.publish(number);
                        thread::yield_now();
                    }
                    chunk.fill.seal();
                    reader.join().unwrap();
                    assert_eq!(chunk.fill.observe(), (RECORDS, true));
                });
            }
        }
    };
}

models!(as_written: Acquire, Release);
models!(without_acquire: Relaxed, Release, #[should_panic(expected = "Causality violation")]);
models!(without_release: Acquire, Relaxed, #[should_panic(expected = "Causality violation")]);
