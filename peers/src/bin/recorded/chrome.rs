//! tracing-chrome without locations, writing to memory.

use std::io::{self, Write};
use std::sync::mpsc::{Sender, channel};
use std::time::Duration;

use tracing_subscriber::prelude::*;

struct Pipe(Sender<Vec<u8>>);

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.send(bytes.to_vec()).map_err(io::Error::other)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn round(calls: u64, function: impl Fn(u64) -> u64) -> Duration {
    let (sender, written) = channel();
    let builder = tracing_chrome::ChromeLayerBuilder::new().include_locations(false);
    let (layer, writer) = builder.writer(Pipe(sender)).build();
    let subscriber = tracing_subscriber::registry().with(layer);
    let took = tracing::subscriber::with_default(subscriber, || peers::time(calls, function));
    drop(writer);
    let json = String::from_utf8(written.try_iter().flatten().collect()).unwrap();
    assert_eq!(json.matches(r#""ph":"E""#).count() as u64, calls);
    took
}
