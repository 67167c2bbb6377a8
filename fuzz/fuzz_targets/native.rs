#![no_main]

use std::hint::black_box;
use std::path::Path;
use std::time::Duration;

use libfuzzer_sys::{Corpus, fuzz_target};
use nvtx_analysis::{Ledger, RangeTally, Selection, Shares};
use nvtx_formats::{Moment, Opener, Window};
use nvtx_model::{Part, Parts};

fuzz_target!(|bytes: &[u8]| -> Corpus {
    if !bytes.starts_with(&nvtx_protocol::file::MAGIC) {
        return Corpus::Reject;
    }
    let file = nvtx_fuzz::file_of(bytes);
    nvtx_fuzz::open_file(file.path()).inspect(nvtx_fuzz::exercise);
    // Only a window reads the summaries of chunks.
    let window = Window { from: Some(Moment::BeforeEnd(Duration::ZERO)), to: None };
    let _ = Opener { window, ..Opener::default() }.timeline(&[file.path()], &|_| {});
    read_in_parts(file.path());
    Corpus::Keep
});

/// As `report` and the Parquet export do.
fn read_in_parts(file: &Path) {
    let (mut tally, mut ledger) = (RangeTally::default(), Ledger::default());
    let mut take = |part: Part| {
        let part = part.finish();
        tally.add(RangeTally::of(&part, &Selection::ALL, true));
        let totals = ledger.add(&part, Shares::of(&part));
        part.ranges().for_each(|range| _ = black_box(totals.range(range)));
        part.calls().for_each(|call| _ = black_box(totals.call(call)));
        part.tasks().for_each(|task| _ = black_box(totals.task(task)));
        Ok(())
    };
    let mut parts = Parts::new(0, &mut take);
    if nvtx_formats::read_files(&[file], &|_| {}, &mut parts).is_ok() {
        parts.finish().unwrap();
        black_box(tally.finish());
    }
}
