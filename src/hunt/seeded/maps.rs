//! A Grimoire on std's B-tree maps, into which one cliff can be planted. Without a cliff, it scales well.

use std::cell::Cell;
use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, RandomState};
use std::hint::black_box;

use grimoire_cache::{Grimoire, Name, Prepared, Refusal, Spell};

use super::cliffs::SeededCliff::{self, *};

thread_local! {
    /// How many spells the cliffs have looked at, for tests that count cost.
    pub(super) static LOOKED_AT: Cell<u64> = const { Cell::new(0) };
    /// How many comparisons the order has taken, which is what the control's calls cost.
    #[cfg(test)]
    pub(super) static COMPARED: Cell<u64> = const { Cell::new(0) };
}

/// A power and a last use.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Rank(u64, u64);

impl Ord for Rank {
    fn cmp(&self, other: &Self) -> Ordering {
        #[cfg(test)]
        COMPARED.set(COMPARED.get() + 1);
        (self.0, self.1).cmp(&(other.0, other.1))
    }
}

impl PartialOrd for Rank {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[derive(Clone, Default)]
pub(super) struct Maps {
    capacity: usize,
    clock: u64,
    /// Each spell and its last use.
    spells: BTreeMap<String, (Spell, u64)>,
    unbound: BTreeMap<Rank, String>,
    cliff: Option<SeededCliff>,
    /// State that only the planted cliffs use.
    deferred_work: usize,
    marked: String,
    leaked: Vec<u64>,
    levels: BTreeSet<u64>,
}

impl Maps {
    pub(super) fn with(cliff: Option<SeededCliff>, capacity: usize) -> Self {
        let head_start = RandomState::new().hash_one(()) as usize % (capacity / 4 + 1);
        let deferred_work = if cliff == Some(SweepsAtRandom) { head_start } else { 0 };
        Self { cliff, capacity, deferred_work, ..Self::default() }
    }

    fn has(&self, cliff: SeededCliff) -> bool {
        self.cliff == Some(cliff)
    }

    fn look_at(&self, spells: usize) {
        let looked_at = self.spells.values().take(spells).map(black_box).count();
        LOOKED_AT.set(LOOKED_AT.get() + looked_at as u64);
    }

    fn edit(&mut self, name: &str, is_use: bool, change: impl FnOnce(&mut Spell)) -> Option<Spell> {
        let hashed = match self.cliff.filter(|_| name.len() > 32) {
            Some(HashesPrefix) => Some(name[..32].to_owned()),
            Some(HashesEnds) => Some([&name[..16], &name[name.len() - 16..]].concat()),
            _ => None,
        };
        if hashed.is_some_and(|it| std::mem::replace(&mut self.marked, it) == self.marked) {
            self.look_at(self.len());
        }
        let (spell, used) = self.spells.get_mut(name)?;
        let listed = self.unbound.remove(&Rank(spell.power, *used));
        change(spell);
        if is_use {
            self.clock += 1;
            *used = self.clock;
        }
        if !spell.bound && spell.charges > 0 {
            self.unbound
                .insert(Rank(spell.power, *used), listed.unwrap_or_else(|| name.to_owned()));
        }
        Some(*spell)
    }

