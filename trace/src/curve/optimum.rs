//! Belady's optimum: every miss inserts, and evicts the key whose next request is furthest away.

use super::links::NEVER;

/// A held key is known by the time of its `next` request alone, so no table of keys is needed.
pub(super) fn hits(next: &[u32], capacity: u64, warm_up: usize) -> u64 {
    if capacity == 0 {
        return 0;
    }
    // Places that are empty or hold a key that never comes again.
    let (mut spare, mut hits) = (capacity, 0);
    let mut awaited = TimeSet::new(next.len());
    for (now, &next) in next.iter().enumerate() {
        if awaited.contains(now) {
            // The time stays in the set: being past, it is never the latest.
            hits += u64::from(now >= warm_up);
        } else if spare > 0 {
            spare -= 1;
        } else {
            awaited.remove_latest();
        }
        match next {
            // A hit during the warm-up is worth nothing, and a miss brings the key back anyway.
            _ if next == NEVER || (next as usize) < warm_up => spare += 1,
            next => awaited.insert(next as usize),
        }
    }
    hits
}

/// A bit for each time. In each level above, a bit says that a word of the one below is not 0.
struct TimeSet {
    levels: Vec<Vec<u64>>,
}

impl TimeSet {
    fn new(len: usize) -> Self {
        let above = |&words: &usize| (words > 1).then(|| words.div_ceil(64));
        let sizes = std::iter::successors(Some(len.div_ceil(64)), above);
        Self { levels: sizes.map(|words| vec![0; words]).collect() }
    }

    fn contains(&self, time: usize) -> bool {
        self.levels[0][time / 64] >> (time % 64) & 1 == 1
    }

    fn insert(&mut self, mut at: usize) {
        for level in &mut self.levels {
            level[at / 64] |= 1 << (at % 64);
            at /= 64;
        }
    }

    /// The set must not be empty.
    fn remove_latest(&mut self) {
        let mut at = self
            .levels
            .iter()
            .rev()
            .fold(0, |word, level| 64 * word + level[word].ilog2() as usize);
        for level in &mut self.levels {
            level[at / 64] &= !(1 << (at % 64));
            at /= 64;
            if level[at] != 0 {
                break;
            }
        }
    }
}
