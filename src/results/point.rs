//! The stored hits and memory of replaying a log at one capacity.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// What LRU gets on a trace at one capacity, and what other caches get.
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
    /// Of the real cache, if the log tells them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recorded_hits: Option<u64>,
    /// The real cache was warm and this one never filled, so the hits are too few.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub too_short: bool,
    /// On a curve, of every other cache that was replayed, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub contender_hits: BTreeMap<String, u64>,
    /// In a race, by name. One that cannot be held to the capacity is missing.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub candidates: BTreeMap<String, Served>,
}

/// What one cache did on a whole log.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Served {
    /// What it was made with.
    pub capacity: u64,
    /// Of each play. They differ where the hasher's seed has a say in what is evicted.
    pub hits: Vec<u64>,
    /// The mean over the plays, if the log has sizes.
    pub hit_bytes: Option<u64>,
    /// The most that it held between two calls, in the unit of the capacity.
    pub most_held: u64,
    /// The most heap that it held between two calls, with its keys and values, in the median play.
    pub memory_bytes: Option<u64>,
    /// There is a target, and it does not reach it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub falls_short: bool,
    /// The text of its `cache.rs`, in the cell of the verdict.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub module: Option<String>,
}

impl Served {
    /// The hits are added first, so that equal hits give equal means to the last bit.
    pub fn mean_hits(&self) -> f64 {
        self.hits.iter().map(|&hits| hits as f64).sum::<f64>() / self.hits.len() as f64
    }

    pub fn fewest_hits(&self) -> u64 {
        self.hits.iter().copied().min().unwrap_or(0)
    }

    /// From the worst play to the best.
    pub fn spread(&self) -> u64 {
        self.hits.iter().copied().max().unwrap_or(0) - self.fewest_hits()
    }
}
