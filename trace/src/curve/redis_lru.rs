//! Simulates Redis's `allkeys-lru` eviction, which only approximates LRU.
//!
//! For each eviction, Redis samples a few keys into a pool of candidates, and evicts the one idle
//! longest. Idle time is in whole seconds, so a cache that turns over within a second evicts at
//! random.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::stores::Store;
use crate::event::{Micros, SECOND};

/// Redis's defaults.
const SAMPLES: usize = 5;
const POOL: usize = 16;
const NOT_HELD: u32 = u32::MAX;

pub(super) struct RedisLru {
    held: Vec<Entry>,
    /// Each key's index in `held`.
    places: Vec<u32>,
    /// The candidate keys, each with its idle seconds when it was sampled. The longest idle is last.
    pool: Vec<(u32, u32)>,
    /// What is left of the capacity.
    room: u64,
    second: u32,
    random: Pcg64Mcg,
}

#[derive(Clone, Copy)]
struct Entry {
    key: u32,
    used_at: u32,
    weight: u64,
}

impl RedisLru {
    pub(super) fn new(room: u64, distinct: usize) -> Self {
        let (places, random) = (vec![NOT_HELD; distinct], Pcg64Mcg::seed_from_u64(1));
        Self { held: Vec::new(), places, pool: Vec::new(), room, second: 0, random }
    }

    /// The next key to evict. It may have been removed since it was sampled.
    fn candidate(&mut self) -> u32 {
        for _ in 0..SAMPLES {
            let entry = self.held[self.random.random_range(0..self.held.len() as u32) as usize];
            let idle = self.second.wrapping_sub(entry.used_at);
            let at = self.pool.partition_point(|&(_, other)| other < idle);
            if self.pool.len() < POOL {
                self.pool.insert(at, (entry.key, idle));
            } else if at > 0 {
                self.pool.copy_within(1..at, 0);
                self.pool[at - 1] = (entry.key, idle);
            }
        }
        self.pool.pop().expect("keys were drawn").0
    }
}

impl Store for RedisLru {
    fn set_time(&mut self, now: Micros) {
        self.second = (now / SECOND) as u32;
    }

    fn find(&mut self, key: u32) -> bool {
        let entry = self.held.get_mut(self.places[key as usize] as usize);
        entry.map(|entry| entry.used_at = self.second).is_some()
    }

    fn holds(&mut self, key: u32) -> bool {
        self.places[key as usize] != NOT_HELD
    }

    /// The weight must be from 1 to the capacity.
    fn insert(&mut self, key: u32, weight: u64, _: u64, mut evicted: impl FnMut(u32)) -> bool {
        self.remove(key);
        while self.room < weight {
            let victim = self.candidate();
            if self.holds(victim) {
                self.remove(victim);
                evicted(victim);
            }
        }
        (self.places[key as usize], self.room) = (self.held.len() as u32, self.room - weight);
        self.held.push(Entry { key, used_at: self.second, weight });
        true
    }

    fn remove(&mut self, key: u32) {
        if let Some(last) = self.held.last().map(|it| it.key).filter(|_| self.holds(key)) {
            let place = self.places[key as usize];
            self.room += self.held.swap_remove(place as usize).weight;
            self.places[last as usize] = place;
            self.places[key as usize] = NOT_HELD;
        }
    }
}
