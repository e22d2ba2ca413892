//! A user's own cache in the place of a module. It holds only numbers, so the lab keeps each value's
//! size and expiry beside it.

use std::collections::HashMap;
use std::hash::BuildHasher;

use grimoire_check::LabHasher;
use grimoire_check::internals::{Access, AccessKind, Play};

use super::traffic::Traffic;
use crate::caches::Entry;
use crate::caches::module::Running;
use crate::caches::stand_ins::{Alive, Stored, is_past};
use crate::heap::Heap;

pub(super) struct Guest {
    play: Play<Access<u64>>,
    /// It makes a number of each key. Another seed here is as good as another for the cache's hasher.
    numbering: LabHasher,
    /// It has room for every key, so it never allocates while the heap is counted.
    last_stored: HashMap<u64, Stored, LabHasher>,
    max_size: u64,
}

impl Guest {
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

    fn find(&mut self, key: &str) -> Option<Stored> {
        let is_held = self.call(AccessKind::Look, key) != 0;
        is_held.then(|| self.last_stored.get(&self.numbering.hash_one(key)).copied())?
    }

    /// It does not tell what it evicts, so each key is looked up at the end. Beside the values, this
    /// counts what their keys and handles would take beyond two numbers each.
    pub fn held(&mut self, traffic: &Traffic) -> Alive {
        let handles = size_of::<(String, Box<[u8]>)>() - size_of::<(u64, u64)>();
        let found = traffic.keys.iter().filter_map(|key| Some((self.find(key)?.len, key.len())));
        found.fold(Alive::default(), |held, (value, key)| {
            Alive { heap: held.heap + (key + handles) as i128, ..held }.with(1, value)
        })
    }
}

impl Running for Guest {
    fn get(&mut self, key: &str) -> Option<Stored> {
        self.find(key).filter(|held| !is_past(held.expiry))
    }

    fn insert(&mut self, key: &str, value: Stored) {
        if value.len as u64 > self.max_size {
            return self.remove(key);
        }
        self.last_stored.insert(self.numbering.hash_one(key), value);
        self.call(AccessKind::Write, key);
        // An empty batch settles it. One that evicts in the background would else get the hits of a larger one.
        (self.play)(&[]);
    }

    fn remove(&mut self, key: &str) {
        self.call(AccessKind::Delete, key);
    }
}
