//! A small LRU cache, as an example of a cache to test. It does not depend on the lab.

use std::borrow::Borrow;
use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, Hash, RandomState};

pub struct Lru<K, V, S = RandomState> {
    capacity: usize,
    /// A counter that goes up with each access.
    clock: u64,
    /// Each value, with the time of its last use.
    entries: HashMap<K, (V, u64), S>,
    by_last_use: BTreeMap<u64, K>,
}

impl<K: Clone + Eq + Hash, V, S: BuildHasher + Default> Lru<K, V, S> {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, clock: 0, entries: HashMap::default(), by_last_use: BTreeMap::new() }
    }

    pub fn put(&mut self, key: K, value: V) {
        self.clock += 1;
        self.by_last_use.insert(self.clock, key.clone());
        if let Some((_, last_use)) = self.entries.insert(key, (value, self.clock)) {
            self.by_last_use.remove(&last_use);
        }
        if self.entries.len() > self.capacity
            && let Some((_, oldest)) = self.by_last_use.pop_first()
        {
            self.entries.remove(&oldest);
        }
    }

    pub fn get<Q: Eq + Hash + ?Sized>(&mut self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.get_mut(key).map(|value| &*value)
    }

    pub fn get_mut<Q: Eq + Hash + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        let (value, last_use) = self.entries.get_mut(key)?;
        let key = self.by_last_use.remove(last_use)?;
        self.clock += 1;
        *last_use = self.clock;
        self.by_last_use.insert(self.clock, key);
        Some(value)
    }

    pub fn remove<Q: Eq + Hash + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        let (value, last_use) = self.entries.remove(key)?;
        self.by_last_use.remove(&last_use);
        Some(value)
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Checks that the two maps agree. It is for tests, and looks at every entry.
    pub fn validate(&self) -> Result<(), &'static str> {
        if self.entries.len() != self.by_last_use.len() {
            Err("the maps differ in length")
        } else if self.entries.iter().any(|(key, (_, at))| self.by_last_use.get(at) != Some(key)) {
            Err("an entry is not listed at its last use")
        } else {
            Ok(())
        }
    }
}
