//! The state of a plain cache whose policy fixes every answer. The policy only chooses the victims.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash, Hasher};

use indexmap::IndexMap;

use super::calls::PlainVerb;
use crate::hashers::LabHasher;
use crate::script::{Answer, Call, Key};
use crate::state::{Held, Outcome, State};

/// The keys from the oldest, by their places. An entry gets the time of its arrival as its place.
pub type Queue = BTreeMap<u64, u64>;

pub trait Eviction: Clone + Default + Send + 'static {
    /// If not, `keys_oldest_first` may list in any order.
    const LISTS_IN_ORDER: bool;

    /// Hears of a hit, or a put of a held key. It tells whether the entry becomes the newest.
    fn on_use(&mut self, place: u64) -> bool;

    /// Hears that an entry has left the queue.
    fn on_leaving(&mut self, _place: u64, _: &Queue) {}

    /// The place where the search for a victim begins.
    fn next_in_line(&self, queue: &Queue) -> Option<u64> {
        queue.keys().next().copied()
    }

    /// The place of the entry to evict now.
    fn choose(&mut self, queue: &Queue) -> Option<u64> {
        self.next_in_line(queue)
    }

    /// A number for whatever it keeps about an entry.
    fn marks(&self, _place: u64) -> u64 {
        0
    }
}

#[derive(Clone, Default)]
pub struct Exact<E> {
    capacity: usize,
    clock: u64,
    /// The order of this map does not depend on the hasher.
    entries: IndexMap<u64, Entry, LabHasher>,
    queue: Queue,
    policy: E,
}

#[derive(Clone, Copy)]
struct Entry {
    value: u64,
    place: u64,
    last_use: u64,
}

impl<E: Eviction> Exact<E> {
    fn get(&mut self, key: u64) -> Option<&mut u64> {
        let entry = self.entries.get_mut(&key)?;
        self.clock += 1;
        entry.last_use = self.clock;
        if self.policy.on_use(entry.place) {
            self.queue.remove(&std::mem::replace(&mut entry.place, self.clock));
            self.queue.insert(entry.place, key);
        }
        Some(&mut entry.value)
    }

    /// Returns the key that it evicted.
    fn put(&mut self, key: u64, value: u64) -> Option<u64> {
        if let Some(held) = self.get(key) {
            *held = value;
            return None;
        }
        // At capacity 0 there is nothing to evict, and nothing is stored.
        let victim = if self.count() == self.capacity { Some(self.evict()?.0) } else { None };
        self.clock += 1;
        self.entries.insert(key, Entry { value, place: self.clock, last_use: self.clock });
        self.queue.insert(self.clock, key);
        victim
    }

    fn remove(&mut self, key: u64) -> Option<u64> {
        let Entry { value, place, .. } = self.entries.swap_remove(&key)?;
        self.queue.remove(&place);
        self.policy.on_leaving(place, &self.queue);
        Some(value)
    }

    fn evict(&mut self) -> Option<(u64, u64)> {
        let key = self.queue[&self.policy.choose(&self.queue)?];
        Some((key, self.remove(key)?))
    }

    fn empty(&mut self, capacity: usize) -> Answer {
        *self = Self { capacity, ..Self::default() };
        Answer::Done
    }
}

impl<E: Eviction> State for Exact<E> {
    fn step(&mut self, call: &Call) -> Outcome {
        let (key, number, mut forgotten) = (call.key.number(), call.numbers[0], None);
        let answer = match PlainVerb::of(call) {
            PlainVerb::New => self.empty(number as usize),
            PlainVerb::Put => {
                forgotten = self.put(key, number);
                Answer::Done
            }
            PlainVerb::Get => Answer::Value(self.get(key).copied()),
            PlainVerb::Remove => Answer::Value(self.remove(key).inspect(|_| forgotten = Some(key))),
            PlainVerb::Len => Answer::Len(self.count()),
            PlainVerb::Peek => Answer::Value(self.entries.get(&key).map(|entry| entry.value)),
            PlainVerb::Contains => Answer::Flag(self.entries.contains_key(&key)),
            PlainVerb::PopOldest => {
                Answer::Entry(self.evict().inspect(|it| forgotten = Some(it.0)))
            }
            PlainVerb::Resize => {
                self.capacity = number as usize;
                (self.capacity..self.count()).for_each(|_| _ = self.evict());
                Answer::Done
            }
            PlainVerb::Clear => self.empty(self.capacity),
            PlainVerb::KeysOldestFirst => Answer::Keys(self.queue.values().copied().collect()),
            PlainVerb::Duplicate => Answer::Done,
        };
        Outcome { answer, forgotten: forgotten.map(Key::Number) }
    }

    fn allows(&self, expected: &Answer, actual: &Answer) -> bool {
        let sorted = |keys: &[u64]| {
            let mut keys = keys.to_vec();
            keys.sort_unstable();
            keys
        };
        match (expected, actual) {
            (Answer::Keys(a), Answer::Keys(b)) if !E::LISTS_IN_ORDER => sorted(a) == sorted(b),
            _ => expected == actual,
        }
    }

    fn count(&self) -> usize {
        self.entries.len()
    }

    fn capacity(&self) -> usize {
        self.capacity
    }

    fn peek(&self, key: &Key) -> Option<Held> {
        let plain = Held { power: 1, charges: 1, bound: false };
        self.entries.contains_key(&key.number()).then_some(plain)
    }

    fn key_at(&self, index: usize) -> Option<Key> {
        self.entries.get_index(index).map(|(&key, _)| key.into())
    }

    fn candidate(&self) -> Option<Key> {
        Some(self.queue[&self.policy.next_in_line(&self.queue)?].into())
    }

    fn greatest_age(&self) -> u64 {
        self.entries.values().map(|entry| self.clock - entry.last_use).max().unwrap_or(0)
    }

    fn digest(&self) -> u64 {
        let mut hasher = LabHasher::default().build_hasher();
        self.capacity.hash(&mut hasher);
        self.queue.iter().for_each(|(&at, key)| (key, self.policy.marks(at)).hash(&mut hasher));
        hasher.finish()
    }

    fn cloned(&self) -> Box<dyn State> {
        Box::new(self.clone())
    }
}
