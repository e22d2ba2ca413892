//! An adapter for mini-moka's `sync::Cache`.

use std::sync::{Arc, Mutex};

use grimoire_check::{NotOffered, PlainCache, Policy, SharedCache, Tracked};
use mini_moka::sync::{Cache, ConcurrentCacheExt};

/// The cache has no `remove` that returns the value, so the adapter does a get and an invalidate under a lock.
pub struct MiniMoka(Cache<u64, Tracked>, Arc<Mutex<()>>);

impl PlainCache for MiniMoka {
    const POLICY: Policy = Policy::Any;

    fn new(capacity: usize) -> Self {
        Self(Cache::new(capacity as u64), Arc::default())
    }

    fn put(&mut self, key: u64, value: u64) {
        self.0.insert(key, Tracked::new(value));
    }

    fn get(&mut self, key: u64) -> Option<u64> {
        self.0.get(&key).map(|value| value.get())
    }

    fn remove(&mut self, key: u64) -> Option<u64> {
        let _turn = self.1.lock().unwrap();
        (self.0.get(&key).map(|value| value.get()), self.0.invalidate(&key)).0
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

impl SharedCache for MiniMoka {
    fn handle(&self) -> Self {
        Self(self.0.clone(), Arc::clone(&self.1))
    }
}
