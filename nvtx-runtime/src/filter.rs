//! `NVTX_FILTER`, which selects by domain and level.

use std::io::Write;

use once_cell::race::OnceBox;

use crate::cold::Exclusive;

/// How fine-grained an annotation is. `NVTX_FILTER` chooses which levels are shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Level {
    /// Shown only when asked for with `trace`.
    Trace,
    /// Shown only when asked for with `debug` or `trace`.
    Debug,
    /// Shown unless turned off.
    #[default]
    Info,
}

/// What a directive lets through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Threshold {
    From(Level),
    Off,
}

impl Threshold {
    pub(crate) const DEFAULT: Self = Self::From(Level::Info);

    #[inline]
    pub(crate) fn shows(self, level: Level) -> bool {
        matches!(self, Self::From(lowest) if level as u8 >= lowest as u8)
    }

    fn parse(word: &str) -> Option<Self> {
        Some(match word.trim().to_ascii_lowercase().as_str() {
            "trace" => Self::From(Level::Trace),
            "debug" => Self::From(Level::Debug),
            "info" => Self::From(Level::Info),
            "off" => Self::Off,
            _ => return None,
        })
    }
}

/// A parsed `NVTX_FILTER`.
#[derive(Debug, Default)]
pub struct Filter {
    domains: Vec<(String, Threshold)>,
    others: Option<Threshold>,
    rejected: Vec<String>,
}

impl Filter {
    /// Keeps the directives that make sense, and notes the rest.
    pub fn parse(text: &str) -> Self {
        let mut filter = Self::default();
        for directive in text.split(',').map(str::trim).filter(|text| !text.is_empty()) {
            let (domain, level) = directive.rsplit_once('=').unzip();
            match (domain, Threshold::parse(level.unwrap_or(directive))) {
                (Some(domain), Some(level)) => filter.domains.push((key(domain.trim()), level)),
                (None, Some(level)) => filter.others = Some(level),
                (_, None) => filter.rejected.push(directive.to_owned()),
            }
        }
        filter
    }

    pub(crate) fn from_environment(_: &Exclusive) -> &'static Self {
        static FILTER: OnceBox<Filter> = OnceBox::new();
        FILTER.get_or_init(|| {
            let text = std::env::var_os("NVTX_FILTER").unwrap_or_default();
            let filter = Self::parse(&text.to_string_lossy());
            if !filter.rejected.is_empty() {
                // `eprintln!` would panic on a closed pipe.
                let _ = writeln!(
                    std::io::stderr(),
                    "nvtx-runtime: ignoring {:?} in NVTX_FILTER: expected LEVEL or DOMAIN=LEVEL, \
                     where LEVEL is trace, debug, info or off",
                    filter.rejected.join(","),
                );
            }
            Box::new(filter)
        })
    }

    /// The last directive for `domain`, or else for all; `None` if there is neither.
    pub(crate) fn threshold(&self, domain: &str) -> Option<Threshold> {
        let domain = key(domain);
        let own = self.domains.iter().rfind(|(name, _)| *name == domain);
        own.map(|&(_, threshold)| threshold).or(self.others)
    }
}

/// The package `my-crate` has the domain `my_crate`, and people type either.
fn key(domain: &str) -> String {
    domain.replace('-', "_")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_domains_last_directive_wins_over_the_general_one() {
        let filter = Filter::parse("io=trace, io = DEBUG,my-crate=off,,=trace,a=b=off,info");
        assert_eq!(filter.threshold("io"), Some(Threshold::From(Level::Debug)));
        assert_eq!(filter.threshold("my_crate"), Some(Threshold::Off));
        assert_eq!(filter.threshold(""), Some(Threshold::From(Level::Trace)));
        assert_eq!(filter.threshold("a=b"), Some(Threshold::Off));
        assert_eq!(filter.threshold("other"), Some(Threshold::DEFAULT));
        assert!(filter.rejected.is_empty());
    }

    #[test]
    fn a_bad_directive_leaves_the_others_in_force() {
        let filter = Filter::parse("io,net=loud,disk=off");
        assert_eq!(filter.rejected, ["io", "net=loud"]);
        assert_eq!(filter.threshold("disk"), Some(Threshold::Off));
        assert_eq!(filter.threshold("net"), None);
    }
}
