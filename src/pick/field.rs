//! Chooses the caches that take part in a run of `pick`.

use anyhow::{Result, bail};

use crate::caches::{Entry, Origin, Registry};

#[derive(Default)]
pub struct Field {
    /// The plain caches, which are replayed and raced on keys.
    pub candidates: Vec<Entry>,
    /// Those that are ranked on the calls of a workload.
    pub grimoires: Vec<Entry>,
    /// Those that run beside the Grimoires where they can, and are not ranked.
    pub alternatives: Vec<Entry>,
}

/// The registry, and those in it that the user named with `--impl`.
pub struct Roster<'a> {
    pub registry: &'a Registry,
    pub named: Vec<Entry>,
}

impl Roster<'_> {
    /// Those that the user named, or else those that the user's own `main` entered.
    pub fn wanted(&self) -> Vec<&Entry> {
        let guests = self.registry.listed().filter(|it| it.origin == Origin::Guest);
        self.named.iter().chain(guests.filter(|_| self.named.is_empty())).collect()
    }

    /// The usual plain caches, and those that are wanted, if they accept the `capacity`.
    pub fn candidates(
        &self,
        capacity: u64,
        in_bytes: bool,
        on_threads: bool,
    ) -> Result<Vec<Entry>> {
        if let Some(entry) = self.named.iter().find(|it| on_threads && !it.is_shared()) {
            let name = entry.name();
            bail!(
                "{name} is for one thread; --threads needs a cache that was entered with Contender::shared"
            );
        }
        let wanted = self.wanted();
        let joins = |entry: &&Entry| {
            let is_wanted = wanted.iter().any(|it| it.name() == entry.name());
            let can_play = entry.takes(in_bytes) && (entry.is_shared() || !on_threads);
            (entry.is_usual(in_bytes, on_threads) || (is_wanted && can_play))
                && entry.least_capacity() as u64 <= capacity
        };
        Ok(self.registry.listed().filter(joins).cloned().collect())
    }

    /// The Grimoires that are named, or else all. `compare` needs a published crate beside them in every
    /// cell, as an anchor, and work of `one_power` suits more of those.
    pub fn grimoires(&self, one_power: bool) -> Field {
        let mut grimoires = self.named.clone();
        grimoires.retain(Entry::plays_workloads);
        grimoires.sort_by_key(|own| self.registry.listed().position(|it| it.name() == own.name()));
        if grimoires.is_empty() {
            grimoires.extend(self.registry.listed().filter(|it| it.plays_workloads()).cloned());
        }
        let joins = |it: &&Entry| {
            let can_play = it.plays_workloads() || (one_power && it.on_one_power.is_some());
            it.is_published() && can_play && grimoires.iter().all(|own| own.name() != it.name())
        };
        let alternatives = self.registry.listed().filter(joins).cloned().collect();
        Field { candidates: Vec::new(), grimoires, alternatives }
    }
}

impl Field {
    /// Each once.
    pub fn everyone(&self) -> impl Iterator<Item = &Entry> {
        let is_new = |it: &&Entry| self.candidates.iter().all(|other| other.name() != it.name());
        self.grimoires.iter().chain(&self.candidates).chain(self.alternatives.iter().filter(is_new))
    }

    pub fn retain(&mut self, stays: impl Fn(&Entry) -> bool) {
        for part in [&mut self.candidates, &mut self.grimoires, &mut self.alternatives] {
            part.retain(&stays);
        }
    }
}
