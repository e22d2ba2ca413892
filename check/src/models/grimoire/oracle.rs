//! The *oracle* is the reference model of a Grimoire. It is built on two maps, and a call takes O(log n).
//!
//! The oracle shares no code with the library, not even the test for a valid name. `Linear` follows the
//! written rules literally, so every check of `Linear` also tests the oracle.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use compact_str::CompactString;
use grimoire_cache::Refusal;
use indexmap::IndexMap;

use super::calls::GrimoireVerb;
use crate::api::hashers::LabHasher;
use crate::models::state::{Held, Outcome, State};
use crate::script::{Answer, Call, Key};

#[derive(Clone, Default)]
pub struct Oracle {
    capacity: usize,
    clock: u64,
    /// The order of this map does not depend on the hasher.
    spells: IndexMap<CompactString, Entry, LabHasher>,
    /// Places in `spells`, by power and last use, so the first is the candidate.
    unbound: BTreeMap<(u64, u64), usize>,
}

#[derive(Clone, Copy)]
struct Entry {
    spell: Held,
    last_use: u64,
}

/// What a successful prepare did.
#[derive(Debug, PartialEq)]
pub enum Effect {
    Stored,
    Replaced,
    Evicted(CompactString, Held),
}

impl Oracle {
    pub fn prepare(&mut self, name: &str, power: u64, charges: u64) -> Result<Effect, Refusal> {
        if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_lowercase()) {
            return Err(Refusal::BadName);
        } else if power == 0 {
            return Err(Refusal::ZeroPower);
        } else if charges == 0 {
            return Err(Refusal::ZeroCharges);
        }
        if self.use_spell(name, |spell| *spell = Held { power, charges, ..*spell }).is_some() {
            return Ok(Effect::Replaced);
        }
        let entry =
            Entry { spell: Held { power, charges, bound: false }, last_use: self.clock + 1 };
        let (place, effect) = if self.count() < self.capacity {
            (self.spells.insert_full(name.into(), entry).0, Effect::Stored)
        } else {
            let candidate = self.unbound.first_entry().ok_or(Refusal::AllBound)?;
            if candidate.key().0 > power {
                return Err(Refusal::TooWeak);
            }
            let place = candidate.remove();
            let victim = self.spells.replace_index(place, name.into()).expect("the name is new");
            (
                place,
                Effect::Evicted(victim, std::mem::replace(&mut self.spells[place], entry).spell),
            )
        };
        self.clock += 1;
        self.unbound.insert((power, self.clock), place);
        Ok(effect)
    }

    fn cast(&mut self, name: &str) -> Option<u64> {
        let place = self.use_spell(name, |spell| spell.charges -= 1)?;
        let left = self.spells[place].spell.charges;
        if left == 0 {
            self.spells.swap_remove_index(place);
            if let Some((_, moved)) = self.spells.get_index(place).filter(|it| !it.1.spell.bound) {
                self.unbound.insert((moved.spell.power, moved.last_use), place);
            }
        }
        Some(left)
    }

    /// Changes and uses a spell if it is held, keeps `unbound` in step, and returns its place.
    fn use_spell(&mut self, name: &str, change: impl FnOnce(&mut Held)) -> Option<usize> {
        let (place, _, Entry { spell, last_use }) = self.spells.get_full_mut(name)?;
        if !spell.bound {
            self.unbound.remove(&(spell.power, *last_use));
        }
        change(spell);
        self.clock += 1;
        *last_use = self.clock;
        if !spell.bound && spell.charges > 0 {
            self.unbound.insert((spell.power, *last_use), place);
        }
        Some(place)
    }

    pub fn spells(&self) -> impl Iterator<Item = (&CompactString, Held)> {
        self.spells.iter().map(|(name, entry)| (name, entry.spell))
    }

    fn set_bound(&mut self, name: &str, bound: bool) -> Answer {
        let Some((place, _, Entry { spell, last_use })) = self.spells.get_full_mut(name) else {
            return Answer::Flag(false);
        };
        match (std::mem::replace(&mut spell.bound, bound), bound) {
            (false, true) => _ = self.unbound.remove(&(spell.power, *last_use)),
            (true, false) => _ = self.unbound.insert((spell.power, *last_use), place),
            _ => {}
        }
        Answer::Flag(true)
    }
}

impl State for Oracle {
    #[inline]
    fn step(&mut self, call: &Call) -> Outcome {
        let (name, [first, second]) = (call.key.name(), call.numbers);
        match GrimoireVerb::of(call) {
            GrimoireVerb::New => {
                *self = Self { capacity: first as usize, ..Self::default() };
                Answer::Done.into()
            }
            GrimoireVerb::Prepare => match self.prepare(name, first, second) {
                Ok(Effect::Evicted(victim, _)) => {
                    Outcome { answer: Answer::Flag(true), forgotten: Some(victim.into()) }
                }
                effect => Answer::Flag(effect.is_ok()).into(),
            },
            GrimoireVerb::Cast => {
                let left = self.cast(name);
                let forgotten = (left == Some(0)).then(|| call.key.clone());
                Outcome { answer: Answer::Charges(left), forgotten }
            }
            GrimoireVerb::Bind => self.set_bound(name, true).into(),
            GrimoireVerb::Unbind => self.set_bound(name, false).into(),
            GrimoireVerb::Held => {
                let mut names: Vec<String> = self.spells.keys().map(ToString::to_string).collect();
                names.sort_unstable();
                Answer::Names(names).into()
            }
        }
    }

    fn count(&self) -> usize {
        self.spells.len()
    }

    fn capacity(&self) -> usize {
        self.capacity
    }

    fn peek(&self, key: &Key) -> Option<Held> {
        self.spells.get(key.name().as_str()).map(|entry| entry.spell)
    }

    fn key_at(&self, index: usize) -> Option<Key> {
        self.spells.get_index(index).map(|(name, _)| name.clone().into())
    }

    fn candidate(&self) -> Option<Key> {
        self.key_at(*self.unbound.first_key_value()?.1)
    }

    fn candidate_power(&self) -> Option<u64> {
        self.unbound.first_key_value().map(|(&(power, _), _)| power)
    }

    fn greatest_age(&self) -> u64 {
        self.spells.values().map(|entry| self.clock - entry.last_use).max().unwrap_or(0)
    }

    fn digest(&self) -> u64 {
        let mut entries = Vec::from_iter(&self.spells);
        entries.sort_unstable_by_key(|(_, entry)| entry.last_use);
        let digest = |before: u64, (name, entry): (&CompactString, &Entry)| {
            LabHasher::default().hash_one((before, name, entry.spell))
        };
        entries.into_iter().fold(self.capacity as u64, digest)
    }

    fn cloned(&self) -> Box<dyn State> {
        Box::new(self.clone())
    }
}
