//! An adapter for moka's `sync::Cache`, version 0.12 and later.

use grimoire_check::{Expiry, NotOffered, PlainCache, Policy, SharedCache, Tracked, via};
use moka::sync::Cache;

use crate::setup::*;

/// This `SETUP` flag removes the capacity limit, which hides the first of the two bugs in version 0.12.1.
pub const UNBOUNDED: u8 = 1 << 7;

pub struct Moka<const SETUP: u8>(Cache<Tracked, Tracked>, EvictionLog);

impl<const SETUP: u8> PlainCache for Moka<SETUP> {
    const POLICY: Policy = Policy::AnyWhenFull;
    const WEIGHTED: bool = SETUP & WEIGHTED != 0;
    const EXPIRY: Expiry = expiry(SETUP);

    fn most_held(capacity: usize) -> usize {
        if SETUP & UNBOUNDED != 0 { usize::MAX } else { capacity }
    }

    fn new(capacity: usize) -> Self {
        let (mut builder, log) = (Cache::builder(), EvictionLog::default());
        if SETUP & UNBOUNDED == 0 {
            builder = builder.max_capacity(capacity as u64);
        }
        if Self::WEIGHTED {
            builder = builder.weigher(|_, value| weight(SETUP, value));
        }
        builder = match Self::EXPIRY {
            Expiry::Never => builder,
            Expiry::AfterWrite(lifetime) => builder.time_to_live(lifetime),
            Expiry::AfterUse(lifetime) => builder.time_to_idle(lifetime),
        };
        if SETUP & FEWER_CALLS == 0 {
            let log = log.clone();
            builder = builder.eviction_listener(move |key, value, _| log.note(&key, &value));
        }
        Self(builder.build(), log)
    }

    fn put(&mut self, key: u64, value: u64) {
        self.0.insert(Tracked::new(key), Tracked::new(value));
    }

    fn get(&mut self, key: u64) -> Option<u64> {
        self.0.get(&key).map(|value| value.get())
    }

    fn remove(&mut self, key: u64) -> Option<u64> {
        self.0.remove(&key).map(|value| value.get())
    }

    fn len(&self) -> usize {
        self.0.entry_count() as usize
    }

    fn settle(&mut self) {
        self.0.run_pending_tasks();
    }

    fn contains(&mut self, key: u64) -> Result<bool, NotOffered> {
        Ok(self.0.contains_key(&key))
    }

    fn clear(&mut self) -> Result<(), NotOffered> {
        offered(SETUP).map(|()| self.0.invalidate_all())
    }

    fn keys_oldest_first(&mut self) -> Result<Vec<u64>, NotOffered> {
        Ok(self.0.iter().map(|(key, _)| key.get()).collect())
    }

    fn get_or_load(
        &mut self,
        key: u64,
        load: &mut dyn FnMut() -> Option<u64>,
    ) -> Result<Option<u64>, NotOffered> {
        let (key, mut load) = (Tracked::new(key), || load().map(Tracked::new));
        let value = match via(&["optionally_get_with", "by_ref", "try_get_with", "entry"]) {
            "optionally_get_with" => self.0.optionally_get_with(key, load),
            "by_ref" => self.0.optionally_get_with_by_ref(&key, load),
            "try_get_with" => self.0.try_get_with(key, || load().ok_or(())).ok(),
            _ => self.0.entry(key).or_optionally_insert_with(load).map(|it| it.into_value()),
        };
        Ok(value.map(|value| value.get()))
    }

    #[cfg(feature = "newest")]
    fn update(
        &mut self,
        key: u64,
        change: &mut dyn FnMut(Option<u64>) -> u64,
    ) -> Result<(), NotOffered> {
        use moka::{Entry, ops::compute::Op};

        let entry = self.0.entry(Tracked::new(key));
        let mut change =
            |old: Option<Entry<_, Tracked>>| Tracked::new(change(old.map(|it| it.value().get())));
        match via(&["and_upsert_with", "and_compute_with"]) {
            "and_upsert_with" => drop(entry.and_upsert_with(change)),
            _ => drop(entry.and_compute_with(|old| Op::Put(change(old)))),
        }
        Ok(())
    }

    fn departures(&mut self) -> Result<Vec<(u64, u64)>, NotOffered> {
        offered(SETUP).and_then(|()| self.1.take())
    }
}

impl<const SETUP: u8> SharedCache for Moka<SETUP> {
    const LOADS_ONCE: bool = true;

    fn handle(&self) -> Self {
        Self(self.0.clone(), self.1.clone())
    }
}
