//! The rules on two maps, with O(log n) calls.
//!
//! It shares no code with the library, not even the test for a valid name. `Linear` is the rules
//! as they read, and every check of `Linear` holds the two against each other.

use std::collections::BTreeMap;

use compact_str::CompactString;
use grimoire_cache::Refusal;
use indexmap::IndexMap;

use crate::LabHasher;
use crate::script::{Answer, Call};

#[derive(Clone)]
pub struct Oracle {
    capacity: usize,
    clock: u64,
    /// Each spell and its last use. The order of this map does not depend on the hasher.
    spells: IndexMap<CompactString, (Held, u64), LabHasher>,
    /// By power and last use, so the first is the candidate.
    unbound: BTreeMap<(u64, u64), CompactString>,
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
            let (spell, _) = self.spells.swap_remove(&victim).expect("an unbound spell is held");
            effect = Effect::Evicted(victim, spell);
        }
        self.clock += 1;
        self.spells.insert(name.into(), (Held { power, charges, bound: false }, self.clock));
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
        let (spell, used) = self.spells.get_mut(name)?;
        let listed = self.unbound.remove(&(spell.power, *used));
        change(spell);
        if is_use {
            self.clock += 1;
            *used = self.clock;
        }
        if !spell.bound && spell.charges > 0 {
            self.unbound.insert((spell.power, *used), listed.unwrap_or_else(|| name.into()));
        }
        Some(*spell)
    }

    pub fn peek(&self, name: &str) -> Option<Held> {
        self.spells.get(name).map(|&(spell, _)| spell)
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
        self.spells.iter().map(|(name, &(spell, _))| (name, spell))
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
