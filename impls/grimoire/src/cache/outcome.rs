//! What an insert hands back.

use alloc::vec::Vec;
use core::fmt;

/// What a successful [`offer`](super::Cache::offer) displaced.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Inserted<K, V> {
    /// Nothing: there was room.
    Stored,
    /// The key's old value.
    Replaced(V),
    /// Another entry.
    Evicted(Evicted<K, V>),
}

/// What a successful [`WeightedCache::offer`](super::WeightedCache::offer) displaced.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Displaced<K, V> {
    /// The key's old value.
    pub replaced: Option<V>,
    /// Other entries, in the order in which they went.
    pub evicted: Vec<Evicted<K, V>>,
}

/// An entry that left the cache to make room.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Evicted<K, V> {
    /// Its key.
    pub key: K,
    /// Its value.
    pub value: V,
    /// Its priority, or 0 in a cache that takes no priorities.
    pub priority: u64,
}

/// An entry that a full cache did not take.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Refused<K, V> {
    /// The key that was offered.
    pub key: K,
    /// The value that was offered.
    pub value: V,
    /// Why nothing could be evicted for it.
    pub reason: Reason,
}

/// Why a full cache refused an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// The pinned entries leave no room, as is always so at capacity 0.
    AllPinned,
    /// An entry of higher priority would have to go.
    PriorityTooLow,
    /// It weighs more than the whole budget.
    TooHeavy,
}

impl<K, V> fmt::Display for Refused<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.reason {
            Reason::AllPinned => "the cache is full, and what would have to go is pinned",
            Reason::PriorityTooLow => "the cache is full of entries of higher priority",
            Reason::TooHeavy => "the entry weighs more than the whole budget",
        })
    }
}

impl<K: fmt::Debug, V: fmt::Debug> core::error::Error for Refused<K, V> {}
