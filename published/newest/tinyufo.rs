//! An adapter for TinyUFO, the cache of the Pingora proxy.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use grimoire_check::{PlainCache, Policy, SharedCache};

/// TinyUFO has no `len`, so the adapter remembers the inserted keys and counts those that are still cached.
#[derive(Clone)]
pub struct TinyUfo(Arc<tinyufo::TinyUfo<u64, u64>>, Arc<Mutex<BTreeSet<u64>>>);

impl PlainCache for TinyUfo {
    const POLICY: Policy = Policy::Any;

    fn new(capacity: usize) -> Self {
        Self(Arc::new(tinyufo::TinyUfo::new(capacity, capacity)), Arc::default())
    }

    fn put(&mut self, key: u64, value: u64) {
        self.1.lock().unwrap().insert(key);
        self.0.put(key, value, 1);
    }

    fn get(&mut self, key: u64) -> Option<u64> {
        self.0.get(&key)
    }

    fn remove(&mut self, key: u64) -> Option<u64> {
        self.0.remove(&key)
    }

    fn len(&self) -> usize {
        let mut keys = self.1.lock().unwrap();
        keys.retain(|key| self.0.get(key).is_some());
        keys.len()
    }
}

impl SharedCache for TinyUfo {
    fn handle(&self) -> Self {
        self.clone()
    }
}
