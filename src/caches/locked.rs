//! Makes a single-threaded cache shareable by putting it behind a `Mutex`. Each call takes the lock once.

use std::sync::{Arc, Mutex};

use super::adapter::*;
use super::{grimoire_cache, lru};

pub const CACHE: Listing = Listing {
    name: "Cache-mutex",
    about: "our LRU cache, behind a Mutex",
    ..grimoire_cache::CACHE
};

pub const WEIGHTED_CACHE: Listing = Listing {
    name: "WeightedCache-mutex",
    about: "our LRU cache with weighted entries, behind a Mutex",
    ..grimoire_cache::WEIGHTED_CACHE
};

pub const GDSF_CACHE: Listing = Listing {
    name: "GdsfCache-mutex",
    about: "our cache that prefers small entries, behind a Mutex",
    ..grimoire_cache::GDSF_CACHE
};

pub const LEARNING_CACHE: Listing = Listing {
    name: "LearningCache-mutex",
    about: "our cache that learns what to keep, behind a Mutex",
    ..grimoire_cache::LEARNING_CACHE
};

pub const LRU: Listing =
    Listing { name: "lru-mutex", about: "a published LRU crate, behind a Mutex", ..lru::LISTING };

pub struct Locked<C>(Arc<Mutex<C>>);

impl<C> Locked<C> {
    #[inline(always)]
    fn with<T>(&self, call: impl FnOnce(&mut C) -> T) -> T {
        call(&mut self.0.lock().expect("no call has panicked"))
    }
}

/// Only the calls that a benchmark makes are offered. The other calls are checked on the cache without its
/// lock.
impl<C: grimoire_check::PlainCache> grimoire_check::PlainCache for Locked<C> {
    const POLICY: grimoire_check::Policy = C::POLICY;
    const LEAST_CAPACITY: usize = C::LEAST_CAPACITY;
    const WEIGHTED: bool = C::WEIGHTED;

    fn new(capacity: usize) -> Self {
        Self(Arc::new(Mutex::new(C::new(capacity))))
    }

    fn put(&mut self, key: u64, value: u64) {
        self.with(|cache| cache.put(key, value));
    }

    fn get(&mut self, key: u64) -> Option<u64> {
        self.with(|cache| cache.get(key))
    }

    fn remove(&mut self, key: u64) -> Option<u64> {
        self.with(|cache| cache.remove(key))
    }

    fn len(&self) -> usize {
        self.with(|cache| cache.len())
    }
}

impl<C: grimoire_check::PlainCache + Send> grimoire_check::SharedCache for Locked<C> {
    fn handle(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}
