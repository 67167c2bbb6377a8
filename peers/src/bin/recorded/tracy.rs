//! Tracy with a viewer that reads only between rounds. So its queue's memory is reused, and the viewer
//! takes no core from it.

use std::ffi::c_int;
use std::net::{Shutdown, TcpStream};
use std::os::fd::AsRawFd;
use std::sync::OnceLock;
use std::time::Duration;

use peers::functions::work;

unsafe extern "C" {
    safe fn tracy_greet(socket: c_int);
    safe fn tracy_next_zones(socket: c_int) -> u64;
}

#[inline(never)]
pub fn zone(x: u64) -> u64 {
    let _zone = tracy_client::span!("tracy");
    work(x)
}

#[inline(never)]
pub fn with_value_and_text(x: u64) -> u64 {
    let zone = tracy_client::span!("tracy");
    zone.emit_value(x);
    zone.emit_text("size=4096 depth=2");
    work(x)
}

fn connect() -> TcpStream {
    let port = std::env::var("TRACY_PORT").expect("set TRACY_PORT to a free port");
    let attempt = |_| {
        std::thread::sleep(Duration::from_millis(100));
        TcpStream::connect(format!("127.0.0.1:{port}")).ok()
    };
    let viewer = (0..50).find_map(attempt).expect("Tracy's client does not listen");
    tracy_greet(viewer.as_raw_fd());
    viewer
}

static VIEWER: OnceLock<TcpStream> = OnceLock::new();

/// Sends the viewer away when it is dropped, also by a panic. At exit, Tracy's client would wait for it.
pub struct Session;

impl Drop for Session {
    fn drop(&mut self) {
        if let Some(viewer) = VIEWER.get() {
            viewer.shutdown(Shutdown::Both).unwrap();
        }
    }
}

pub fn round(calls: u64, function: impl Fn(u64) -> u64) -> Duration {
    let _client = tracy_client::Client::start();
    let viewer = VIEWER.get_or_init(connect).as_raw_fd();
    let took = peers::time(calls, function);
    let mut zones = 0;
    while zones < calls {
        zones += tracy_next_zones(viewer);
    }
    assert_eq!(zones, calls);
    took
}
