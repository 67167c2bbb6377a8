//! `crate = …` reaches the runtime through a re-export, and the macros work under other names and
//! without the prelude.
use crate::support::block_on;

mod facade {
    pub use nvtx_runtime as profiling;
}

#[no_implicit_prelude]
mod user {
    use super::facade::profiling::{self, nvtx_range as timed, nvtx_task as job};

    pub struct Disk;

    #[timed(crate = profiling, domain = "disk", color = auto)]
    impl Disk {
        pub fn read(size: u8) -> u8 {
            profiling::nvtx_scope!("scope {size}", crate = profiling, payload = size);
            profiling::nvtx_mark!("mark", crate = super::facade::profiling, color = red);
            let held = job!(crate = profiling, || size);
            profiling::nvtx_task!(crate = profiling, name = "{size}", payload = size, held)()
        }

        #[timed(crate = self::profiling, name = "{size}", payload = size, level = trace)]
        pub async fn write((size, _): (u8, u8)) -> u8 {
            profiling::nvtx_scope!("scope", crate = profiling);
            job!(crate = profiling, async || size)().await
        }
    }
}

pub fn main() {
    assert_eq!(user::Disk::read(1) + block_on(user::Disk::write((2, 0))), 3);
}
