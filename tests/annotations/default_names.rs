//! A function is named after its parent, whichever of the two has the attribute.

use std::io::Read;

use async_trait::async_trait;
use nvtx_runtime::nvtx_range;

use crate::support::block_on;
use crate::{names, trace_of};

mod io {
    #[super::nvtx_range]
    pub fn read() {}

    #[super::nvtx_range]
    pub async fn r#await<T>(_: T) {}
}

struct File;
struct Pool<'a, T, const N: usize>(&'a [T; N]);

impl File {
    #[nvtx_range]
    fn open() -> Self {
        Self
    }
}

#[nvtx_range]
impl Read for File {
    fn read(&mut self, _: &mut [u8]) -> std::io::Result<usize> {
        Ok(0)
    }
}

#[nvtx_range]
impl<T, const N: usize> Pool<'_, T, N> {
    async fn read(&self) -> usize {
        self.0.len()
    }
}

mod elsewhere {
    #[super::nvtx_range]
    impl super::File {
        pub fn close(self) {}
    }
}

trait Store {
    #[nvtx_range]
    fn read(&self) {}
}

impl Store for u8 {}

impl Store for Vec<File> {
    #[nvtx_range]
    fn read(&self) {}
}

#[nvtx_range]
impl dyn Store + '_ {
    fn erased(&self) {}
}

trait Anything {
    fn touch(&self);
}

#[nvtx_range]
impl<T: ?Sized> Anything for T {
    fn touch(&self) {}
}

#[async_trait]
trait Remote {
    async fn fetch(&self);
}

#[async_trait]
#[nvtx_range]
impl Remote for File {
    async fn fetch(&self) {}
}

#[test]
fn a_function_has_its_module_unless_that_is_the_root() {
    let trace = trace_of(|| {
        crate::at_the_root();
        io::read();
        block_on(io::r#await(File));
    });
    assert_eq!(names(&trace), ["at_the_root", "io::read", "io::await"]);
    assert!(trace.ranges().all(|range| range.domain() == "annotations"));
}

#[test]
fn a_method_has_its_type_without_path_or_generics() {
    let trace = trace_of(|| {
        let mut file = File::open();
        assert_eq!(file.read(&mut []).unwrap(), 0);
        block_on(file.fetch());
        file.close();
        block_on(Pool(&[1, 2]).read());
        block_on(Pool(&["a"]).read());
        Store::read(&Vec::new());
    });
    let of_file = ["File::open", "File::read", "File::fetch", "File::close"];
    assert_eq!(names(&trace)[..4], of_file);
    assert_eq!(names(&trace)[4..], ["Pool::read", "Pool::read", "Vec::read"]);
}

#[test]
fn a_method_without_a_type_has_its_trait() {
    let trace = trace_of(|| {
        Store::read(&1_u8);
        (&1_u8 as &dyn Store).erased();
        "text".touch();
    });
    assert_eq!(names(&trace), ["Store::read", "Store::erased", "Anything::touch"]);
}

#[test]
fn a_nested_function_has_the_one_around_it() {
    fn outer() -> fn() {
        || {
            #[nvtx_range]
            fn inner() {}
            inner();
        }
    }
    assert_eq!(names(&trace_of(outer())), ["outer::inner"]);
}
