//! The reference model of a plain cache whose policy fixes every answer. An `Eviction` supplies the policy.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash, Hasher};
use std::time::Duration;

use indexmap::IndexMap;

use super::calls::PlainVerb::{self, *};
use super::contents::Guarantee;
use crate::api::hashers::LabHasher;
use crate::models::promises::Promises;
use crate::models::state::{Held, Outcome, State};
use crate::script::{Answer, Call, Key};

/// The keys, oldest first, by their places. An entry's place is the time of its insertion.
pub type Queue = BTreeMap<u64, u64>;

pub trait Eviction: Clone + Default + Send + 'static {
    /// If not, `keys_oldest_first` may list in any order.
    const LISTS_IN_ORDER: bool;
    /// What can still be checked once it is unknown which expired entries the cache still holds.
    const GUARANTEE: Guarantee = Guarantee::WhileAllFit;

    /// Called on a hit, or a put of a cached key. Returns whether the entry moves to the newest place.
    fn on_use(&mut self, place: u64) -> bool;

    /// Called when an entry has left the queue.
    fn on_leaving(&mut self, _place: u64, _: &Queue) {}

    /// The place where the search for a victim begins.
    fn next_in_line(&self, queue: &Queue) -> Option<u64> {
        queue.keys().next().copied()
    }

    /// The place of the entry to evict now.
    fn choose(&mut self, queue: &Queue) -> Option<u64> {
        self.next_in_line(queue)
    }

    /// A number that encodes the policy's own state for an entry, to tell states apart.
    fn marks(&self, _place: u64) -> u64 {
        0
    }
}

/// This model drops an entry as soon as it expires. A real cache need not, so `Duties` then checks less.
#[derive(Clone)]
pub struct Exact<E> {
    promises: Promises,
    capacity: usize,
    load: usize,
    /// A counter that goes up with each use.
    clock: u64,
    /// The milliseconds that have been waited.
    now: u64,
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
    /// When its TTL last started.
    renewed: u64,
}

impl<E: Eviction> Exact<E> {
    pub fn new(promises: Promises, capacity: usize) -> Self {
        let (entries, queue, policy) = Default::default();
        Self { promises, capacity, load: 0, clock: 0, now: 0, entries, queue, policy }
    }

    fn weight(&self, value: u64) -> usize {
        self.promises.weight(value) as usize
    }

    fn get(&mut self, key: u64) -> Option<&mut Entry> {
        let entry = self.entries.get_mut(&key)?;
        self.clock += 1;
        entry.last_use = self.clock;
        if self.promises.renews_on_use() {
            entry.renewed = self.now;
        }
        if self.policy.on_use(entry.place) {
            self.queue.remove(&std::mem::replace(&mut entry.place, self.clock));
            self.queue.insert(entry.place, key);
        }
        Some(entry)
    }

    /// Returns the last key that it evicted. An entry that is too heavy removes the key's old entry.
    fn put(&mut self, key: u64, value: u64) -> Option<u64> {
        let (weight, now) = (self.weight(value), self.now);
        let Some(room) = self.capacity.checked_sub(weight) else {
            return self.remove(key).map(|_| key);
        };
        if let Some(held) = self.get(key) {
            let old = std::mem::replace(held, Entry { value, renewed: now, ..*held });
            self.load = self.load - self.weight(old.value) + weight;
            return self.evict_down_to(self.capacity);
        }
        let victim = self.evict_down_to(room);
        self.clock += 1;
        self.load += weight;
        let (place, last_use) = (self.clock, self.clock);
        self.entries.insert(key, Entry { value, place, last_use, renewed: now });
        self.queue.insert(place, key);
        victim
    }

    fn remove(&mut self, key: u64) -> Option<u64> {
        let entry = self.entries.swap_remove(&key)?;
        self.queue.remove(&entry.place);
        Some(self.let_go(entry))
    }

