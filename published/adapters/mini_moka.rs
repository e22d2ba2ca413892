//! An adapter for mini-moka's `unsync::Cache`.

use grimoire_check::{Expiry, NotOffered, PlainCache, Policy, Tracked};
use mini_moka::unsync::Cache;

use crate::setup::*;

pub struct MiniMoka<const SETUP: u8>(Cache<u64, Tracked>);

impl<const SETUP: u8> PlainCache for MiniMoka<SETUP> {
    const POLICY: Policy = Policy::Any;
    const EXPIRY: Expiry = expiry(SETUP);

    fn new(capacity: usize) -> Self {
        let builder = Cache::builder().max_capacity(capacity as u64);
        Self(match Self::EXPIRY {
            Expiry::Never => builder.build(),
            Expiry::AfterWrite(lifetime) => builder.time_to_live(lifetime).build(),
            Expiry::AfterUse(lifetime) => builder.time_to_idle(lifetime).build(),
        })
    }

    fn put(&mut self, key: u64, value: u64) {
        self.0.insert(key, Tracked::new(value));
    }

    fn get(&mut self, key: u64) -> Option<u64> {
        self.0.get(&key).map(Tracked::get)
    }

    fn remove(&mut self, key: u64) -> Option<u64> {
        (self.get(key), self.0.invalidate(&key)).0
    }

    // `entry_count` has a separate bug, so with `FEWER_CALLS` the adapter counts the entries itself.
    fn len(&self) -> usize {
        offered(SETUP).map_or_else(|_| self.0.iter().count(), |()| self.0.entry_count() as usize)
    }

    fn contains(&mut self, key: u64) -> Result<bool, NotOffered> {
        Ok(self.0.contains_key(&key))
    }

    fn clear(&mut self) -> Result<(), NotOffered> {
        offered(SETUP).map(|()| self.0.invalidate_all())
    }
}
