//! An adapter for quick_cache's `sync::Cache`. It calls more methods than the lab's built-in adapter does.

use std::sync::Arc;

use grimoire_check::{NotOffered, PlainCache, Policy, SharedCache, Tracked};
use quick_cache::sync::Cache;

use crate::setup::*;

/// This `SETUP` flag skips capacity 1, at which versions before 0.6.19 store nothing.
pub const FROM_TWO: u8 = 1 << 7;

pub struct QuickCache<const SETUP: u8>(Arc<Cache<Tracked, Tracked>>);

impl<const SETUP: u8> PlainCache for QuickCache<SETUP> {
    const POLICY: Policy = Policy::Any;
    const LEAST_CAPACITY: usize = if SETUP & FROM_TWO != 0 { 2 } else { 1 };

    fn most_held(capacity: usize) -> usize {
        // Each shard rounds its capacity up, and there are up to four shards per core.
        capacity + 4 * std::thread::available_parallelism().unwrap().get().next_power_of_two()
    }

    fn new(capacity: usize) -> Self {
        Self(Arc::new(Cache::new(capacity)))
    }

    fn put(&mut self, key: u64, value: u64) {
        self.0.insert(Tracked::new(key), Tracked::new(value));
    }

    fn get(&mut self, key: u64) -> Option<u64> {
        self.0.get(&key).map(|value| value.get())
    }

    fn remove(&mut self, key: u64) -> Option<u64> {
        self.0.remove(&key).map(|(_, value)| value.get())
    }

    fn len(&self) -> usize {
        self.0.len()
    }

    fn peek(&mut self, key: u64) -> Result<Option<u64>, NotOffered> {
        Ok(self.0.peek(&key).map(|value| value.get()))
    }

    fn clear(&mut self) -> Result<(), NotOffered> {
        offered(SETUP).map(|()| self.0.clear())
    }

    #[cfg(feature = "newest")]
    fn keys_oldest_first(&mut self) -> Result<Vec<u64>, NotOffered> {
        Ok(self.0.iter().map(|(key, _)| key.get()).collect())
    }

    fn get_or_load(
        &mut self,
        key: u64,
        load: &mut dyn FnMut() -> Option<u64>,
    ) -> Result<Option<u64>, NotOffered> {
        offered(SETUP)?;
        let value =
            self.0.get_or_insert_with(&Tracked::new(key), || load().map(Tracked::new).ok_or(()));
        Ok(value.ok().map(|value| value.get()))
    }
}

impl<const SETUP: u8> SharedCache for QuickCache<SETUP> {
    const LOADS_ONCE: bool = true;

    fn handle(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}
