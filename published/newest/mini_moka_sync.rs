//! mini-moka's `sync::Cache`.

use grimoire_check::{NotOffered, PlainCache, Policy, Tracked};
use mini_moka::sync::{Cache, ConcurrentCacheExt};

pub struct MiniMoka(Cache<u64, Tracked>);

impl PlainCache for MiniMoka {
    const POLICY: Policy = Policy::Any;

    fn new(capacity: usize) -> Self {
        Self(Cache::new(capacity as u64))
    }

    fn put(&mut self, key: u64, value: u64) {
        self.0.insert(key, Tracked::new(value));
    }

    fn get(&mut self, key: u64) -> Option<u64> {
        self.0.get(&key).map(|value| value.get())
    }

    fn remove(&mut self, key: u64) -> Option<u64> {
        (self.get(key), self.0.invalidate(&key)).0
    }

    fn len(&self) -> usize {
        self.0.entry_count() as usize
    }

    fn settle(&mut self) {
        self.0.sync();
    }

    fn contains(&mut self, key: u64) -> Result<bool, NotOffered> {
        Ok(self.0.contains_key(&key))
    }
}
