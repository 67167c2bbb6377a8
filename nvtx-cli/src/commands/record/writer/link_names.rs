//! Tells link marks from others, by the ids that their domain and names were given.

use foldhash::{HashMap, HashSet};
use nvtx_protocol::link::{self, Link};
use nvtx_protocol::record::Kind;

use super::items::{Item, Walk};

#[derive(Default)]
pub struct LinkNames {
    domains: HashSet<u32>,
    strings: HashMap<u32, Link>,
}

impl LinkNames {
    pub fn learn(&mut self, definitions: &[u8]) {
        let mut walk = Walk::default();
        while let Some(record) = walk.step(definitions) {
            match record.head().kind() {
                Some(Kind::DefineDomain) if record.tail() == link::DOMAIN.as_bytes() => {
                    self.domains.insert(record.head().domain());
                }
                Some(Kind::DefineString) => {
                    self.strings.extend(parse(record.tail()).map(|link| (record.field(0), link)))
                }
                _ => {}
            }
        }
    }

    #[inline]
    pub fn of(&self, mark: &Item<'_>) -> Option<Link> {
        self.domains.contains(&mark.record.head().domain()).then_some(())?;
        self.strings.get(&mark.record.field(0)).copied().or_else(|| parse(mark.text))
    }
}

fn parse(name: &[u8]) -> Option<Link> {
    Link::parse(str::from_utf8(name).ok()?).map(|(link, _)| link)
}
