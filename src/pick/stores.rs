//! The caches of other policies that a trace is replayed on.

use grimoire_check::internals::{Access, AccessKind, Play, Pulse};
use grimoire_trace::Store;

use crate::caches::QuickCache;
use crate::caches::adapter::{BySize, Keyed};

/// The rival of the headroom. A value is its weight.
pub(super) fn rival(capacity: u64) -> impl Store {
    QuickCache::<u32, BySize>::with_capacity(capacity.try_into().unwrap_or(usize::MAX))
}

impl Store for QuickCache<u32, BySize> {
    fn find(&mut self, key: u32) -> bool {
        self.fetch(&key).is_some()
    }

    fn insert(&mut self, key: u32, weight: u64, _: u64, _: impl FnMut(u32)) -> bool {
        self.store(key, weight);
        true
    }

    fn remove(&mut self, key: u32) {
        self.take(&key);
    }
}

/// Any plain cache, whose value for a key is its weight.
pub(super) struct Guest<'a> {
    pub(super) play: Play<Access<u64>>,
    /// Another seed gives it other keys, which is as good as another seed for its hasher.
    pub(super) seed: u64,
    /// Beats at each call, so that another thread can tell when one hangs.
    pub(super) pulse: &'a Pulse,
}

impl Guest<'_> {
    fn serve(&mut self, kind: AccessKind, key: u32, size: u64) -> u64 {
        self.pulse.beat();
        let key = (self.seed << 32 | u64::from(key)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (self.play)(&[Access { kind, key, size }])
    }
}

impl Store for Guest<'_> {
    fn find(&mut self, key: u32) -> bool {
        self.serve(AccessKind::Look, key, 1) != 0
    }

    fn insert(&mut self, key: u32, weight: u64, _: u64, _: impl FnMut(u32)) -> bool {
        self.serve(AccessKind::Write, key, weight);
        // A cache that evicts in the background would else get the hits of a larger one.
        (self.play)(&[]);
        true
    }

    fn remove(&mut self, key: u32) {
        self.serve(AccessKind::Delete, key, 1);
    }
}
