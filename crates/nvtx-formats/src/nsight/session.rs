//! What an export says of the capture as a whole. `--tables=` and older versions leave parts out.

use foldhash::HashSet;
use nvtx_model::Time;

use super::database::Database;
use crate::error::Problem;

/// When the capture ran, on the clock of the events, which `--ts-normalize` and `--ts-shift` move.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Clock {
    pub begin: Time,
    pub end: Option<Time>,
    /// The same two with the machine's uptime at the beginning added.
    pub on_system: Option<[Time; 2]>,
}

#[derive(Debug, Default)]
pub(super) struct Session {
    pub clock: Clock,
    /// Nanoseconds from 1970 to time 0.
    pub wall_clock: Option<u64>,
    /// The processes of which Nsight collected events.
    collected: HashSet<u32>,
    /// Those that did not reach `exit` during the capture, where Nsight would have taken the rest.
    pub unfinished: HashSet<u32>,
    /// Whether the program ended the capture, as with `--capture-range`.
    pub was_stopped: bool,
    /// The events that Nsight says it dropped.
    pub discarded: u64,
    /// Whether it was told to leave out some domains.
    pub has_domain_filter: bool,
}

impl Session {
    pub(super) fn read(database: &Database) -> Result<Self, Problem> {
        let mut session = Self::default();
        let (mut shift, mut duration, mut unix, mut uptime) =
            (None, None, None::<Time>, None::<Time>);
        for table in ["EXPORT_META_DATA", "META_DATA_EXPORT"] {
            database.for_each(table, ["name", "value"], "1", |[name, value]| {
                if name.text()? == "EXPORT_CONFIG_TIME_SHIFT" {
                    shift = value.text()?.parse().ok();
                }
                Ok(())
            })?;
        }
        let filter = "name = 'NVTX_OPTIONS:NVTX_DOMAIN_FILTER_STRING'";
        database.for_each("META_DATA_CAPTURE", ["value"], filter, |[domains]| {
            session.has_domain_filter |= !domains.bytes()?.is_empty();
            Ok(())
        })?;
        let columns = ["utcEpochNs", "systemClockNs"];
        database.for_each("TARGET_INFO_SESSION_START_TIME", columns, "1", |[utc, system]| {
            (unix, uptime) = (utc.integer()?, system.integer()?);
            Ok(())
        })?;
        let columns = ["timestamp", "text", "globalPid"];
        database.for_each("DIAGNOSTIC_EVENT", columns, "1", |[time, text, process]| {
            match &*text.text()? {
                // No shift moves this one.
                "Profiling has stopped." => duration = time.integer()?,
                text => session.diagnostic(text, process.thread()?.pid),
            }
            Ok(())
        })?;
        let columns = ["startTime", "duration"];
        database.for_each("ANALYSIS_DETAILS", columns, "1", |[start, length]| {
            if let (Some(start), Some(length)) = (start.integer()?, length.integer()?) {
                shift = shift.or(uptime.and_then(|uptime| start.checked_sub(uptime)));
                session.clock.on_system = Some([start, start.saturating_add(length)]);
                duration = Some(length);
            }
            Ok(())
        })?;

        let begin: Time = shift.unwrap_or(0);
        let after = |time: Time| time.saturating_add(begin);
        let inferred = uptime
            .zip(duration)
            .map(|(uptime, length)| [uptime, uptime.saturating_add(length)].map(after));
        let on_system = session.clock.on_system.or(inferred);
        session.clock = Clock { begin, end: duration.map(after), on_system };
        session.wall_clock = unix.and_then(|unix| unix.checked_sub(begin)?.try_into().ok());
        Ok(session)
    }

    pub(super) fn has_exited(&self, pid: u32) -> bool {
        self.collected.contains(&pid) && !self.unfinished.contains(&pid)
    }

    fn diagnostic(&mut self, text: &str, pid: u32) {
        if text.starts_with("Number of NVTX events collected") {
            self.collected.insert(pid);
        } else if text.starts_with("Not all NVTX events might have been collected") {
            self.unfinished.insert(pid);
        } else if text.starts_with("Stopping the profiling session") {
            self.was_stopped = true;
        } else if let Some((count, _)) = text.split_once(" NVTX annotations were discarded") {
            self.discarded = self.discarded.saturating_add(count.trim().parse().unwrap_or(1));
        }
    }
}
