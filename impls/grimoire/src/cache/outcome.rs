//! The types that inserts return.

use alloc::vec::Vec;
use core::fmt;

/// What a successful [`offer`](super::Cache::offer) displaced.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Inserted<K, V> {
    /// The entry was inserted without an eviction.
    Stored,
    /// The key was already in the cache, and this is its old value.
    Replaced(V),
    /// The entry was inserted, and this entry was evicted for it.
    Evicted(Evicted<K, V>),
}

/// What a successful [`WeightedCache::offer`](super::WeightedCache::offer) displaced.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Displaced<K, V> {
    /// The key's old value, if the key was already in the cache.
    pub replaced: Option<V>,
    /// The entries that were evicted, in the order of their eviction.
    pub evicted: Vec<Evicted<K, V>>,
}

/// An entry that was evicted.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Evicted<K, V> {
    /// The entry's key.
    pub key: K,
    /// The entry's value.
    pub value: V,
    /// The entry's priority, or 0 if the cache does not take priorities from the caller.
    pub priority: u64,
}

/// An entry that the cache refused to insert.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Refused<K, V> {
    /// The key that was offered.
    pub key: K,
    /// The value that was offered.
    pub value: V,
    /// Why the cache refused the entry.
    pub reason: Reason,
}

/// Why a cache refused an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// The pinned entries leave too little space. A `Cache` of capacity 0 always gives this reason.
    AllPinned,
    /// An entry of higher priority would have to be evicted.
    PriorityTooLow,
    /// The entry weighs more than the cache's whole budget.
    TooHeavy,
}

impl<K, V> fmt::Display for Refused<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.reason {
            Reason::AllPinned => "the cache is full, and a pinned entry would have to be evicted",
            Reason::PriorityTooLow => "the cache is full of entries of higher priority",
            Reason::TooHeavy => "the entry weighs more than the cache's whole budget",
        })
    }
}

impl<K: fmt::Debug, V: fmt::Debug> core::error::Error for Refused<K, V> {}
