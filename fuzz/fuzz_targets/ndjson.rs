#![no_main]

use libfuzzer_sys::{Corpus, fuzz_target};

fuzz_target!(|bytes: &[u8]| -> Corpus {
    if !bytes.starts_with(br#"{"format":"nvtx""#) {
        return Corpus::Reject;
    }
    nvtx_fuzz::open(bytes).inspect(nvtx_fuzz::exercise);
    Corpus::Keep
});
