//! What every cache owes, whatever its policy.
//!
//! Nobody knows what such a cache holds. What is known is what it *may* hold: each key that was put,
//! and has not been removed or reported missing since.

use std::collections::HashMap;

use grimoire_common::words::plural;
use indexmap::IndexSet;

use super::lru::LRU;
use super::plain::calls::{PlainVerb, put};
use super::plain::model::{INSISTENT_PUTS, ROOMY, WITHIN_CAPACITY, take_census};
use crate::dice::Dice;
use crate::failure::Problem;
use crate::hashers::LabHasher;
use crate::model::Model;
use crate::referee::{Referee, Standard};
use crate::scribe::Scribe;
use crate::script::{Answer, Call, Key};

const LAST_VALUE: &str = "A key has no value but the last one put.";
const STAYS_GONE: &str =
    "A key that was removed, or reported missing, stays gone until it is put again.";
const LEN: &str = "len is the number of keys that can be found.";
const KEEPS_SOMETHING: &str = "An empty cache with room keeps a key that is put again and again.";

/// Its scripts are written as for an LRU cache, which is a fair guess at what it holds.
pub(super) const ANY: Model = Model {
    keeps_lru_order: false,
    duties: Some(|| Referee::new(Duties::default())),
    end_phase,
    end,
    end_briefly: |scribe, _| end(scribe, true),
    ..LRU
};

fn end_phase(scribe: &mut Scribe, dice: &mut Dice) {
    // A census is as long as the script so far.
    if scribe.calls.len() < 1000 && dice.one_in(4) {
        take_census(scribe, every_key_put(scribe));
    }
}

/// The other ending empties the cache and insists on one key, which it must keep whatever it has
/// been through.
fn end(scribe: &mut Scribe, the_other: bool) {
    let keys = every_key_put(scribe);
    take_census(scribe, keys.clone());
    if the_other && scribe.state.capacity() >= ROOMY {
        scribe.write_all(keys.into_iter().map(|key| PlainVerb::Remove.on(key)));
        let key = scribe.filler(Key::Number);
        scribe.write_all(vec![put(key.clone()); INSISTENT_PUTS]);
        scribe.write(PlainVerb::Remove.on(key));
    }
}

fn every_key_put(scribe: &Scribe) -> Vec<Key> {
    let puts = scribe.calls.iter().filter(|call| PlainVerb::of(call) == PlainVerb::Put);
    let keys: IndexSet<u64, LabHasher> = puts.map(|call| call.key.number()).collect();
    keys.into_iter().map(Key::Number).collect()
}

#[derive(Default)]
struct Duties {
    capacity: usize,
    possible: HashMap<u64, Entry, LabHasher>,
    /// The last value of each key that was reported missing. ARC and 2Q keep such ghosts, and some
    /// hand the value to `remove`.
    ghosts: HashMap<u64, u64, LabHasher>,
    count: Count,
    /// The key of the latest puts, and how many of them came in a row.
    insisted_on: (u64, usize),
    /// What `len` last answered.
    len: usize,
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

fn broken<T>(duty: &'static str, how: String) -> Result<T, Problem> {
    Err(Problem::Duty(duty, how))
}

/// For a key that was found, with its `value` if the call shows one.
fn is_last_put(key: u64, value: Option<u64>, last: Option<u64>) -> Result<(), Problem> {
    match (value, last) {
        (_, None) => {
            broken(STAYS_GONE, format!("key {key} is found, though it is gone or was never put"))
        }
        (Some(value), Some(last)) if value != last => broken(
            LAST_VALUE,
            format!("key {key} has the value {value}, and the last one put is {last}"),
        ),
        _ => Ok(()),
    }
}

impl Standard for Duties {
    fn judge(&mut self, call: &Call, answer: Answer) -> Result<usize, Problem> {
        let (key, number) = (call.key.number(), call.numbers[0]);
        match PlainVerb::of(call) {
            PlainVerb::New => *self = Self { capacity: number as usize, ..Self::default() },
            PlainVerb::Put => {
                self.possible.insert(key, Entry { value: number, counted_in: 0 });
                self.ghosts.remove(&key);
                let (latest, times) = self.insisted_on;
                self.insisted_on = (key, if latest == key { times + 1 } else { 1 });
                self.start_count(None);
                return Ok(self.len);
            }
            PlainVerb::Remove => {
                self.removed(key, if let Answer::Value(value) = answer { value } else { None })?
            }
            PlainVerb::Resize => {
                self.capacity = number as usize;
                self.start_count(None);
            }
            PlainVerb::Clear => (self.possible, self.ghosts) = Default::default(),
            PlainVerb::Duplicate => {}
            PlainVerb::Get
            | PlainVerb::Peek
            | PlainVerb::Contains
            | PlainVerb::Len
            | PlainVerb::PopOldest
            | PlainVerb::KeysOldestFirst => self.shown(key, answer)?,
        }
        self.insisted_on.1 = 0;
        Ok(self.len)
    }
}

impl Duties {
    /// Takes in what an answer shows of the cache.
    fn shown(&mut self, key: u64, answer: Answer) -> Result<(), Problem> {
        match answer {
            _ if answer.is_no() => self.missing(key),
            Answer::Value(value) => self.found(key, value),
            Answer::Entry(None) => self.listed(&[]),
            Answer::Entry(Some((key, value))) => {
                self.found(key, Some(value)).map(|()| _ = self.possible.remove(&key))
            }
            Answer::Len(len) => self.counted(len),
            Answer::Keys(keys) => self.listed(&keys),
            _ => self.found(key, None),
        }
    }

    fn start_count(&mut self, len: Option<usize>) {
        self.count = Count { number: self.count.number + 1, found: 0, len };
    }

    fn missing(&mut self, key: u64) -> Result<(), Problem> {
        let (latest, times) = self.insisted_on;
        let had_room = self.capacity >= ROOMY && self.possible.len() == 1;
        if had_room && latest == key && times >= INSISTENT_PUTS {
            return broken(
                KEEPS_SOMETHING,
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
                WITHIN_CAPACITY,
                format!("it has shown {} at once, at capacity {}", keys(), self.capacity),
            ),
            Some(len) if count.found > len => {
                broken(LEN, format!("it has shown {} since len answered {len}", keys()))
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
            return broken(WITHIN_CAPACITY, format!("len is {len}, at capacity {}", self.capacity));
        } else if len > self.possible.len() {
            let keys = plural(self.possible.len(), "key");
            return broken(LEN, format!("len is {len}, and at most {keys} can be found"));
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
                return broken(LEN, format!("key {key} is listed twice"));
            };
            self.possible.insert(*key, entry);
        }
        self.ghosts.extend(unlisted.into_iter().map(|(key, entry)| (key, entry.value)));
        Ok(())
    }
}
