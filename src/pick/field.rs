//! Who takes part in a run.

use anyhow::{Result, bail, ensure};

use super::recording::Recording;
use crate::caches::{Entry, Origin, Registry};

#[derive(Default)]
pub struct Field {
    /// The plain caches, which are raced on keys.
    pub on_keys: Vec<Entry>,
    /// Those that are ranked on the calls of a workload.
    pub on_calls: Vec<Entry>,
    /// Those that run beside them where they can, and are not ranked.
    pub alternatives: Vec<Entry>,
    /// The names of those that the user named or entered, and that cannot play this work.
    pub left_out: Vec<String>,
}

/// Whether the user named it, or else named none and entered it.
fn is_wanted(entry: &Entry, named: &[Entry]) -> bool {
    named.iter().any(|it| it.name() == entry.name())
        || (named.is_empty() && entry.origin == Origin::Guest)
}

/// The usual plain caches for one thread, and those that the user wants.
pub fn candidates(registry: &Registry, named: &[Entry], in_bytes: bool) -> Vec<Entry> {
    let joins = |it: &&Entry| {
        let is_usual =
            it.origin != Origin::Guest && !it.is_only_for_threads && it.is_candidate(in_bytes);
        (is_usual || is_wanted(it, named)) && it.on_keys(in_bytes).is_some()
    };
    registry.listed().filter(joins).cloned().collect()
}

impl Field {
    /// For generated work on one thread: plain caches if the user wants only such, and else Grimoires.
    pub fn generated(registry: &Registry, named: Vec<Entry>) -> Result<Self> {
        let wanted = named.iter().chain(registry.listed().filter(|it| is_wanted(it, &named)));
        let are_grimoires = Vec::from_iter(wanted.map(Entry::plays_workloads));
        if are_grimoires.is_empty() || are_grimoires.contains(&true) {
            return Self::new(registry, named, None);
        }
        Ok(Self { on_keys: candidates(registry, &named, false), ..Self::default() })
    }

    /// The `named` ones join a log's candidates, and take the place of the usual Grimoires.
    pub fn new(registry: &Registry, named: Vec<Entry>, log: Option<&Recording>) -> Result<Self> {
        let is_wanted = |it: &&Entry| is_wanted(it, &named);
        let mut field = Self::default();
        if let Some(log) = log.filter(|log| log.trace.is_plain_lru()) {
            let largest = log.points.last().map_or(0, |point| point.capacity);
            field.on_keys = candidates(registry, &named, log.in_bytes);
            field.on_keys.retain(|it| it.least_capacity() as u64 <= largest);
        }

        field.on_calls = named.iter().filter(|it| it.plays_workloads()).cloned().collect();
        let usual = registry.listed().filter(|it| it.plays_workloads());
        let is_asked_for = field.on_keys.is_empty() || usual.clone().any(|it| is_wanted(&it));
        if field.on_calls.is_empty() && is_asked_for {
            field.on_calls = usual.cloned().collect();
        }

        let wanted = registry.listed().filter(is_wanted).map(|it| it.name().to_owned());
        field.left_out =
            wanted.filter(|name| field.everyone().all(|it| it.name() != name)).collect();
        if let (Some(name), None) = (field.left_out.first(), log) {
            ensure!(
                named.is_empty(),
                "{name} is a plain cache, which cannot be raced on a --script or beside a Grimoire; name it alone, or pass --trace"
            );
        }
        Ok(field)
    }

    /// For a race on threads. The `named` ones join the usual candidates.
    pub fn shared(registry: &Registry, named: &[Entry], log: Option<&Recording>) -> Result<Self> {
        ensure!(
            log.is_none_or(|log| log.trace.is_plain_lru()),
            "no published cache for threads takes powers or charges, so --threads has no race on this trace"
        );
        let in_bytes = log.is_some_and(|log| log.in_bytes);
        let largest = log.and_then(|log| log.points.last()).map_or(u64::MAX, |it| it.capacity);
        let can_play = |it: &Entry| {
            it.is_shared()
                && it.on_keys(in_bytes).is_some()
                && it.least_capacity() as u64 <= largest
        };
        if let Some(name) = named.iter().find(|it| !it.is_shared()).map(Entry::name) {
            bail!(
                "{name} is for one thread; --threads races what is entered with Contender::shared"
            );
        }
        let is_wanted = |it: &Entry| is_wanted(it, named);
        let is_usual = |it: &Entry| it.origin != Origin::Guest && it.is_candidate(in_bytes);
        let on_keys =
            registry.listed().filter(|it| can_play(it) && (is_usual(it) || is_wanted(it)));
        let left_out = registry.listed().filter(|it| is_wanted(it) && !can_play(it));
        let left_out = left_out.map(|it| it.name().to_owned()).collect();
        Ok(Self { on_keys: on_keys.cloned().collect(), left_out, ..Self::default() })
    }

    /// `compare` needs a published crate in every cell, as an anchor. Work of `one_power` suits more.
    pub fn add_alternatives(&mut self, registry: &Registry, one_power: bool) {
        let joins = |it: &&Entry| {
            let can_play = it.plays_workloads() || (one_power && it.on_one_power.is_some());
            it.is_published() && can_play && self.on_calls.iter().all(|own| own.name() != it.name())
        };
        if !self.on_calls.is_empty() {
            self.alternatives = registry.listed().filter(joins).cloned().collect();
        }
    }

    /// Each once.
    pub fn everyone(&self) -> impl Iterator<Item = &Entry> {
        let is_new = |it: &&Entry| self.on_keys.iter().all(|other| other.name() != it.name());
        self.on_calls.iter().chain(&self.on_keys).chain(self.alternatives.iter().filter(is_new))
    }

    pub fn retain(&mut self, stays: impl Fn(&Entry) -> bool) {
        for part in [&mut self.on_keys, &mut self.on_calls, &mut self.alternatives] {
            part.retain(&stays);
        }
    }
}
