//! The rules on two maps, with O(log n) calls. An LRU cache is a Grimoire of one power.
//!
//! It shares no code with the library, not even the test for a valid name. `Linear` is the rules
//! as they read, and every check of `Linear` holds the two against each other.

use std::collections::BTreeMap;

use compact_str::CompactString;
use grimoire_cache::Refusal;
use indexmap::IndexMap;

use crate::LabHasher;
use crate::script::{Answer, Call, key_of};

#[derive(Clone)]
pub struct Oracle {
    capacity: usize,
    clock: u64,
    /// The order of this map does not depend on the hasher.
    spells: IndexMap<CompactString, Entry, LabHasher>,
    /// By power and last use, so the first is the candidate.
    unbound: BTreeMap<(u64, u64), CompactString>,
}

#[derive(Clone, Copy)]
struct Entry {
    spell: Held,
    last_use: u64,
    /// Only a plain cache has one.
    value: u64,
}

/// A spell, apart from its name and its last use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Held {
    pub power: u64,
    pub charges: u64,
    pub bound: bool,
}

/// What a successful prepare did.
#[derive(Debug, PartialEq)]
pub enum Effect {
    Stored,
    Replaced,
    Evicted(CompactString, Held),
}

impl Oracle {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, clock: 0, spells: IndexMap::default(), unbound: BTreeMap::new() }
    }

    /// Makes any call. `new` has no answer.
    pub fn answer(&mut self, call: &Call) -> Option<Answer> {
        Some(match call {
            Call::New(capacity) => {
                *self = Self::new(*capacity);
                return None;
            }
            Call::Prepare { name, power, charges } => {
                Answer::Flag(self.prepare(name, *power, *charges).is_ok())
            }
            Call::Cast(name) => Answer::Charges(self.cast(name)),
            Call::Bind(name) => Answer::Flag(self.edit(name, false, |s| s.bound = true).is_some()),
            Call::Unbind(name) => {
                Answer::Flag(self.edit(name, false, |s| s.bound = false).is_some())
            }
            Call::Held => {
                let mut names: Vec<String> = self.spells.keys().map(ToString::to_string).collect();
                names.sort_unstable();
                Answer::Names(names)
            }
            Call::Put { key, value } => {
                self.put(key, *value);
                Answer::Done
            }
            Call::Get(key) => {
                Answer::Value(self.edit(key, true, |_| ()).and_then(|_| self.value(key)))
            }
            Call::Remove(key) => Answer::Value(self.remove(key)),
            Call::Len => Answer::Len(self.len()),
            Call::Peek(key) => Answer::Value(self.value(key)),
            Call::Contains(key) => Answer::Flag(self.spells.contains_key(key)),
            Call::PopOldest => Answer::Entry(self.pop_oldest()),
            Call::Resize(capacity) => {
                self.capacity = *capacity;
                (*capacity..self.len()).for_each(|_| _ = self.pop_oldest());
                Answer::Done
            }
            Call::Clear => {
                *self = Self::new(self.capacity);
                Answer::Done
            }
            Call::KeysOldestFirst => {
                Answer::Keys(self.unbound.values().map(|key| key_of(key)).collect())
            }
            Call::Duplicate => Answer::Done,
        })
    }

    pub fn prepare(&mut self, name: &str, power: u64, charges: u64) -> Result<Effect, Refusal> {
        if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_lowercase()) {
            return Err(Refusal::BadName);
        } else if power == 0 {
            return Err(Refusal::ZeroPower);
        } else if charges == 0 {
            return Err(Refusal::ZeroCharges);
        }
        self.store(name, power, charges)
    }

    /// `None` at capacity 0.
    pub fn put(&mut self, key: &str, value: u64) -> Option<Effect> {
        let effect = self.store(key, 1, 1).ok()?;
        self.spells[key].value = value;
        Some(effect)
    }

    fn value(&self, key: &str) -> Option<u64> {
        Some(self.spells.get(key)?.value)
    }

    fn remove(&mut self, key: &str) -> Option<u64> {
        let Entry { spell, last_use, value } = self.spells.swap_remove(key)?;
        self.unbound.remove(&(spell.power, last_use));
        Some(value)
    }

    fn pop_oldest(&mut self) -> Option<(u64, u64)> {
        let key = self.candidate()?.clone();
        Some((key_of(&key), self.remove(&key)?))
    }

    fn store(&mut self, name: &str, power: u64, charges: u64) -> Result<Effect, Refusal> {
        if self.edit(name, true, |spell| *spell = Held { power, charges, ..*spell }).is_some() {
            return Ok(Effect::Replaced);
        }
        let mut effect = Effect::Stored;
        if self.len() == self.capacity {
            let candidate = self.unbound.first_entry().ok_or(Refusal::AllBound)?;
            if candidate.key().0 > power {
                return Err(Refusal::TooWeak);
            }
            let victim = candidate.remove();
            let Entry { spell, .. } =
                self.spells.swap_remove(&victim).expect("an unbound spell is held");
            effect = Effect::Evicted(victim, spell);
        }
        self.clock += 1;
        self.spells.insert(
            name.into(),
            Entry { spell: Held { power, charges, bound: false }, last_use: self.clock, value: 0 },
        );
        self.unbound.insert((power, self.clock), name.into());
        Ok(effect)
    }

    fn cast(&mut self, name: &str) -> Option<u64> {
        let left = self.edit(name, true, |spell| spell.charges -= 1)?.charges;
        if left == 0 {
            self.spells.swap_remove(name);
        }
        Some(left)
    }

    /// Changes a spell if it is held, and keeps `unbound` in step.
    fn edit(&mut self, name: &str, is_use: bool, change: impl FnOnce(&mut Held)) -> Option<Held> {
        let Entry { spell, last_use, .. } = self.spells.get_mut(name)?;
        let listed = self.unbound.remove(&(spell.power, *last_use));
        change(spell);
        if is_use {
            self.clock += 1;
            *last_use = self.clock;
        }
        if !spell.bound && spell.charges > 0 {
            self.unbound.insert((spell.power, *last_use), listed.unwrap_or_else(|| name.into()));
        }
        Some(*spell)
    }

    pub fn peek(&self, name: &str) -> Option<Held> {
        self.spells.get(name).map(|entry| entry.spell)
    }

    pub fn len(&self) -> usize {
        self.spells.len()
    }

    pub fn is_empty(&self) -> bool {
        self.spells.is_empty()
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    pub fn candidate(&self) -> Option<&CompactString> {
        self.unbound.first_key_value().map(|(_, name)| name)
    }

    pub fn candidate_power(&self) -> Option<u64> {
        self.unbound.first_key_value().map(|(&(power, _), _)| power)
    }

    /// Every spell, in an order that depends only on the calls so far.
    pub fn spells(&self) -> impl Iterator<Item = (&CompactString, Held)> {
        self.spells.iter().map(|(name, entry)| (name, entry.spell))
    }

    /// Every spell, from the one used longest ago.
    pub fn by_age(&self) -> Vec<(CompactString, Held)> {
        let mut entries = Vec::from_iter(&self.spells);
        entries.sort_unstable_by_key(|(_, entry)| entry.last_use);
        entries.into_iter().map(|(name, entry)| (name.clone(), entry.spell)).collect()
    }

    /// How many uses have passed since that of the spell used longest ago.
    pub fn greatest_age(&self) -> u64 {
        self.spells.values().map(|entry| self.clock - entry.last_use).max().unwrap_or(0)
    }

    /// The names, in the order of `spells`.
    pub fn names(&self) -> Vec<CompactString> {
        self.spells.keys().cloned().collect()
    }

    /// One of `names`. O(1).
    pub fn name_at(&self, index: usize) -> Option<&CompactString> {
        self.spells.get_index(index).map(|(name, _)| name)
    }
}
