//! A closure that is written in place means what it meant, whatever its head and body look like.
use std::fmt::Display;
use std::panic::catch_unwind;

use nvtx_runtime::{nvtx_range, nvtx_task};

use crate::support::{Noisy, dropped};

fn trimmed(trim: impl for<'a> Fn(&'a str) -> &'a str) -> usize {
    trim(&String::from(" ab ")).len()
}

fn boxed(job: impl Fn(u8) -> Box<dyn Display>) -> String {
    job(1).to_string()
}

const fn is_static_and_copy<F: Copy + Send + Sync + 'static>(job: F) -> F {
    job
}

#[nvtx_range]
fn returns_a_closure(skipped: usize) -> impl Fn(&str) -> &str {
    move |text| &text[skipped..]
}

#[nvtx_range]
fn returns_a_job(skipped: usize) -> impl Fn(&str) -> &str {
    nvtx_task!(move |text| &text[skipped..])
}

fn bodies() {
    assert_eq!(returns_a_closure(1)(returns_a_job(1)("abc")), "c");
    let values = [3, 1, 2];
    assert_eq!(values.into_iter().fold(0, nvtx_task!(|sum, value| sum + value)), 6);
    assert_eq!(values.map(nvtx_task!(|n| if n > 1 { 2 } else { 0 } + n)), [5, 1, 4]);
    assert_eq!(values.map(nvtx_task!(|n| { n } * 2)), [6, 2, 4]);
    assert_eq!(values.map(nvtx_task!(|n| n == 1 || n > 2)), [true, true, false]);
    assert_eq!(values.map(nvtx_task!(|n| move |m: i32| n | m)).map(|or| or(4)), [7, 5, 6]);
    assert_eq!(nvtx_task!(|(Ok(n) | Err(n)): Result<u8, u8>| n)(Err(1)), 1);
    assert_eq!(trimmed(nvtx_task!(|text| text.trim())), 2);
    assert_eq!(boxed(nvtx_task!(|n| Box::new(n))), "1");

    let parse = nvtx_task!(|text: &str| -> Result<Box<dyn Display>, std::num::ParseIntError> {
        if text.is_empty() {
            return Ok(Box::new("none"));
        }
        Ok(Box::new(text.parse::<u8>()?))
    });
    assert!(parse("").is_ok() && parse("x").is_err());

    let diverges = nvtx_task!(|| std::panic::resume_unwind(Box::new(())));
    let _: Box<dyn Send> = catch_unwind::<_, ()>(diverges).unwrap_err();
}

#[nvtx_range(color = auto)]
fn captures() {
    let size = 4;
    let job = is_static_and_copy(nvtx_task!(name = "of {size}", payload = size, || 1));
    assert_eq!(std::thread::spawn(job).join().unwrap() + job(), 2);

    // What only the annotation reads is not moved.
    let text = String::from("kept");
    assert_eq!(nvtx_task!(name = "{text}", payload = text.len(), move || size)(), 4);
    let consumes = nvtx_task!(payload = text.len(), move || text);
    assert_eq!(consumes(), "kept");

    let stored: Box<dyn Fn(&str) -> usize> =
        Box::new(nvtx_task!(payload = word.len(), |word| { word.trim().len() }));
    assert_eq!(stored("abc"), 3);

    let (first, second) = (Noisy("first"), Noisy("second"));
    let job = nvtx_task!(move |_parameter: Noisy, _: Noisy| {
        let _local = Noisy("local");
        first.0.len() + [&first, &second].len()
    });
    assert_eq!(job(Noisy("parameter"), Noisy("ignored")), 7);
    assert_eq!(dropped(), "local ignored parameter");
    drop(job);
    assert_eq!(dropped(), "first second");
}

pub fn main() {
    bodies();
    captures();
}
