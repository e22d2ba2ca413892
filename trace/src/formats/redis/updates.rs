//! Tells a client that reads a key in order to change it from one that has missed it.
//!
//! Both read a key that the log has written, and then write it. But a server does not evict what it
//! has only just stored. Keys that are written again as often then as later are being updated.
//!
//! If a write or a new time to live follows most hits, a key is renewed whether it hits or not.

use std::collections::{BTreeMap, BTreeSet};

use grimoire_common::words::plural;

use crate::column::{extend, filled};
use crate::event::Outcome;
use crate::rejection::{Rejection, Taken};
use crate::sink::Sink;

/// A key is fresh until this many others have been stored.
const FRESH: u32 = 16;
/// Fewer rewrites of fresh keys show nothing.
const LEAST_REWRITES: u64 = 20;

/// Each pair is of all, and then of those while the key was fresh.
#[derive(Clone, Copy, Default)]
struct Counts<T> {
    reads: [T; 2],
    rewrites: [T; 2],
    renewals: T,
}

impl Counts<u64> {
    fn show_updates(&self) -> bool {
        let Self { reads, rewrites, .. } = self;
        rewrites[1] >= LEAST_REWRITES && 2 * rewrites[1] * reads[0] >= rewrites[0] * reads[1]
    }

    fn show_renewals(&self) -> bool {
        (self.show_updates() && 2 * self.rewrites[1] > self.reads[1])
            || 2 * self.renewals > self.reads[0].saturating_sub(self.rewrites[0])
    }
}

#[derive(Clone, Copy, Default)]
struct History {
    /// The count of stores at the key's last, and its place among the events.
    stored_at: u32,
    place: u32,
    /// Reads since then that no new time to live has followed.
    open_reads: u32,
    counts: Counts<u32>,
}

pub(super) struct Updates {
    stores: u32,
    keys: Vec<History>,
    /// The place and the key of each read that its client followed with a write.
    rewrites: Vec<(u32, u32)>,
}

impl Updates {
    pub(super) fn new(keys: usize) -> Result<Self, Rejection> {
        Ok(Self { stores: 0, keys: filled(keys, Default::default())?, rewrites: Vec::new() })
    }

    /// Of a key that the log has written.
    pub(super) fn read(&mut self, key: u32) {
        let History { stored_at, open_reads, counts, .. } = &mut self.keys[key as usize];
        *open_reads += 1;
        counts.reads[0] += 1;
        counts.reads[1] += u32::from(self.stores - *stored_at <= FRESH);
    }

    pub(super) fn renew(&mut self, key: u32) {
        let History { open_reads, counts, .. } = &mut self.keys[key as usize];
        counts.renewals += u32::from(*open_reads > 0);
        *open_reads = open_reads.saturating_sub(1);
    }

    /// `rewritten` are the places of the reads of its old value that this write follows.
    pub(super) fn store(&mut self, key: u32, at: u32, rewritten: &[u32]) -> Taken {
        let History { stored_at, place, open_reads, counts } = &mut self.keys[key as usize];
        (self.stores, *open_reads) = (self.stores + 1, 0);
        let is_fresh = self.stores - std::mem::replace(stored_at, self.stores) <= FRESH;
        let last_store = std::mem::replace(place, at);
        rewritten.iter().try_for_each(|&place| {
            // In a stampede, the read came before another client's write.
            counts.rewrites[0] += u32::from(place > last_store);
            counts.rewrites[1] += u32::from(place > last_store && is_fresh);
            let len = self.rewrites.len();
            extend(&mut self.rewrites, len + 1, (place, key))
        })
    }

    /// Records the misses. Keys with one pattern are judged together.
    pub(super) fn finish(self, sink: &mut dyn Sink) -> Taken {
        let mut patterns = BTreeMap::<_, Counts<u64>>::new();
        let counts = || self.keys.iter().map(|it| it.counts);
        let may_update = counts().map(|it| u64::from(it.rewrites[1])).sum::<u64>()
            >= LEAST_REWRITES
            || counts().any(|it| it.renewals > 0);
        for (key, own) in counts().enumerate().filter(|(_, it)| may_update && it.reads[0] > 0) {
            let all = patterns.entry(sink.numbering().patterns().of_keys[key]).or_default();
            all.reads = [0, 1].map(|at| all.reads[at] + u64::from(own.reads[at]));
            all.rewrites = [0, 1].map(|at| all.rewrites[at] + u64::from(own.rewrites[at]));
            all.renewals += u64::from(own.renewals);
        }
        patterns.retain(|_, counts| counts.show_updates() || counts.show_renewals());
        let judge = |key: usize| {
            let is_any = !patterns.is_empty();
            let counts =
                is_any.then(|| patterns.get(&sink.numbering().patterns().of_keys[key])).flatten();
            counts.map_or((false, false), |it| (it.show_updates(), it.show_renewals()))
        };
        let (is_updated, is_renewed): (Vec<_>, Vec<_>) = (0..self.keys.len()).map(judge).unzip();
        let mut misses = 0;
        for (place, _) in self.rewrites.into_iter().filter(|&(_, key)| !is_updated[key as usize]) {
            misses += 1;
            sink.record(place as usize, Outcome::Miss)?;
        }
        if is_renewed.contains(&true) {
            sink.set_renewed(&is_renewed)?;
        }
        patterns.retain(|_, counts| counts.show_updates());
        if !patterns.is_empty() {
            sink.about().may_hide_misses = true;
            let names = &sink.numbering().patterns().names;
            let updated = BTreeSet::from_iter(patterns.into_keys().map(|it| &*names[it as usize]));
            let some = Vec::from_iter(updated.into_iter().take(5)).join(", ");
            sink.about().notes.push(format!(
                "clients update these keys after reading them: {some}. MONITOR does not show if one was evicted, so they are recorded as hits. \
                 If the server evicts, its true hit ratio is below the recorded one, and the replay cannot be checked against it"
            ));
        }
        if 100 * misses > sink.len() {
            sink.about().notes.push(format!(
                "MONITOR shows no answers. {} of keys that the log had written are recorded as misses, \
                 since their client wrote them again",
                plural(misses, "read")
            ));
        }
        Ok(())
    }
}
