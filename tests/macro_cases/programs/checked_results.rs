//! `err`, and a returned future that is no async block, move a body into a closure. It still drops,
//! borrows and coerces as it did.
use std::error::Error;
use std::fmt::Display;
use std::future::Future;

use nvtx_runtime::nvtx_range;

use crate::support::{Noisy, block_on, dropped};

struct Pair {
    left: Noisy,
    _right: Noisy,
}

macro_rules! twins {
    ($($methods:tt)*) => {
        struct Plain(Noisy);
        struct Annotated(Noisy);

        impl Plain { $($methods)* }

        #[nvtx_range(err)]
        impl Annotated { $($methods)* }
    };
}

twins! {
    fn drops(self, a: Noisy, _: Noisy, Pair { left, .. }: Pair, way: u8) -> Result<usize, String> {
        let _local = Noisy("local");
        if way == 0 {
            drop((a, self.0));
            return Err(left.0.into());
        }
        way.checked_sub(2).ok_or("too small")?;
        Ok(Noisy("temporary").0.len())
    }

    fn future(self, a: Noisy, _b: Noisy, (kept, _): (Noisy, Noisy)) -> impl Future<Output = Noisy> {
        drop((self.0.0, a));
        std::future::ready(kept)
    }
}

struct Store(Vec<u8>);

#[nvtx_range(err, fields(size = self.0.len()))]
impl Store {
    fn first(&mut self) -> Result<&mut u8, &'static str> {
        self.0.first_mut().ok_or("empty")
    }

    fn coerced(&self, text: &str) -> Result<Box<dyn Display>, Box<dyn Error>> {
        if self.0.is_empty() {
            return Ok(Box::new("nothing"));
        }
        Ok(Box::new(text.parse::<u8>()?))
    }

    fn opaque(&self) -> Result<impl Iterator<Item = &u8>, String> {
        self.0.first().ok_or("empty")?;
        Ok(self.0.iter().rev())
    }
}

#[nvtx_range(err, fields(index))]
fn slot<T>(items: &mut [T], mut index: usize) -> Result<&mut T, String> {
    index += 1;
    items.get_mut(index).ok_or_else(|| format!("no slot {index}"))
}

pub fn main() {
    macro_rules! compare {
        ($twin:ident => $call:expr) => {{
            use Plain as $twin;
            let plain = (format!("{:?}", $call), dropped());
            {
                use Annotated as $twin;
                assert_eq!((format!("{:?}", $call), dropped()), plain);
            }
        }};
    }
    let pair = || Pair { left: Noisy("left"), _right: Noisy("right") };
    for way in 0..3 {
        compare!(T => T(Noisy("self")).drops(Noisy("a"), Noisy("b"), pair(), way));
    }
    compare!(T => block_on(T(Noisy("self")).future(Noisy("a"), Noisy("b"), (Noisy("c"), Noisy("d")))));

    let mut store = Store(vec![1, 2]);
    *store.first().unwrap() += 4;
    *slot(&mut store.0, 0).unwrap() += 4;
    assert!(store.opaque().unwrap().eq(&[6, 5]) && slot(&mut store.0, 1).is_err());
    assert_eq!(store.coerced("3").unwrap().to_string(), "3");
}
