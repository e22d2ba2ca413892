//! The adapter through which the test, the fuzz target, the benchmark and the command all call the cache.

use grimoire_check::{LabHasher, Number, PlainCache, via};

/// Use `Tracked` for `N` to find leaks, and `u64` to time the cache.
pub struct Mine<N>(my_cache::Lru<N, N, LabHasher>);

impl<N: Number> PlainCache for Mine<N> {
    fn new(capacity: usize) -> Self {
        Self(my_cache::Lru::new(capacity))
    }

    fn put(&mut self, key: u64, value: u64) {
        self.0.put(N::new(key), N::new(value));
    }

    fn get(&mut self, key: u64) -> Option<u64> {
        // List all equivalent methods. The check chooses among them, and a benchmark times the first.
        match via(&["get", "get_mut"]) {
            "get" => self.0.get(&key).map(N::get),
            _ => self.0.get_mut(&key).map(|value| value.get()),
        }
    }

    fn remove(&mut self, key: u64) -> Option<u64> {
        self.0.remove(&key).map(|value| value.get())
    }

    fn len(&self) -> usize {
        self.0.len()
    }

    fn invariants(&self) -> Result<(), String> {
        assert_eq!(self.0.is_empty(), self.len() == 0);
        Ok(self.0.validate()?)
    }
}
