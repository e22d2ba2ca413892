//! A log prepared for replay, with its keys as text, and the choice of the module and constants that suit
//! it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use compact_str::{CompactString, ToCompactString};
use grimoire_trace::{Op, Trace};

use crate::caches::Entry;
use crate::caches::module::ConfiguredModule;
use crate::caches::stand_ins::Constants;

/// The size of a value in a log with no sizes.
pub const VALUE_BYTES: u64 = 1024;
/// No machine holds more, and the caches' sums of weights stay far from overflowing.
const MAX_CAPACITY: u64 = 1 << 60;
/// A module's time to live for what does not expire: a hundred years.
const LONGEST_TTL: Duration = Duration::from_secs(3_155_760_000);
/// This is quick_cache's default, if there is a core for each thread.
const SHARDS_PER_THREAD: usize = 4;
const LEAST_ENTRIES_PER_SHARD: u64 = 32;

pub struct Traffic {
    pub trace: Arc<Trace>,
    /// The text of each key, indexed by the key's number.
    pub keys: Vec<CompactString>,
    pub max_size: Option<u64>,
    /// How many threads share the cache.
    pub threads: Option<usize>,
    /// Whether, under a budget in bytes, a read that is larger than the held copy replaces it.
    pub needs_every_byte: bool,
    /// The TTLs that entries are stored with, the most common first.
    pub ttls: Vec<Duration>,
    /// The mean size of the values, taking each key at its first appearance.
    pub mean_size: u64,
}

impl Traffic {
    /// The trace must have the names of all its keys.
    pub fn new(trace: &Arc<Trace>, max_size: Option<u64>) -> Self {
        let (mut ttls, mut sizes, mut seen) = (BTreeMap::<_, u64>::new(), 0, 0);
        for event in trace.events().take_while(|_| trace.has_expiry() || trace.has_sizes()) {
            if trace.has_expiry() && event.fills && event.op != Op::Delete {
                *ttls.entry(event.ttl()).or_default() += 1;
            }
            // Keys are numbered in order of first appearance.
            if event.key == seen {
                (sizes, seen) = (sizes + u128::from(event.size.unwrap_or(0)), seen + 1);
            }
        }
        let mut ttls = Vec::from_iter(ttls);
        ttls.sort_by_key(|&(_, events)| std::cmp::Reverse(events));
        let ttls = ttls.iter().map(|it| Duration::from_micros(it.0).min(LONGEST_TTL)).collect();
        let (keys, mean_size) = (keys(trace), (sizes / u128::from(seen.max(1))) as u64);
        let (trace, threads) = (Arc::clone(trace), None);
        Self { trace, keys, max_size, threads, needs_every_byte: false, ttls, mean_size }
    }

    pub fn events(&self) -> usize {
        self.trace.events().len()
    }

    /// The module that is replayed, timed and pasted. A user's own cache has none.
    pub fn module(&self, entry: &Entry, capacity: u64, in_bytes: bool) -> Option<ConfiguredModule> {
        let module = entry.module(in_bytes, self.trace.has_expiry(), self.threads.is_some())?;
        let narrow = |number: u64| number.min(MAX_CAPACITY).try_into().unwrap_or(usize::MAX);
        let entries = capacity / if in_bytes { self.mean_size.max(1) } else { 1 };
        let most_shards = 1 << (entries / LEAST_ENTRIES_PER_SHARD).max(1).ilog2();
        let shards = (SHARDS_PER_THREAD * self.threads.unwrap_or(1)).next_power_of_two();
        let constants = Constants {
            capacity: narrow(capacity),
            max_size: self.max_size.map(narrow),
            ttl: self.ttls.first().copied().unwrap_or(LONGEST_TTL),
            shards: shards.min(narrow(most_shards)),
        };
        Some(ConfiguredModule { module, constants })
    }

    /// The capacity to create a user's cache with. It is capped at what the log could fill, because the
    /// cache may allocate its whole capacity in advance.
    pub fn guests_capacity(&self, entry: &Entry, capacity: u64) -> usize {
        let ample = capacity.min(self.trace.ample_capacity() as u64) as usize;
        ample.max(entry.least_capacity())
    }
}

/// If any key is not UTF-8, all are escaped, so that no two become one.
fn keys(trace: &Trace) -> Vec<CompactString> {
    let names = (0..trace.distinct() as u32).map(|key| trace.name(key));
    let as_given: Result<_, _> = names.clone().map(CompactString::from_utf8).collect();
    as_given.unwrap_or_else(|_| names.map(|name| name.escape_ascii().to_compact_string()).collect())
}
