//! What every cache owes, whatever its policy.
//!
//! Nobody knows what such a cache holds. What is known is what it *may* hold: each key that was put,
//! and has not been removed or reported missing since.

use std::collections::HashMap;

use grimoire_common::words::plural;

use crate::LabHasher;
use crate::script::{Answer, Call, key_of};
use crate::subject::Problem;

/// An empty cache of this capacity must keep a key that is put this many times in a row. That leaves
/// room for shards, and for admission by chance or on second sight.
pub(crate) const ROOMY: usize = 16;
pub(crate) const INSISTENT_PUTS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Duty {
    LastValue,
    StaysGone,
    Capacity,
    Len,
    KeepsSomething,
}

#[derive(Default)]
pub struct Duties {
    capacity: usize,
    possible: HashMap<u64, Entry, LabHasher>,
    /// The last value of each key that was reported missing. ARC and 2Q keep such ghosts, and some
    /// hand the value to `remove`.
    ghosts: HashMap<u64, u64, LabHasher>,
    count: Count,
    /// The key of the latest puts, and how many of them came in a row.
    insisted_on: (u64, usize),
    /// What `len` last answered.
    pub(crate) len: usize,
}

struct Entry {
    value: u64,
    /// The `Count::number` under which it was last found.
    counted_in: u64,
}

/// The different keys found since the last `put`, `resize` or `len`. No key arrives in that time.
#[derive(Default)]
struct Count {
    number: u64,
    found: usize,
    /// What `len` answered, if it began this count.
    len: Option<usize>,
}

fn broken<T>(duty: Duty, how: String) -> Result<T, Problem> {
    Err(Problem::Duty(duty, how))
}

/// For a key that was found, with its `value` if the call shows one.
fn is_last_put(key: u64, value: Option<u64>, last: Option<u64>) -> Result<(), Problem> {
    match (value, last) {
        (_, None) => broken(
            Duty::StaysGone,
            format!("key {key} is found, though it is gone or was never put"),
        ),
        (Some(value), Some(last)) if value != last => broken(
            Duty::LastValue,
            format!("key {key} has the value {value}, and the last one put is {last}"),
        ),
        _ => Ok(()),
    }
}

impl Duties {
    pub(crate) fn judge(&mut self, call: &Call, answer: Option<Answer>) -> Result<(), Problem> {
        let key = call.name().map_or(0, key_of);
        match (call, answer) {
            (Call::New(capacity), _) => *self = Self { capacity: *capacity, ..Self::default() },
            (Call::Put { value, .. }, _) => {
                self.possible.insert(key, Entry { value: *value, counted_in: 0 });
                self.ghosts.remove(&key);
                let (latest, times) = self.insisted_on;
                self.insisted_on = (key, if latest == key { times + 1 } else { 1 });
                self.start_count(None);
                return Ok(());
            }
            (Call::Resize(capacity), _) => {
                self.capacity = *capacity;
                self.start_count(None);
            }
            (Call::Clear, _) => (self.possible, self.ghosts) = Default::default(),
            (Call::Remove(_), Some(Answer::Value(value))) => self.removed(key, value)?,
            (_, Some(Answer::Entry(None))) => self.listed(&[])?,
            (_, Some(Answer::Value(None) | Answer::Flag(false))) => self.missing(key)?,
            (_, Some(Answer::Flag(true))) => self.found(key, None)?,
            (_, Some(Answer::Value(value))) => self.found(key, value)?,
            (_, Some(Answer::Entry(Some((key, value))))) => {
                self.found(key, Some(value))?;
                self.possible.remove(&key);
            }
            (_, Some(Answer::Len(len))) => self.counted(len)?,
            (_, Some(Answer::Keys(keys))) => self.listed(&keys)?,
            _ => {}
        }
        self.insisted_on.1 = 0;
        Ok(())
    }

    fn start_count(&mut self, len: Option<usize>) {
        self.count = Count { number: self.count.number + 1, found: 0, len };
    }

    fn missing(&mut self, key: u64) -> Result<(), Problem> {
        let (latest, times) = self.insisted_on;
        let had_room = self.capacity >= ROOMY && self.possible.len() == 1;
        if had_room && latest == key && times >= INSISTENT_PUTS {
            return broken(
                Duty::KeepsSomething,
                format!("key {key} is missing, though nothing else is held"),
            );
        }
        self.ghosts.extend(self.possible.remove(&key).map(|entry| (key, entry.value)));
        Ok(())
    }

    fn found(&mut self, key: u64, value: Option<u64>) -> Result<(), Problem> {
        is_last_put(key, value, self.possible.get(&key).map(|entry| entry.value))?;
        let entry = self.possible.get_mut(&key).expect("it was put");
        let count = &mut self.count;
        count.found += usize::from(entry.counted_in != count.number);
        entry.counted_in = count.number;
        let keys = || plural(count.found, "key");
        match count.len {
            _ if count.found > self.capacity => broken(
                Duty::Capacity,
                format!("it has shown {} at once, at capacity {}", keys(), self.capacity),
            ),
            Some(len) if count.found > len => {
                broken(Duty::Len, format!("it has shown {} since len answered {len}", keys()))
            }
            _ => Ok(()),
        }
    }

    fn removed(&mut self, key: u64, value: Option<u64>) -> Result<(), Problem> {
        if value.is_none() {
            self.missing(key)?;
        }
        let last = self.possible.remove(&key).map(|entry| entry.value).or(self.ghosts.remove(&key));
        if value.is_some() { is_last_put(key, value, last) } else { Ok(()) }
    }

    fn counted(&mut self, len: usize) -> Result<(), Problem> {
        if len > self.capacity {
            return broken(Duty::Capacity, format!("len is {len}, at capacity {}", self.capacity));
        } else if len > self.possible.len() {
            return broken(
                Duty::Len,
                format!(
                    "len is {len}, and at most {} can be found",
                    plural(self.possible.len(), "key")
                ),
            );
        }
        self.len = len;
        self.start_count(Some(len));
        Ok(())
    }

    fn listed(&mut self, keys: &[u64]) -> Result<(), Problem> {
        keys.iter().try_for_each(|&key| self.found(key, None))?;
        let mut unlisted = std::mem::take(&mut self.possible);
        for key in keys {
            let Some(entry) = unlisted.remove(key) else {
                return broken(Duty::Len, format!("key {key} is listed twice"));
            };
            self.possible.insert(*key, entry);
        }
        self.ghosts.extend(unlisted.into_iter().map(|(key, entry)| (key, entry.value)));
        Ok(())
    }
}
