//! The caches that a trace is replayed on. They hold only keys: `replay` keeps what goes with them.

use std::sync::atomic::{AtomicUsize, Ordering};

use grimoire_cache::cache::Inserted;
use grimoire_cache::{Cache, WeightedCache};
use grimoire_check::LabHasher;
use grimoire_check::player::{Access, AccessKind, Player};
use quick_cache::Weighter;
use quick_cache::unsync::DefaultLifecycle;

pub(super) trait Store {
    /// Whether the key is held. This is a use.
    fn find(&mut self, key: u32) -> bool;
    /// Whether it was stored. Only our own caches tell which keys they `evicted`.
    fn insert(&mut self, key: u32, weight: u64, power: u64, evicted: impl FnMut(u32)) -> bool;
    fn remove(&mut self, key: u32);
}

impl Store for Cache<u32, (), LabHasher> {
    fn find(&mut self, key: u32) -> bool {
        self.get(&key).is_some()
    }

    fn insert(&mut self, key: u32, _: u64, power: u64, mut evicted: impl FnMut(u32)) -> bool {
        let inserted = Cache::insert(self, key, (), power);
        if let Ok(Inserted::Evicted(old)) = &inserted {
            evicted(old.key);
        }
        inserted.is_ok()
    }

    fn remove(&mut self, key: u32) {
        Cache::remove(self, &key);
    }
}

impl Store for WeightedCache<u32, (), LabHasher> {
    fn find(&mut self, key: u32) -> bool {
        self.get(&key).is_some()
    }

    fn insert(&mut self, key: u32, weight: u64, power: u64, evicted: impl FnMut(u32)) -> bool {
        let displaced = WeightedCache::insert(self, key, (), weight, power);
        displaced
            .map(|displaced| displaced.evicted.iter().map(|old| old.key).for_each(evicted))
            .is_ok()
    }

    fn remove(&mut self, key: u32) {
        WeightedCache::remove(self, &key);
    }
}

/// A value is its weight.
pub(super) type Quick = quick_cache::unsync::Cache<u32, u64, ByValue, LabHasher>;

#[derive(Clone)]
pub(super) struct ByValue;

impl Weighter<u32, u64> for ByValue {
    fn weight(&self, _: &u32, weight: &u64) -> u64 {
        *weight
    }
}

pub(super) fn quick(capacity: u64) -> Quick {
    Quick::with(capacity.min(1 << 60), ByValue, LabHasher::default(), DefaultLifecycle::default())
}

impl Store for Quick {
    fn find(&mut self, key: u32) -> bool {
        self.get(&key).is_some()
    }

    fn insert(&mut self, key: u32, weight: u64, _: u64, _: impl FnMut(u32)) -> bool {
        // So that the sum of its weights cannot overflow.
        Quick::insert(self, key, weight.min(1 << 40));
        true
    }

    fn remove(&mut self, key: u32) {
        Quick::remove(self, &key);
    }
}

/// Any plain cache, whose value for a key is its weight.
pub(super) struct Guest<'a> {
    pub(super) player: Box<dyn Player>,
    /// Another seed gives it other keys, which is as good as another seed for its hasher.
    pub(super) seed: u64,
    /// Counts its calls, so that another thread can tell when one hangs.
    pub(super) calls: &'a AtomicUsize,
}

impl Guest<'_> {
    fn serve(&mut self, kind: AccessKind, key: u32, size: u64) -> u64 {
        self.calls.store(self.calls.load(Ordering::Relaxed) + 1, Ordering::Relaxed);
        let key = (self.seed << 32 | u64::from(key)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        self.player.serve(&[Access { kind, key, size }])
    }
}

impl Store for Guest<'_> {
    fn find(&mut self, key: u32) -> bool {
        self.serve(AccessKind::Look, key, 1) != 0
    }

    fn insert(&mut self, key: u32, weight: u64, _: u64, _: impl FnMut(u32)) -> bool {
        self.serve(AccessKind::Write, key, weight);
        true
    }

    fn remove(&mut self, key: u32) {
        self.serve(AccessKind::Delete, key, 1);
    }
}
