//! An adapter for `TtlCache` of the cached crate, version 2 and later. That cache has no capacity limit.

use cached::{Cached, CachedPeek, TtlCache};
use grimoire_check::{Expiry, NotOffered, PlainCache, Policy, Tracked};

use crate::setup::{EvictionLog, LIFETIME};

pub struct Ttl(TtlCache<Tracked, Tracked>, EvictionLog);

impl PlainCache for Ttl {
    const POLICY: Policy = Policy::AnyWhenFull;
    const EXPIRY: Expiry = Expiry::AfterWrite(LIFETIME);

    fn most_held(_: usize) -> usize {
        usize::MAX
    }

    fn new(_: usize) -> Self {
        let log = EvictionLog::default();
        let listener = log.clone();
        let builder = TtlCache::builder().ttl(LIFETIME);
        Self(builder.on_evict(move |key, value| listener.note(key, value)).build().unwrap(), log)
    }

    fn put(&mut self, key: u64, value: u64) {
        self.0.cache_set(Tracked::new(key), Tracked::new(value));
    }

    fn get(&mut self, key: u64) -> Option<u64> {
        self.0.cache_get(&key).map(Tracked::get)
    }

    fn remove(&mut self, key: u64) -> Option<u64> {
        self.0.cache_remove(&key).map(|value| value.get())
    }

    fn len(&self) -> usize {
        self.0.cache_size()
    }

    fn peek(&mut self, key: u64) -> Result<Option<u64>, NotOffered> {
        Ok(self.0.cache_peek(&key).map(Tracked::get))
    }

    fn clear(&mut self) -> Result<(), NotOffered> {
        self.0.cache_clear();
        Ok(())
    }

    fn get_or_load(
        &mut self,
        key: u64,
        load: &mut dyn FnMut() -> Option<u64>,
    ) -> Result<Option<u64>, NotOffered> {
        let load = || load().map(Tracked::new).ok_or(());
        Ok(self.0.cache_try_get_or_set_with(Tracked::new(key), load).ok().map(|it| it.get()))
    }

    fn departures(&mut self) -> Result<Vec<(u64, u64)>, NotOffered> {
        self.1.take()
    }
}
