//! Adapters for the versions of moka that have known race conditions.
//!
//! The fixed versions still have another race, after which a removed entry is still counted and still
//! uses capacity. To avoid that race, both adapters count their keys by iterating, and use a capacity
//! that the check cannot fill.

use std::sync::{Arc, Mutex};

use grimoire_check::{NotOffered, PlainCache, Policy, SharedCache};

const ROOMY: usize = 512;

/// moka's `future::Cache`, which lost concurrent updates.
#[cfg(feature = "moka-future")]
#[derive(Clone)]
pub struct Future(moka::future::Cache<u64, u64>);

#[cfg(feature = "moka-future")]
impl PlainCache for Future {
    const POLICY: Policy = Policy::Any;
    const LEAST_CAPACITY: usize = ROOMY;

    fn new(capacity: usize) -> Self {
        Self(moka::future::Cache::new(capacity as u64))
    }

    fn put(&mut self, key: u64, value: u64) {
        pollster::block_on(self.0.insert(key, value));
    }

    fn get(&mut self, key: u64) -> Option<u64> {
        pollster::block_on(self.0.get(&key))
    }

    fn remove(&mut self, key: u64) -> Option<u64> {
        pollster::block_on(self.0.remove(&key))
    }

    fn len(&self) -> usize {
        self.0.iter().count()
    }

    fn settle(&mut self) {
        pollster::block_on(self.0.run_pending_tasks());
    }

    fn update(
        &mut self,
        key: u64,
        change: &mut dyn FnMut(Option<u64>) -> u64,
    ) -> Result<(), NotOffered> {
        pollster::block_on(self.0.entry(key).and_compute_with(|old| {
            let new = change(old.map(|entry| entry.into_value()));
            std::future::ready(moka::ops::compute::Op::Put(new))
        }));
        Ok(())
    }
}

#[cfg(feature = "moka-future")]
impl SharedCache for Future {
    fn handle(&self) -> Self {
        self.clone()
    }
}

/// moka 0.9's `sync::Cache`, which could load a key twice. It has no `remove` that returns the value,
/// so the adapter does a get and an invalidate under a lock.
#[cfg(feature = "moka9")]
#[derive(Clone)]
pub struct Loading(moka9::sync::Cache<u64, u64>, Arc<Mutex<()>>);

#[cfg(feature = "moka9")]
impl PlainCache for Loading {
    const POLICY: Policy = Policy::Any;
    const LEAST_CAPACITY: usize = ROOMY;

    fn new(capacity: usize) -> Self {
        let builder = moka9::sync::Cache::builder().max_capacity(capacity as u64);
        Self(builder.thread_pool_enabled(false).build(), Arc::default())
    }

    fn put(&mut self, key: u64, value: u64) {
        self.0.insert(key, value);
    }

    fn get(&mut self, key: u64) -> Option<u64> {
        self.0.get(&key)
    }

    fn remove(&mut self, key: u64) -> Option<u64> {
        let _turn = self.1.lock().unwrap();
        (self.0.get(&key), self.0.invalidate(&key)).0
    }

    fn len(&self) -> usize {
        self.0.iter().count()
    }

    fn settle(&mut self) {
        moka9::sync::ConcurrentCacheExt::sync(&self.0);
    }

    fn get_or_load(
        &mut self,
        key: u64,
        load: &mut dyn FnMut() -> Option<u64>,
    ) -> Result<Option<u64>, NotOffered> {
        Ok(self.0.try_get_with(key, || load().ok_or(())).ok())
    }
}

#[cfg(feature = "moka9")]
impl SharedCache for Loading {
    const LOADS_ONCE: bool = true;

    fn handle(&self) -> Self {
        self.clone()
    }
}