    fn evict_for(&mut self, name: &str, power: u64) -> Result<Prepared, Refusal> {
        match self.cliff {
            Some(WalksPastBound) => self.look_at(self.len() - self.unbound.len()),
            Some(ScansGhosts) if self.marked == name => self.look_at(self.len()),
            Some(DefersHits) => {
                let hits = std::mem::take(&mut self.deferred_work);
                self.look_at(hits);
            }
            _ => {}
        }
        let candidate = self.unbound.first_entry().ok_or(Refusal::AllBound)?;
        if candidate.key().0 > power {
            match self.cliff {
                Some(RescansBeforeRefusing) => self.look_at(self.len()),
                Some(RemembersRefused) => self.leaked.push(power),
                _ => {}
            }
            return Err(Refusal::TooWeak);
        }
        let (victim, (spell, _)) =
            self.spells.remove_entry(&candidate.remove()).expect("it is held");
        match self.cliff {
            Some(SweepsTombstones | SweepsAtRandom) if self.deferred_work >= self.capacity / 2 => {
                self.deferred_work = 0;
                self.look_at(self.len());
            }
            Some(SweepsTombstones | SweepsAtRandom) => self.deferred_work += 1,
            Some(ScansGhosts) => self.marked.clone_from(&victim),
            Some(KeepsTickets) => self.leaked.clear(),
            _ => {}
        }
        Ok(Prepared::Evicted(Name::new(&victim).expect("it was checked"), spell))
    }

    /// After a prepare that succeeded.
    fn note_power(&mut self, power: u64) {
        match self.cliff {
            Some(KeepsLevels) => _ = self.levels.insert(power),
            Some(RetiresQueue) => match self.levels.first() {
                Some(&queued) if power > queued => {}
                Some(&queued) if power == queued => self.deferred_work += 1,
                _ => {
                    let queued = std::mem::take(&mut self.deferred_work);
                    self.look_at(queued);
                    self.levels = BTreeSet::from([power]);
                }
            },
            _ => {}
        }
    }
}

impl Grimoire for Maps {
    fn new(capacity: usize) -> Self {
        Self::with(None, capacity)
    }

    fn try_prepare(&mut self, name: &str, power: u64, charges: u64) -> Result<Prepared, Refusal> {
        Refusal::check_arguments(name, power, charges)?;
        let mut prepared = Prepared::Replaced;
        if self.edit(name, true, |spell| (spell.power, spell.charges) = (power, charges)).is_none()
        {
            let is_full = self.len() == self.capacity;
            prepared = if is_full { self.evict_for(name, power)? } else { Prepared::Stored };
            self.clock += 1;
            self.spells.insert(name.to_owned(), (Spell::new(power, charges), self.clock));
            self.unbound.insert(Rank(power, self.clock), name.to_owned());
        }
        self.note_power(power);
        Ok(prepared)
    }

    fn cast(&mut self, name: &str) -> Option<u64> {
        let left = self.edit(name, true, |spell| spell.charges -= 1)?.charges;
        if left == 0 {
            self.spells.remove(name);
        }
        match (self.cliff, left) {
            (Some(LastChargeShifts), 0) => self.look_at(self.len() / 2),
            (Some(ShrinksAtAQuarter), 0)
                if self.len() == self.capacity / 4 && self.deferred_work == 0 =>
            {
                self.deferred_work = 1;
                self.look_at(self.len());
            }
            (Some(SlotsLeak), 0) | (Some(KeepsTickets), 1..) => self.leaked.push(self.clock),
            (Some(DefersHits), 1..) => self.deferred_work += 1,
            (Some(CastAfterBinding), _) if self.marked == name => self.look_at(self.len()),
            _ => {}
        }
        Some(left)
    }

    fn bind(&mut self, name: &str) -> bool {
        if self.has(CastAfterBinding) {
            name.clone_into(&mut self.marked);
        }
        self.edit(name, false, |spell| spell.bound = true).is_some()
    }

    fn unbind(&mut self, name: &str) -> bool {
        if self.has(UnbindingWalks) && self.peek(name).is_some_and(|spell| spell.bound) {
            self.look_at(self.unbound.len());
        }
        self.edit(name, false, |spell| spell.bound = false).is_some()
    }

    fn held(&self) -> Vec<String> {
        self.spells.keys().cloned().collect()
    }

    fn peek(&self, name: &str) -> Option<Spell> {
        self.spells.get(name).map(|&(spell, _)| spell)
    }

    fn len(&self) -> usize {
        self.spells.len()
    }

    fn capacity(&self) -> usize {
        self.capacity
    }
}
