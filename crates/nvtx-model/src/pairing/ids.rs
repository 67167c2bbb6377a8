//! Finds the rows of calls and jobs by the runtime's numbers.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::fast::RandomState;
use nvtx_protocol::link;

/// A process and a copy of the runtime in it. Indices and ids are unique within one.
pub(super) type Origin = (u32, u32);

/// A job, or a call by its index as the id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Key(pub Origin, pub link::Id);

/// The runtime counts, so keys that come soon after each other are kept near each other. With millions
/// of them, each would otherwise miss the cache.
pub(super) type ByKey<T> = HashMap<Key, T, Near>;

/// The low bits of an id's index and of its serial number.
const LOW: u64 = 15 << 32 | 15;

impl Hash for Key {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self((pid, copy), link::Id(id)) = *self;
        state.write_u128(u128::from(pid) << 96 | u128::from(copy) << 64 | u128::from(id));
    }
}

/// Hashes a [`Key`].
#[derive(Clone, Debug, Default)]
pub(super) struct Near {
    state: RandomState,
    key: u128,
}

impl BuildHasher for Near {
    type Hasher = Self;

    #[inline]
    fn build_hasher(&self) -> Self {
        self.clone()
    }
}

impl Hasher for Near {
    #[inline]
    fn write_u128(&mut self, key: u128) {
        self.key = key;
    }

    fn write(&mut self, _: &[u8]) {
        unreachable!("a key is one number");
    }

    /// The table takes a place from the low bits, and a tag from the high ones.
    #[inline]
    fn finish(&self) -> u64 {
        let (block, low) =
            (self.state.hash_one(self.key & !u128::from(LOW)), self.key as u64 & LOW);
        block.wrapping_add((low >> 32) + (low & 15)) ^ low << 57 ^ low >> 32 << 60
    }
}
