//! A whole program: rayon counts the words of source files, in a call for each file and a task for each
//! block. `CORPUS` lists the folders, and a subject's calls are its tasks.

use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, fs};

use nvtx_runtime::{nvtx_range, nvtx_task};
use rayon::prelude::*;

/// So many bytes take about 10 µs.
const BLOCK: usize = 3 << 10;

/// How many words there are with each hash.
type Counts = [u16; 64];

/// One copy, since where a loop lies in memory would decide more than the annotations do.
#[inline(never)]
fn count_words(block: &[u8]) -> Counts {
    let mut counts = [0; 64];
    let words = block.split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_');
    for word in words.filter(|word| !word.is_empty()) {
        let fnv = |hash: u32, &byte: &u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        counts[word.iter().fold(0x811C_9DC5, fnv) as usize % counts.len()] += 1;
    }
    counts
}

fn bare(text: &[u8]) -> Vec<Counts> {
    let mut all = vec![[0; 64]; text.len().div_ceil(BLOCK)];
    rayon::scope(|scope| {
        for (block, counts) in text.chunks(BLOCK).zip(&mut all) {
            scope.spawn(move |_| *counts = count_words(block));
        }
    });
    all
}

#[nvtx_range(payload = text.len(), color = auto)]
fn annotated(text: &[u8]) -> Vec<Counts> {
    let mut all = vec![[0; 64]; text.len().div_ceil(BLOCK)];
    rayon::scope(|scope| {
        for (block, counts) in text.chunks(BLOCK).zip(&mut all) {
            scope.spawn(nvtx_task!(move |_| *counts = count_words(block)));
        }
    });
    all
}

fn read_sources(path: &Path, files: &mut Vec<Vec<u8>>) {
    if path.is_dir() {
        let mut entries: Vec<_> =
            fs::read_dir(path).unwrap().map(|it| it.unwrap().path()).collect();
        entries.sort();
        entries.iter().for_each(|entry| read_sources(entry, files));
    } else if ["rs", "c", "cpp", "h", "hpp"].iter().any(|it| path.extension() == Some(it.as_ref()))
    {
        files.push(fs::read(path).unwrap());
    }
}

/// Goes round the corpus for that many blocks, and checks the counts afterwards.
fn run(files: &[Vec<u8>], mut blocks: u64, index: fn(&[u8]) -> Vec<Counts>) -> Duration {
    let texts = files.iter().cycle().map_while(|file| {
        let text = &file[..file.len().min(blocks as usize * BLOCK)];
        let has_more = blocks > 0;
        blocks -= text.len().div_ceil(BLOCK) as u64;
        has_more.then_some(text)
    });
    let (texts, began): (Vec<_>, _) = (texts.collect(), Instant::now());
    let counts: Vec<_> = texts.par_iter().map(|text| index(text)).collect();
    let took = began.elapsed();
    for (text, counts) in texts.iter().zip(&counts).step_by(16) {
        assert!(text.chunks(BLOCK).map(count_words).eq(counts.iter().copied()));
    }
    took
}

fn main() {
    let (corpus, mut files) = (env::var_os("CORPUS").expect("set CORPUS"), Vec::new());
    env::split_paths(&corpus).for_each(|folder| read_sources(&folder, &mut files));
    let bytes: usize = files.iter().map(Vec::len).sum();
    assert!(bytes > 0, "the corpus has no Rust, C or C++");
    println!(
        "{} files of {} MB, on {} threads",
        files.len(),
        bytes / 1_000_000,
        rayon::current_num_threads()
    );
    peers::compare(vec![
        ("bare", Box::new(|blocks| run(&files, blocks, bare))),
        ("annotated", Box::new(|blocks| run(&files, blocks, annotated))),
    ]);
}
