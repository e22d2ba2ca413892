//! Distinguishes a Redis client that updates a key from a client that fills the key after a miss.
//!
//! Both read a key that the log has written, and then write it. But a server does not evict a key
//! that it has only just stored. So if fresh keys are rewritten about as often as old keys, they are
//! being updated.
//!
//! If most hits on a key pattern are followed by a write or an `EXPIRE`, the TTL restarts on hits too.

use std::collections::BTreeSet;

use grimoire_common::words::plural;

use crate::column::{extend, filled};
use crate::event::Outcome;
use crate::rejection::ReadResult;
use crate::sink::Sink;

/// A key is fresh until this many others have been stored.
const FRESH: u32 = 16;
/// Fewer rewrites of fresh keys than this are not evidence of updates.
const LEAST_REWRITES: u64 = 20;

/// In each pair, the first count is the total, and the second is the count while the key was fresh.
#[derive(Clone, Copy, Default)]
struct Counts {
    reads: [u32; 2],
    rewrites: [u32; 2],
    renewals: u32,
}

impl Counts {
    /// The counts in the order that `show_updates` and `show_renewals` take. An unread key adds nothing.
    fn flat(self) -> [u32; 5] {
        let Self { reads, rewrites, renewals } = self;
        if reads[0] > 0 { [reads[0], reads[1], rewrites[0], rewrites[1], renewals] } else { [0; 5] }
    }
}

fn show_updates([reads, fresh_reads, rewrites, fresh_rewrites, _]: [u64; 5]) -> bool {
    fresh_rewrites >= LEAST_REWRITES && 2 * fresh_rewrites * reads >= rewrites * fresh_reads
}

fn show_renewals(
    sums @ [reads, fresh_reads, rewrites, fresh_rewrites, renewals]: [u64; 5],
) -> bool {
    (show_updates(sums) && 2 * fresh_rewrites > fresh_reads)
        || 2 * renewals > reads.saturating_sub(rewrites)
}

#[derive(Clone, Copy, Default)]
struct History {
    /// The value of `Updates::stores` at the key's last write, and the event index of that write.
    stored_at: u32,
    place: u32,
    /// The reads since that write that no `EXPIRE` has followed yet.
    open_reads: u32,
    counts: Counts,
}

pub(super) struct Updates {
    stores: u32,
    keys: Vec<History>,
    /// The event index and the key of each read that its client followed with a write.
    rewrites: Vec<(u32, u32)>,
}

impl Updates {
    pub(super) fn new(keys: usize) -> ReadResult<Self> {
        Ok(Self { stores: 0, keys: filled(keys, Default::default())?, rewrites: Vec::new() })
    }

    /// Notes a read of a key that the log has written.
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

    /// Notes a write at event index `at`. `rewritten` has the indexes of the reads that the write
    /// follows.
    pub(super) fn store(&mut self, key: u32, at: u32, rewritten: &[u32]) -> ReadResult {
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

    /// Records as misses the reads that were followed by a fill. Keys of one pattern are judged together.
    pub(super) fn finish(self, sink: &mut dyn Sink) -> ReadResult {
        let counts = || self.keys.iter().map(|it| it.counts);
        let may_update = counts().map(|it| u64::from(it.rewrites[1])).sum::<u64>()
            >= LEAST_REWRITES
            || counts().any(|it| it.renewals > 0);
        let mut judge = |pass| match may_update {
            true => sink.numbering().patterns().judge(counts().map(Counts::flat), pass),
            false => vec![false; self.keys.len()],
        };
        let (is_updated, is_renewed) = (judge(show_updates), judge(show_renewals));
        let mut misses = 0;
        for (place, _) in self.rewrites.into_iter().filter(|&(_, key)| !is_updated[key as usize]) {
            misses += 1;
            sink.record(place as usize, Outcome::Miss)?;
        }
        if is_renewed.contains(&true) {
            sink.set_renewed(&is_renewed)?;
        }
        if is_updated.contains(&true) {
            sink.meta().may_hide_misses = true;
            let patterns = sink.numbering().patterns();
            let updated = (0..).zip(is_updated).filter(|&(_, is_updated)| is_updated);
            let updated = BTreeSet::from_iter(updated.map(|(key, _)| patterns.of(key)));
            let some = Vec::from_iter(updated.into_iter().take(5)).join(", ");
            sink.meta().notes.push(format!(
                "clients update these keys after reading them: {some}. MONITOR does not show whether such a key had been evicted, so those \
                 reads count as hits. If the server evicts, its true hit ratio is below the recorded one, and the replay cannot be checked against it"
            ));
        }
        if 100 * misses > sink.len() {
            sink.meta().notes.push(format!(
                "MONITOR shows no replies, so misses are inferred: {} of previously written keys count as \
                 misses of the real server, because the client then wrote the key again",
                plural(misses, "read")
            ));
        }
        Ok(())
    }
}
