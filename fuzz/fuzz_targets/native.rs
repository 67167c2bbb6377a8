#![no_main]

use std::time::Duration;

use libfuzzer_sys::{Corpus, fuzz_target};
use nvtx_formats::{Moment, Opener, Window};

fuzz_target!(|bytes: &[u8]| -> Corpus {
    if !bytes.starts_with(&nvtx_protocol::file::MAGIC) {
        return Corpus::Reject;
    }
    let file = nvtx_fuzz::file_of(bytes);
    nvtx_fuzz::open_file(file.path()).inspect(nvtx_fuzz::exercise);
    // Only a window reads the summaries of chunks.
    let window = Window { from: Some(Moment::BeforeEnd(Duration::ZERO)), to: None };
    let _ = Opener { window, ..Opener::default() }.timeline(&[file.path()], &|_| {});
    Corpus::Keep
});