    /// For an entry that has left the map and the queue. Returns its value.
    fn let_go(&mut self, Entry { value, place, .. }: Entry) -> u64 {
        self.load -= self.weight(value);
        self.policy.on_leaving(place, &self.queue);
        value
    }

    fn evict(&mut self) -> Option<(u64, u64)> {
        let key = self.queue.remove(&self.policy.choose(&self.queue)?)?;
        let entry = self.entries.swap_remove(&key)?;
        Some((key, self.let_go(entry)))
    }

    /// Returns the last key that it evicted.
    fn evict_down_to(&mut self, load: usize) -> Option<u64> {
        let mut last = None;
        while self.load > load {
            last = Some(self.evict().expect("a load has entries").0);
        }
        last
    }

    fn value(&self, key: u64) -> Option<u64> {
        self.entries.get(&key).map(|entry| entry.value)
    }

    /// Returns the last key that expired.
    fn wait(&mut self, milliseconds: u64) -> Option<u64> {
        self.now = self.now.saturating_add(milliseconds);
        let lifetime = self.promises.lifetime()?;
        let has_expired =
            |entry: &Entry| Duration::from_millis(self.now - entry.renewed) > lifetime;
        let expired = self.entries.iter().filter(|(_, entry)| has_expired(entry));
        let keys = Vec::from_iter(expired.map(|(&key, _)| key));
        keys.into_iter().filter(|&key| self.remove(key).is_some()).last()
    }

    fn empty(&mut self, capacity: usize) -> Answer {
        *self = Self::new(self.promises, capacity);
        Answer::Done
    }
}

impl<E: Eviction> State for Exact<E> {
    fn step(&mut self, call: &Call) -> Outcome {
        let (key, number, mut forgotten) = (call.key.number(), call.numbers[0], None);
        let answer = match PlainVerb::of(call) {
            New => self.empty(number as usize),
            Put => {
                forgotten = self.put(key, number);
                Answer::Done
            }
            Get => Answer::Value(self.get(key).map(|entry| entry.value)),
            Remove => Answer::Value(self.remove(key).inspect(|_| forgotten = Some(key))),
            Len => Answer::Len(self.count()),
            Peek => Answer::Value(self.value(key)),
            Contains => Answer::Flag(self.entries.contains_key(&key)),
            PopOldest => Answer::Entry(self.evict().inspect(|it| forgotten = Some(it.0))),
            Resize => {
                self.capacity = number as usize;
                self.evict_down_to(self.capacity);
                Answer::Done
            }
            Clear => self.empty(self.capacity),
            KeysOldestFirst => Answer::Keys(self.queue.values().copied().collect()),
            verb @ (GetOrLoad | FailToLoad) => match self.get(key) {
                Some(entry) => Answer::Loaded(Some(entry.value), 0),
                None if verb == FailToLoad => Answer::Loaded(None, 1),
                None => {
                    forgotten = self.put(key, number);
                    Answer::Loaded(Some(number), 1)
                }
            },
            Update => {
                let old = self.value(key);
                forgotten = self.put(key, number);
                Answer::Value(old)
            }
            Wait => {
                forgotten = self.wait(number);
                Answer::Done
            }
            Departures => Answer::Entries(Vec::new()),
            Duplicate | Settle | Overfill | SteadyUse | Thread | Join => Answer::Done,
            PanicInHash | PanicInEq | PanicInClone | PanicInDrop | PanicInLoader => Answer::Done,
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
            // No policy fixes what the listener is told.
            (Answer::Entries(_), _) => true,
            _ => expected == actual,
        }
    }

    fn count(&self) -> usize {
        self.entries.len()
    }

    fn load(&self) -> usize {
        self.load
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
        for (&place, key) in &self.queue {
            let Entry { value, renewed, .. } = self.entries[key];
            (key, self.policy.marks(place), self.weight(value), self.now - renewed)
                .hash(&mut hasher);
        }
        hasher.finish()
    }

    fn cloned(&self) -> Box<dyn State> {
        Box::new(self.clone())
    }
}
