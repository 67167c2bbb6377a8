//! The records that the writer adds: what was recorded, and how each process ended.

use std::path::Path;

use nvtx_protocol::ending::Ending;
use nvtx_protocol::record::{Kind, UNKNOWN};
use nvtx_recorder::pool::{Joined, Rank};

use super::items;

fn record(kind: Kind, fields: &[u32], text: Option<&[u8]>) -> Vec<u8> {
    let mut bytes = Vec::new();
    items::put(&mut bytes, kind, fields, text);
    bytes
}

/// The host, its boot, the program's name, and the command's own rank.
pub fn source(program: &Path) -> Vec<u8> {
    let program = program.file_name().map(|name| name.to_string_lossy().into_owned());
    let host = rustix::system::uname().nodename().to_string_lossy().into_owned();
    let boot = std::fs::read_to_string("/proc/sys/kernel/random/boot_id").ok();
    let [rank, ranks] = Rank::own().0.map(|known| (known != UNKNOWN).then(|| known.to_string()));
    let facts = [
        ("host", Some(host)),
        ("boot", boot),
        ("program", program),
        ("rank", rank),
        ("ranks", ranks),
    ];
    let facts =
        facts.into_iter().filter_map(|(key, value)| Some(format!("{key}={}", value?.trim())));
    facts.flat_map(|fact| record(Kind::Source, &[], Some(fact.as_bytes()))).collect()
}

pub fn process(process: &Joined) -> Vec<u8> {
    let path = (!process.is_foreign).then(|| format!("/proc/{}/comm", process.pid));
    let name = path.and_then(|path| std::fs::read(path).ok());
    let name = name.as_ref().map_or(&process.name[..], |name| name.trim_ascii_end());
    let [rank, ranks] = process.rank.0;
    record(Kind::Process, &[process.pid, process.parent, rank, ranks], Some(name))
}

pub fn process_end(pid: u32, ending: Ending, ticks: u64) -> Vec<u8> {
    let [how, number] = ending.to_words();
    let time = record(Kind::Time, &[ticks as u32, (ticks >> 32) as u32], None);
    [time, record(Kind::ProcessEnd, &[pid, how, number], None)].concat()
}
