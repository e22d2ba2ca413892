//! A replay of a trace.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// What a trace gets at one capacity, from an empty cache.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Point {
    pub capacity: u64,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub in_bytes: bool,
    pub requests: u64,
    pub hits: u64,
    /// These three kinds of miss are `None` in a run that was stored without them.
    pub first_read_misses: Option<u64>,
    pub expired_misses: Option<u64>,
    pub evicted_misses: Option<u64>,
    pub evictions: u64,
    pub refusals: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hit_bytes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub optimal_hits: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quick_cache_hits: Option<u64>,
    /// Of the real cache, if the log tells them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recorded_hits: Option<u64>,
    /// Of the plain caches that a user entered, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub contender_hits: BTreeMap<String, u64>,
    /// If `quick_cache_hits` is an estimate, it is from one key in this many.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quick_cache_sample: Option<u64>,
    /// Of each candidate in a race. The hits of an LRU cache do not depend on the seed, so it has one.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub hits_by_seed: BTreeMap<String, Vec<u64>>,
    /// The bytes of those hits, as a mean over the seeds.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub own_hit_bytes: BTreeMap<String, u64>,
    /// With a target, each candidate that reaches it has the least capacity at which it does.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub own_capacities: BTreeMap<String, u64>,
    /// On a curve, of the usual candidates that are no LRU caches, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub rival_hits: BTreeMap<String, u64>,
    /// If `rival_hits` or `hits_by_seed` are estimates, they are from one key in this many.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sample: Option<u64>,
    /// Whether `hits_by_seed` are what several threads got, which depends on how they interleave.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hits_are_from_threads: bool,
}

impl Point {
    /// On a curve: of the usual candidates that are no LRU caches, and of the user's own.
    pub fn hits_of_rivals(&self) -> impl Iterator<Item = (&str, u64)> {
        let named = self.rival_hits.iter().chain(&self.contender_hits);
        let named = named.map(|(name, &hits)| (&**name, hits));
        self.quick_cache_hits.map(|hits| ("quick_cache", hits)).into_iter().chain(named)
    }
}
