//! Tells a client that reads a key in order to change it from one that has missed it.
//!
//! Both read a key that the log has written, and then write it. But a server does not evict what it
//! has only just stored. Keys that are written again as often then as later are being updated.

use std::collections::BTreeMap;

use grimoire_common::words::plural;

use crate::column::{extend, filled};
use crate::event::Outcome;
use crate::rejection::{Rejection, Taken};
use crate::sink::Sink;

/// A key is fresh until this many others have been stored.
const FRESH: u32 = 16;
/// Fewer rewrites of fresh keys show nothing.
const LEAST_REWRITES: u64 = 20;

/// Each count is of all, and then of those while the key was fresh.
#[derive(Clone, Copy, Default)]
struct Counts<T> {
    reads: [T; 2],
    rewrites: [T; 2],
}

pub(super) struct Updates {
    stores: u32,
    /// For each key, the count of stores at its last.
    keys: Vec<(u32, Counts<u32>)>,
    /// The place and the key of each read that its client followed with a write.
    rewrites: Vec<(u32, u32)>,
}

impl Updates {
    pub(super) fn new(keys: usize) -> Result<Self, Rejection> {
        Ok(Self { stores: 0, keys: filled(keys, Default::default())?, rewrites: Vec::new() })
    }

    /// Of a key that the log has written.
    pub(super) fn read(&mut self, key: u32) {
        let (stored_at, Counts { reads, .. }) = &mut self.keys[key as usize];
        *reads = [reads[0] + 1, reads[1] + u32::from(self.stores - *stored_at <= FRESH)];
    }

    /// `rewritten` are the places of the reads of its old value that this write follows.
    pub(super) fn store(&mut self, key: u32, rewritten: &[u32]) -> Taken {
        let (stored_at, Counts { rewrites, .. }) = &mut self.keys[key as usize];
        self.stores += 1;
        let is_fresh = self.stores - std::mem::replace(stored_at, self.stores) <= FRESH;
        rewritten.iter().try_for_each(|&place| {
            *rewrites = [rewrites[0] + 1, rewrites[1] + u32::from(is_fresh)];
            let len = self.rewrites.len();
            extend(&mut self.rewrites, len + 1, (place, key))
        })
    }

    /// Records the misses. Keys with one prefix are judged together.
    pub(super) fn finish(self, sink: &mut dyn Sink) -> Taken {
        let mut prefixes = BTreeMap::<_, Counts<u64>>::new();
        let may_update =
            self.keys.iter().map(|it| u64::from(it.1.rewrites[1])).sum::<u64>() >= LEAST_REWRITES;
        for (key, (_, own)) in
            (0..).zip(&self.keys).filter(|(_, it)| may_update && it.1.reads[0] > 0)
        {
            let all = prefixes.entry(prefix(sink.numbering().text(key))).or_default();
            all.reads = [0, 1].map(|at| all.reads[at] + u64::from(own.reads[at]));
            all.rewrites = [0, 1].map(|at| all.rewrites[at] + u64::from(own.rewrites[at]));
        }
        prefixes.retain(|_, Counts { reads, rewrites }| {
            rewrites[1] >= LEAST_REWRITES && 2 * rewrites[1] * reads[0] >= rewrites[0] * reads[1]
        });
        let is_among_them = |key| {
            !prefixes.is_empty() && prefixes.contains_key(&prefix(sink.numbering().text(key)))
        };
        let is_updated = Vec::from_iter((0..self.keys.len() as u32).map(is_among_them));
        let mut misses = 0;
        for (place, _) in self.rewrites.into_iter().filter(|&(_, key)| !is_updated[key as usize]) {
            misses += 1;
            sink.record(place as usize, Outcome::Miss)?;
        }
        if !prefixes.is_empty() {
            sink.set_updated(&is_updated)?;
            let some = Vec::from_iter(prefixes.into_keys().take(5)).join(", ");
            sink.about().notes.push(format!(
                "clients read these keys in order to update them: {some}. MONITOR does not show if one was evicted, so they are recorded as hits"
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

/// A key up to its first digit or through its last colon, whichever is shorter.
pub(super) fn prefix(key: &[u8]) -> String {
    let before_digits = key.split(u8::is_ascii_digit).next().unwrap_or_default();
    let end = memchr::memrchr(b':', before_digits).map_or(before_digits.len(), |colon| colon + 1);
    format!("{}{}", key[..end].escape_ascii(), if end < key.len() { "*" } else { "" })
}
