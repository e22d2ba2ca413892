//! The serde format of `Cache` and `WeightedCache`. Every later release must be able to read it, so
//! change it only by adding a new version.

use alloc::vec::Vec;
use core::hash::{BuildHasher, Hash};

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::record::Position;
use super::store::{MAX_LEN, Store};
use super::{Cache, Inserted, Priority, Weight, WeightedCache};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Cache")]
struct Saved<K, V> {
    version: u32,
    capacity: u64,
    entries: Vec<Entry<K, V>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "WeightedCache")]
struct SavedWeighted<K, V> {
    version: u32,
    budget: u64,
    entries: Vec<WeightedEntry<K, V>>,
}

#[derive(Serialize, Deserialize)]
struct Entry<K, V> {
    key: K,
    value: V,
    priority: u64,
    pinned: bool,
}

#[derive(Serialize, Deserialize)]
struct WeightedEntry<K, V> {
    key: K,
    value: V,
    priority: u64,
    pinned: bool,
    weight: u64,
}

/// Lists the entries from the least recently used to the most recently used, ignoring priorities and pins.
fn entries<K, V>(store: &Store<K, V>) -> impl Iterator<Item = Entry<&K, &V>> {
    let mut positions = Vec::from_iter(0..store.items.len() as Position);
    positions.sort_unstable_by_key(|&at| store.order.records[at as usize].stamp);
    positions.into_iter().map(|at| {
        let (key, value) = &store.items[at as usize];
        Entry { key, value, priority: store.priority(at), pinned: store.is_pinned(at) }
    })
}

fn check_version<E: Error>(version: u32) -> Result<(), E> {
    if version == VERSION {
        return Ok(());
    }
    Err(E::custom(format_args!(
        "the cache was saved as version {version}, but this release reads only version {VERSION}"
    )))
}

const REPEATED: &str = "a key is repeated in the saved cache";

/// Writes [the stored form](crate::cache#the-stored-form). This does not count as a use of any entry.
/// O(n log n).
impl<K: Serialize, V: Serialize, S> Serialize for Cache<K, V, S> {
    fn serialize<T: Serializer>(&self, serializer: T) -> Result<T::Ok, T::Error> {
        let (capacity, entries) = (self.capacity() as u64, entries(&self.store).collect());
        Saved { version: VERSION, capacity, entries }.serialize(serializer)
    }
}

impl<'de, K, V, S> Deserialize<'de> for Cache<K, V, S>
where
    K: Deserialize<'de> + Hash + Eq,
    V: Deserialize<'de>,
    S: BuildHasher + Default,
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Saved { version, capacity, entries } = Saved::deserialize(deserializer)?;
        check_version(version)?;
        let capacity = usize::try_from(capacity).unwrap_or(usize::MAX);
        if entries.len() > capacity.min(MAX_LEN) {
            return Err(Error::custom("the saved cache has more entries than its capacity"));
        }
        let mut cache = Self::with_hasher(capacity, S::default());
        cache.store.grow_to(entries.len());
        for (position, Entry { key, value, priority, pinned }) in (0..).zip(entries) {
            let Ok(Inserted::Stored) = cache.offer(key, value, Priority(priority)) else {
                return Err(Error::custom(REPEATED));
            };
            cache.store.set_pinned(position, pinned);
        }
        Ok(cache)
    }
}

/// Writes [the stored form](crate::cache#the-stored-form). This does not count as a use of any entry.
/// O(n log n).
impl<K: Serialize, V: Serialize, S> Serialize for WeightedCache<K, V, S> {
    fn serialize<T: Serializer>(&self, serializer: T) -> Result<T::Ok, T::Error> {
        let entries = entries(&self.store).map(|Entry { key, value: held, priority, pinned }| {
            WeightedEntry { key, value: &held.value, priority, pinned, weight: held.weight }
        });
        SavedWeighted { version: VERSION, budget: self.budget(), entries: entries.collect() }
            .serialize(serializer)
    }
}

impl<'de, K, V, S> Deserialize<'de> for WeightedCache<K, V, S>
where
    K: Deserialize<'de> + Hash + Eq,
    V: Deserialize<'de>,
    S: BuildHasher + Default,
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let SavedWeighted { version, budget, entries } = SavedWeighted::deserialize(deserializer)?;
        check_version(version)?;
        if entries.iter().map(|entry| u128::from(entry.weight)).sum::<u128>() > budget.into() {
            return Err(Error::custom("the saved cache's entries weigh more than its budget"));
        }
        let mut cache = Self::with_hasher(budget, S::default());
        for (position, WeightedEntry { key, value, priority, pinned, weight }) in (0..).zip(entries)
        {
            let stored = cache.offer(key, value, Weight(weight), Priority(priority));
            if !stored.is_ok_and(|old| old.replaced.is_none()) {
                return Err(Error::custom(REPEATED));
            }
            cache.set_pinned(position, pinned);
        }
        Ok(cache)
    }
}
