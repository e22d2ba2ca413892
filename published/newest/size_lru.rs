//! An adapter for size_lru, which evicts by hit density (LHD).

use grimoire_check::{PlainCache, Policy, weight_of};

/// size_lru adds 96 to each entry's size, so the adapter scales one unit of weight to this many of its units.
const UNIT: u32 = 128;

pub struct SizeLru(size_lru::Lhd<u64, u64>, usize);

impl PlainCache for SizeLru {
    const POLICY: Policy = Policy::Any;
    const WEIGHTED: bool = true;

    fn new(budget: usize) -> Self {
        Self(size_lru::Lhd::new(budget * UNIT as usize), budget)
    }

    fn put(&mut self, key: u64, value: u64) {
        // size_lru would store an entry that exceeds the whole budget, so the adapter refuses such an
        // entry itself.
        match weight_of(value) {
            weight if weight as usize > self.1 => self.0.rm(&key),
            weight => self.0.set(key, value, weight * UNIT - 96),
        }
    }

    fn get(&mut self, key: u64) -> Option<u64> {
        self.0.get(&key).copied()
    }

    fn remove(&mut self, key: u64) -> Option<u64> {
        (self.0.peek(&key).copied(), self.0.rm(&key)).0
    }

    fn len(&self) -> usize {
        self.0.len()
    }
}
