//! Caches for one thread, shared behind a `Mutex`. Each call takes the lock once.

use std::sync::{Arc, Mutex};

use super::adapter::*;
use super::{grimoire_cache, lru};

pub const CACHE: Listing = Listing {
    name: "Cache-mutex",
    about: "our cache, behind a Mutex",
    adoption: |capacity, _| locking(&(grimoire_cache::CACHE.adoption)(capacity, false)),
    ..grimoire_cache::CACHE
};

pub const WEIGHTED_CACHE: Listing = Listing {
    name: "WeightedCache-mutex",
    about: "our cache with weights, behind a Mutex",
    adoption: |budget, _| locking(&(grimoire_cache::WEIGHTED_CACHE.adoption)(budget, true)),
    ..grimoire_cache::WEIGHTED_CACHE
};

pub const GDSF_CACHE: Listing = Listing {
    name: "GdsfCache-mutex",
    about: "our cache that prefers small entries, behind a Mutex",
    adoption: |budget, _| locking(&(grimoire_cache::GDSF_CACHE.adoption)(budget, true)),
    ..grimoire_cache::GDSF_CACHE
};

pub const LRU: Listing = Listing {
    name: "lru-mutex",
    about: "a published LRU crate, behind a Mutex",
    adoption: |capacity, _| locking(&(lru::LISTING.adoption)(capacity, false)),
    ..lru::LISTING
};

fn locking(lines: &str) -> String {
    let lines = lines.replace("let mut cache", "let cache");
    format!("{lines}\nlet cache = std::sync::Arc::new(std::sync::Mutex::new(cache));")
}

/// `C` is any form of the cache within.
pub struct Locked<C>(Arc<Mutex<C>>);

impl<C> Locked<C> {
    #[inline(always)]
    fn with<T>(&self, call: impl FnOnce(&mut C) -> T) -> T {
        call(&mut self.0.lock().expect("no call has panicked"))
    }
}

impl<C> Clone for Locked<C> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<K, C: Keyed<K>> Keyed<K> for Locked<C> {
    fn with_capacity(capacity: usize) -> Self {
        Self(Arc::new(Mutex::new(C::with_capacity(capacity))))
    }

    #[inline(always)]
    fn store(&mut self, key: K, value: u64) {
        self.with(|cache| cache.store(key, value));
    }

    #[inline(always)]
    fn fetch(&mut self, key: &K) -> Option<u64> {
        self.with(|cache| cache.fetch(key))
    }

    fn take(&mut self, key: &K) -> Option<u64> {
        self.with(|cache| cache.take(key))
    }
}

/// With the calls that a race makes. The others are checked without the lock.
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
        self.clone()
    }
}

impl<A: Adapter> Adapter for Locked<A> {
    type On<K: Key, W: Scale> = Locked<A::On<K, W>>;
    type Checked<W: Scale> = Locked<A::Checked<W>>;
}

impl<A: Adapter + 'static> SharedAdapter for Locked<A> {
    fn handle<K: Key, W: Scale>(cache: &Self::On<K, W>) -> Self::On<K, W> {
        cache.clone()
    }

    fn contender<W: Scale>(name: &str, about: &str) -> grimoire_check::Contender {
        grimoire_check::Contender::shared::<Self::Checked<W>>(name, about)
    }
}
