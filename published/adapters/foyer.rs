//! An adapter for foyer's in-memory cache.

use foyer_memory::{Cache, CacheBuilder};
use grimoire_check::{NotOffered, PlainCache, Policy, SharedCache, Tracked};

use crate::setup::*;

/// Each shard keeps one entry, even if its share of the capacity is 0.
const SHARDS: usize = 8;

pub struct Foyer<const SETUP: u8>(Cache<Tracked, Tracked>);

impl<const SETUP: u8> PlainCache for Foyer<SETUP> {
    const POLICY: Policy = Policy::Any;

    fn most_held(capacity: usize) -> usize {
        capacity.max(SHARDS)
    }

    fn new(capacity: usize) -> Self {
        Self(CacheBuilder::new(capacity).build())
    }

    fn put(&mut self, key: u64, value: u64) {
        self.0.insert(Tracked::new(key), Tracked::new(value));
    }

    fn get(&mut self, key: u64) -> Option<u64> {
        self.0.get(&key).map(|entry| entry.value().get())
    }

    fn remove(&mut self, key: u64) -> Option<u64> {
        self.0.remove(&key).map(|entry| entry.value().get())
    }

    // Each entry weighs 1.
    fn len(&self) -> usize {
        self.0.usage()
    }

    fn contains(&mut self, key: u64) -> Result<bool, NotOffered> {
        Ok(self.0.contains(&key))
    }

    fn clear(&mut self) -> Result<(), NotOffered> {
        offered(SETUP).map(|()| self.0.clear())
    }
}

impl<const SETUP: u8> SharedCache for Foyer<SETUP> {
    fn handle(&self) -> Self {
        Self(self.0.clone())
    }
}
