//! Any cache, checked by one call and entered by another. This one is quick_cache.
//!
//! ```text
//! cargo test --example my_cache
//! cargo run --release --example my_cache -- pick --quick --trace FILE
//! ```

use std::process::ExitCode;

use grimoire_lab::{Contender, CountingAllocator, PlainCache, Policy};

struct Mine(quick_cache::unsync::Cache<u64, u64>);

impl PlainCache for Mine {
    const POLICY: Policy = Policy::Any;

    fn new(capacity: usize) -> Self {
        Self(quick_cache::unsync::Cache::new(capacity))
    }

    fn put(&mut self, key: u64, value: u64) {
        self.0.insert(key, value);
    }

    fn get(&mut self, key: u64) -> Option<u64> {
        self.0.get(&key).copied()
    }

    fn remove(&mut self, key: u64) -> Option<u64> {
        self.0.remove(&key).map(|(_, value)| value)
    }

    fn len(&self) -> usize {
        self.0.len()
    }
}

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

fn main() -> ExitCode {
    grimoire_lab::run_with([Contender::plain::<Mine>("mine", "quick_cache, on one thread")])
}

#[test]
fn it_does_what_every_cache_owes() {
    // `grimoire_check::check_plain::<Mine>()` goes much further, and wants `--release`.
    grimoire_check::Plan::new().calls(200_000).check_plain::<Mine>().unwrap();
}
