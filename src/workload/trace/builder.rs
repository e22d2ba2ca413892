//! Collects requests, and numbers their keys.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::Trace;
use crate::text::count;

const MAX_REQUESTS: usize = 200_000_000;
const MAX_KEY_BYTES: usize = u32::MAX as usize;

#[derive(Default)]
pub(super) struct Builder {
    keys: Vec<u32>,
    pub(super) powers: Vec<u64>,
    pub(super) charges: Vec<u64>,
    pub(super) skipped: u64,
    /// The distinct keys, end to end, and where each ends.
    text: Vec<u8>,
    ends: Vec<u32>,
    /// The low half of a key's hash, so that growing reads no keys, and its number.
    numbers: HashTable<(u32, u32)>,
    hasher: foldhash::fast::RandomState,
}

impl Builder {
    pub(super) fn push(&mut self, key: &[u8]) -> Result<(), String> {
        if self.keys.len() == MAX_REQUESTS {
            return Err(format!("more than the limit of {} requests", count(MAX_REQUESTS)));
        }
        let key_of = |number: usize| {
            let start = number.checked_sub(1).map_or(0, |before| self.ends[before]);
            &self.text[start as usize..self.ends[number] as usize]
        };
        let spread = |half: u32| u64::from(half) * 0x1_0000_0001;
        let half = self.hasher.hash_one(key) as u32;
        let same = |&(other, number): &(u32, u32)| other == half && key_of(number as usize) == key;
        let number = match self.numbers.entry(spread(half), same, |&(half, _)| spread(half)) {
            Entry::Occupied(known) => known.get().1,
            Entry::Vacant(_) if self.text.len() + key.len() > MAX_KEY_BYTES => {
                return Err("the distinct keys exceed the limit of 4 GiB".to_owned());
            }
            Entry::Vacant(vacant) => {
                self.text.extend_from_slice(key);
                self.ends.push(self.text.len() as u32);
                vacant.insert((half, self.ends.len() as u32 - 1)).get().1
            }
        };
        self.keys.push(number);
        Ok(())
    }

    /// `None` if there was no request.
    pub(super) fn finish(self, form: String) -> Option<Trace> {
        let Self { keys, powers, charges, skipped, ends, .. } = self;
        let distinct = ends.len();
        (distinct > 0).then_some(Trace { keys, powers, charges, distinct, skipped, form })
    }
}
