//! LRU's hits at every capacity, from one pass (Mattson and others, 1970).
//!
//! A request hits at capacity `c` if its *reuse distance* is at most `c`: the number of different
//! keys since the last request for its own, that one included.

/// For each capacity from 0 to `distinct`, the hits among the requests after `warm_up`.
pub(super) fn hits_by_capacity(keys: &[u32], distinct: usize, warm_up: usize) -> Vec<u32> {
    let (mut hits, mut last_seen) = (vec![0; distinct + 1], Vec::with_capacity(distinct));
    let mut latest = Times::new(keys.len());
    for (now, &key) in keys.iter().enumerate() {
        let seen = last_seen.len();
        match last_seen.get_mut(key as usize) {
            Some(last) => {
                let before = std::mem::replace(last, now as u32) as usize;
                hits[seen - latest.count_before(before)] += u32::from(now >= warm_up);
                latest.flip(before);
            }
            // Keys are numbered in order of first appearance.
            None => last_seen.push(now as u32),
        }
        latest.flip(now);
    }
    for capacity in 1..=distinct {
        hits[capacity] += hits[capacity - 1];
    }
    hits
}

/// The time of each key's latest request: a bit for each time, and a Fenwick tree of the words'
/// counts, which is small enough to stay in the processor's cache.
struct Times {
    words: Vec<u64>,
    sums: Vec<u32>,
}

impl Times {
    fn new(len: usize) -> Self {
        Self { words: vec![0; len.div_ceil(64)], sums: vec![0; len.div_ceil(64)] }
    }

    fn flip(&mut self, time: usize) {
        let (mut at, bit) = (time / 64, 1 << (time % 64));
        self.words[at] ^= bit;
        let change = if self.words[at] & bit == 0 { -1 } else { 1 };
        while let Some(sum) = self.sums.get_mut(at) {
            *sum = sum.wrapping_add_signed(change);
            at |= at + 1;
        }
    }

    fn count_before(&self, time: usize) -> usize {
        let mut end = time / 64;
        let mut count = (self.words[end] & ((1 << (time % 64)) - 1)).count_ones();
        while end > 0 {
            count += self.sums[end - 1];
            end &= end - 1;
        }
        count as usize
    }
}
