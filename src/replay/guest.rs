//! Lets a user's own cache be replayed like a built-in module. The user's cache holds only numbers, so the
//! size and expiry of each value are kept in a table beside it.

use std::collections::HashMap;
use std::hash::BuildHasher;

use grimoire_check::LabHasher;
use grimoire_check::internals::{Access, AccessKind, Play};

use super::traffic::Traffic;
use crate::caches::Entry;
use crate::caches::module::ModuleCache;
use crate::caches::stand_ins::{LiveValues, ValueInfo, is_past};
use crate::heap::Heap;

pub(super) struct UserCache {
    play: Play<Access<u64>>,
    /// Hashes each key to a number. Changing this seed has the same effect as reseeding the cache's hasher.
    numbering: LabHasher,
    /// This table is allocated for every key in advance, so it never allocates while the heap is counted.
    last_stored: HashMap<u64, ValueInfo, LabHasher>,
    max_size: u64,
}

impl UserCache {
    /// Only the cache itself is counted in `heap`.
    pub fn new(entry: &Entry, capacity: u64, log: &Traffic, seed: u64, heap: &mut Heap) -> Self {
        let start = entry.contender.on_numbers.as_ref().expect("it is a plain cache");
        Self {
            play: heap.count(|| start(log.guests_capacity(entry, capacity))),
            numbering: LabHasher::with_seed(seed),
            last_stored: HashMap::with_capacity_and_hasher(log.keys.len(), LabHasher::default()),
            max_size: log.max_size.unwrap_or(u64::MAX),
        }
    }

    fn call(&mut self, kind: AccessKind, key: &str) -> u64 {
        (self.play)(&[Access { kind, key: self.numbering.hash_one(key), size: 1 }])
    }

    fn find(&mut self, key: &str) -> Option<ValueInfo> {
        let is_held = self.call(AccessKind::Look, key) != 0;
        is_held.then(|| self.last_stored.get(&self.numbering.hash_one(key)).copied())?
    }

    /// What the cache holds at the end. The cache does not report evictions, so every key is looked up. The
    /// result includes the extra memory that real keys and value pointers would take over two numbers.
    pub fn held(&mut self, traffic: &Traffic) -> LiveValues {
        let handles = size_of::<(String, Box<[u8]>)>() - size_of::<(u64, u64)>();
        let found = traffic.keys.iter().filter_map(|key| Some((self.find(key)?.len, key.len())));
        found.fold(LiveValues::default(), |held, (value, key)| {
            LiveValues { heap: held.heap + (key + handles) as i128, ..held }.with(1, value)
        })
    }
}

impl ModuleCache for UserCache {
    fn get(&mut self, key: &str) -> Option<ValueInfo> {
        self.find(key).filter(|held| !is_past(held.expiry))
    }

    fn insert(&mut self, key: &str, value: ValueInfo) {
        if value.len as u64 > self.max_size {
            return self.remove(key);
        }
        self.last_stored.insert(self.numbering.hash_one(key), value);
        self.call(AccessKind::Write, key);
        // An empty batch calls `settle`. Without that, a cache that evicts in the background would get the
        // hits of a larger cache.
        (self.play)(&[]);
    }

    fn remove(&mut self, key: &str) {
        self.call(AccessKind::Delete, key);
    }
}
