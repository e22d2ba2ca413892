//! A Grimoire with deliberate bugs, for testing the checker. Each bug is switched on by naming a `Fault`.

use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::BuildHasher;

use compact_str::{CompactString, ToCompactString};
use grimoire_cache::{Grimoire, Name, Prepared, Refusal, Spell};

use super::fault::Fault::{self, *};
use super::orders::{Heap, Index, List, Order, Rank};
use crate::api::contender::Contender;
use crate::api::hashers::LabHasher;
use crate::models::grimoire::calls::GrimoireVerb as Verb;

impl Fault {
    /// A Grimoire with this fault and no other.
    pub fn contender(self) -> Contender {
        match self {
            Self::MissedUnlink => contender::<List>(Some(self)),
            Self::HeapSiftsOneWay => contender::<Heap>(Some(self)),
            _ => contender::<Index>(Some(self)),
        }
    }
}

pub(super) fn contender<O: Order>(fault: Option<Fault>) -> Contender {
    let make = move |colliding| move |capacity| Faulty::<O>::with(fault, colliding, capacity);
    let (name, slip) = fault.map(|fault| (fault.name(), fault.words())).unwrap_or_default();
    let contender = Contender::made_by(&name, slip, make(false)).with_colliding_made_by(make(true));
    // The faulty type is private, so a finding's test names a public one in order to compile.
    contender.adopted_as("grimoire_cache::Recommended")
}

/// In a cell, so that a fault can change it during a read.
struct Faulty<O>(RefCell<Inner<O>>);

#[derive(Clone, Default)]
struct Inner<O> {
    fault: Option<Fault>,
    colliding: bool,
    capacity: usize,
    clock: u64,
    counts: Counts,
    by_key: HashMap<CompactString, usize, LabHasher>,
    slots: Vec<Slot>,
    free: Vec<usize>,
    /// The unbound spells.
    order: O,
}

/// The counters that trigger the faults of scale.
#[derive(Clone, Default)]
struct Counts {
    evictions: u64,
    uses_since_eviction: u64,
    refusals_in_a_row: u64,
    misses_in_a_row: u64,
    /// The name that was last missed, and how often in a row.
    same_miss: (CompactString, u64),
    bound: usize,
    most_spells: usize,
    has_emptied: bool,
    /// The most spells since the count last fell to a quarter, and how many such falls were from 4,096 or more.
    peak: usize,
    falls: u64,
    /// How often it has grown from 8 spells to 1,000, and whether it has yet to shrink again.
    swings: u64,
    is_large: bool,
    /// How many calls in a row have followed the cycle that the fault waits for.
    calls_in_cycle: usize,
    has_lost_a_place: bool,
    /// For each power seen, whether it came within the first 65,536.
    powers: HashMap<u64, bool, LabHasher>,
}

#[derive(Clone, Default)]
struct Slot {
    name: CompactString,
    power: u64,
    charges: u64,
    binds: u64,
    toggles: u64,
    casts: u64,
    used: u64,
    evictions_at_birth: u64,
}

impl<O: Order> Faulty<O> {
    fn with(fault: Option<Fault>, colliding: bool, capacity: usize) -> Self {
        if fault == Some(CapacityOverflows) {
            capacity.checked_add(1).expect("room for a sentinel");
        }
        let order = O::new(fault);
        Self(RefCell::new(Inner { fault, colliding, capacity, order, ..Inner::default() }))
    }
}

impl<O: Order> Inner<O> {
    fn has(&self, fault: Fault) -> bool {
        self.fault == Some(fault)
    }

    fn key(&self, name: &str) -> CompactString {
        match self.fault {
            Some(NamesCutAt32) if name.len() > 32 => name[..32].into(),
            Some(NamesByTheirEnds) if name.len() > 16 => {
                [&name[..8], &name[name.len() - 8..]].concat().into()
            }
            Some(NameLengthOf8Bits) => name[..name.len() % 256].into(),
            Some(HashOf32Bits) => (LabHasher::default().hash_one(name) as u32).to_compact_string(),
            Some(EqualHashIsEqualName) if self.colliding => "0".into(),
            Some(EqualHashIsEqualName) => LabHasher::default().hash_one(name).to_compact_string(),
            _ => name.into(),
        }
    }

    fn find(&self, name: &str) -> Option<usize> {
        self.by_key.get(&self.key(name)).copied()
    }

    fn strength(&self, power: u64) -> u64 {
        match self.fault {
            Some(PowerAsFloat) => power as f64 as u64,
            Some(PowerOf32Bits) => power as u32 as u64,
            Some(PowerTableOf16Bits) if self.counts.powers.get(&power) == Some(&false) => u64::MAX,
            _ => power,
        }
    }

    fn rank(&self, at: usize) -> Rank {
        let Slot { power, used, .. } = self.slots[at];
        (self.strength(power), if self.has(NewestAmongEquals) { !used } else { used }, at)
    }

    fn is_listed(&self, at: usize) -> bool {
        let Slot { binds, toggles, .. } = self.slots[at];
        match self.fault {
            _ if binds == 0 => true,
            Some(TogglesOf16Bits) => toggles == (1 << 16) + 1,
            Some(EighthSwingListsBound) => self.counts.swings == 8 && self.counts.is_large,
            fault => fault == Some(BoundIsEvicted),
        }
    }

    fn delist(&mut self, at: usize) {
        if self.is_listed(at) {
            self.order.remove(self.rank(at));
        }
    }

    fn enlist(&mut self, at: usize, is_use: bool) {
        if is_use {
            self.clock = match self.fault {
                Some(ClockOf10Bits) => (self.clock + 1) % (1 << 10),
                Some(ClockOf16Bits) => (self.clock + 1) % (1 << 16),
                Some(ClockOf20Bits) => (self.clock + 1) % (1 << 20),
                _ => self.clock + 1,
            };
            let overflowed = self.has(CastsOf20Bits) && self.slots[at].casts >= 1 << 20;
            self.slots[at].used = if overflowed { 0 } else { self.clock };
            self.counts.uses_since_eviction += 1;
        }
        if self.is_listed(at) {
            self.order.insert(self.rank(at));
        }
        if self.has(CompactionListsBound) && self.counts.uses_since_eviction == 16_384 + 1 {
            for at in self.by_key.values() {
                self.order.insert(self.rank(*at));
            }
        }
    }

    fn edit(&mut self, at: usize, is_use: bool, change: impl FnOnce(&mut Slot)) {
        self.delist(at);
        change(&mut self.slots[at]);
        self.enlist(at, is_use);
    }

    fn forget(&mut self, at: usize) {
        self.delist(at);
        self.by_key.remove(&self.key(&self.slots[at].name));
        self.free.push(at);
        self.follow_swings();
        self.counts.bound -= usize::from(self.slots[at].binds > 0 && self.has(BoundSetOf16Bits));
        self.counts.most_spells = self.counts.most_spells.max(self.by_key.len());
        self.counts.has_emptied |= self.by_key.is_empty() && self.counts.most_spells > 1 << 16;
        self.counts.peak = self.counts.peak.max(self.by_key.len() + 1);
        if self.counts.peak >= 4096 && self.by_key.len() <= self.counts.peak / 4 {
            (self.counts.peak, self.counts.falls) = (0, self.counts.falls + 1);
            if self.has(FallsPromote) && self.counts.falls.is_multiple_of(16) {
                self.refresh_candidate();
            }
        }
    }

    fn follow_swings(&mut self) {
        let is_large = self.by_key.len() >= if self.counts.is_large { 9 } else { 1000 };
        if self.has(EighthSwingListsBound) && is_large != self.counts.is_large {
            let slots = Vec::from_iter(self.by_key.values().copied());
            slots.iter().for_each(|&at| self.delist(at));
            self.counts.is_large = is_large;
            self.counts.swings += u64::from(is_large);
            slots.iter().for_each(|&at| self.enlist(at, false));
        }
    }

    fn set_binds(&mut self, at: usize, binds: u64, is_use: bool) {
        let is_toggle = (binds > 0) != (self.slots[at].binds > 0);
        let toggles = self.slots[at].toggles + u64::from(is_toggle);
        let is_use = is_use || (self.has(TogglesAreAUse) && is_toggle && toggles == 1 << 16);
        self.edit(at, is_use, |slot| (slot.binds, slot.toggles) = (binds, toggles));
    }

    fn refresh_candidate(&mut self) {
        if let Some(at) = self.order.lowest() {
            self.edit(at, true, |_| ());
        }
    }

    /// Records a call, and returns whether it ends the 4,000th round of the cycle that triggers the fault.
    fn ends_long_cycle(&mut self, verb: Verb) -> bool {
        let cycle: &[Verb] = match self.fault {
            Some(CycleLeavesBound) => &[Verb::Bind, Verb::Cast, Verb::Unbind],
            Some(CycleLosesAPlace) => &[Verb::Prepare, Verb::Cast],
            _ => return false,
        };
        let calls = &mut self.counts.calls_in_cycle;
        *calls = if cycle[*calls % cycle.len()] == verb { *calls + 1 } else { 0 };
        *calls >= 4000 * cycle.len()
    }

    fn spell(&self, at: usize) -> Spell {
        let mut spell = Spell::new(self.slots[at].power, self.slots[at].charges);
        spell.bound = self.slots[at].binds > 0;
        spell
    }

    fn is_full(&self) -> bool {
        match self.fault {
            Some(CapacityZeroHoldsOne) => self.by_key.len() >= self.capacity.max(1),
            Some(CapacityOf32Bits) => self.by_key.len() >= self.capacity as u32 as usize,
            Some(LengthOf8Bits) => self.by_key.len() as u8 as usize >= self.capacity,
            Some(LengthOf16Bits) => self.by_key.len() as u16 as usize >= self.capacity,
            Some(ShrinksWhenEmptied) if self.counts.has_emptied => {
                self.by_key.len() + 1 >= self.capacity
            }
            _ => self.by_key.len() + usize::from(self.counts.has_lost_a_place) >= self.capacity,
        }
    }

    fn replace(&mut self, at: usize, power: u64, charges: u64) {
        let old = self.slots[at].clone();
        if !(self.has(StaleIndexEntry) && power != old.power) {
            self.delist(at);
        }
        let power = if self.has(PreparingAgainKeepsPower) { power.max(old.power) } else { power };
        let binds = if self.has(PreparingAgainUnbinds) { 0 } else { old.binds };
        self.slots[at] = Slot { power, charges, binds, ..old };
        self.enlist(at, !self.has(PreparingAgainIsNoUse));
    }

    fn evict_for(&mut self, power: u64) -> Result<Prepared, Refusal> {
        let lowest = self.order.lowest();
        assert!(
            lowest.is_some() || self.capacity == 0 || !self.has(AllBoundPanics),
            "no candidate"
        );
        let at = lowest.ok_or(Refusal::AllBound)?;
        let before = |other: &&usize| self.rank(**other) < self.rank(at);
        if self.has(GivesUpAfter32Bound) && self.by_key.values().filter(before).count() >= 32 {
            return Err(Refusal::AllBound);
        }
        let refused = match self.strength(power).cmp(&self.rank(at).0) {
            std::cmp::Ordering::Less => !self.has(WeakerNewcomerAccepted),
            std::cmp::Ordering::Equal => self.has(EqualNewcomerRefused),
            std::cmp::Ordering::Greater => false,
        };
        self.counts.refusals_in_a_row = if refused { self.counts.refusals_in_a_row + 1 } else { 0 };
        if refused && !(self.has(RelentsAfterRefusals) && self.counts.refusals_in_a_row == 100_000)
        {
            if self.has(RefusalIsAUse) {
                self.edit(at, true, |_| ());
            }
            return Err(Refusal::TooWeak);
        }
        self.forget(at);
        self.counts.evictions += 1;
        self.counts.uses_since_eviction = 0;
        let has_turned_over = self.counts.evictions == self.capacity as u64 + 1;
        if self.has(MiddleSizeTurnsOver) && (5000..8000).contains(&self.capacity) && has_turned_over
        {
            self.refresh_candidate();
        }
        if self.has(CleanUpUnbinds) && self.counts.evictions.is_multiple_of(500) {
            self.by_key
                .clone()
                .into_values()
                .for_each(|at| self.edit(at, false, |slot| slot.binds = 0));
        }
        Ok(Prepared::Evicted(
            Name::new(&self.slots[at].name).expect("it was checked"),
            self.spell(at),
        ))
    }
}

impl<O: Order> Grimoire for Faulty<O> {
    fn new(capacity: usize) -> Self {
        Self::with(None, false, capacity)
    }

    fn try_prepare(&mut self, name: &str, power: u64, charges: u64) -> Result<Prepared, Refusal> {
        Refusal::check_arguments(name, power, charges)?;
        let book = self.0.get_mut();
        book.ends_long_cycle(Verb::Prepare);
        let charges = if book.has(ChargesSigned) { charges.min(i64::MAX as u64) } else { charges };
        let was_missed = book.counts.same_miss.1 >= 30_000 && book.counts.same_miss.0 == name;
        let charges = (charges - u64::from(was_missed)).max(1);
        if book.has(PowerTableOf16Bits) {
            let fits = book.counts.powers.len() < 1 << 16;
            book.counts.powers.entry(power).or_insert(fits);
        }
        if let Some(at) = book.find(name) {
            book.replace(at, power, charges);
            return Ok(Prepared::Replaced);
        }
        let prepared = if book.is_full() { book.evict_for(power)? } else { Prepared::Stored };
        let at = book.free.pop().unwrap_or_else(|| {
            book.slots.push(Slot::default());
            book.slots.len() - 1
        });
        let binds = if book.has(ReusedSlotStaysBound) { book.slots[at].binds } else { 0 };
        let (name_kept, evictions_at_birth) = (name.into(), book.counts.evictions);
        book.slots[at] =
            Slot { name: name_kept, power, charges, binds, evictions_at_birth, ..Slot::default() };
        book.by_key.insert(book.key(name), at);
        book.enlist(at, true);
        book.follow_swings();
        Ok(prepared)
    }

    fn cast(&mut self, name: &str) -> Option<u64> {
        let book = self.0.get_mut();
        let found = book.find(name);
        book.counts.misses_in_a_row = found.map_or(book.counts.misses_in_a_row + 1, |_| 0);
        if book.has(MissesCostACharge) {
            let (last, times) = &book.counts.same_miss;
            let times = if found.is_none() && *last == name { times + 1 } else { 0 };
            book.counts.same_miss = (name.into(), times);
        }
        if book.has(PurgesAfterMisses) && book.counts.misses_in_a_row == 1 << 20 {
            book.forget(book.order.lowest()?);
        }
        let (is_worn, at) = (book.ends_long_cycle(Verb::Cast), found?);
        book.slots[at].casts += 1;
        let is_elder = book.counts.evictions - book.slots[at].evictions_at_birth >= 50_000;
        let left = book.slots[at]
            .charges
            .saturating_sub(1 + u64::from(book.has(ElderPaysDouble) && is_elder));
        book.counts.has_lost_a_place |= book.has(CycleLosesAPlace) && is_worn && left == 0;
        if left > 0 || (book.has(BoundSurvivesLastCharge) && book.slots[at].binds > 0) {
            book.edit(at, !book.has(CastIsNoUse), |slot| slot.charges = left);
        } else {
            book.forget(at);
        }
        Some(left)
    }

    fn bind(&mut self, name: &str) -> bool {
        let book = self.0.get_mut();
        let Some(at) = book.find(name) else { return false };
        book.ends_long_cycle(Verb::Bind);
        let mut binds = book.slots[at].binds + 1;
        if book.has(BindsOf16Bits) {
            binds %= 1 << 16;
        } else if book.has(BoundSetOf16Bits) && binds == 1 {
            binds = u64::from(book.counts.bound < usize::from(u16::MAX));
            book.counts.bound += binds as usize;
        }
        book.set_binds(at, binds, book.has(BindingIsAUse));
        true
    }

    fn unbind(&mut self, name: &str) -> bool {
        let book = self.0.get_mut();
        let Some(at) = book.find(name) else { return false };
        if book.ends_long_cycle(Verb::Unbind) {
            return true;
        }
        let binds = book.slots[at].binds;
        book.counts.bound -= usize::from(binds > 0 && book.has(BoundSetOf16Bits));
        let left = if book.has(BindingsAreCounted) { binds.saturating_sub(1) } else { 0 };
        book.set_binds(at, left, book.has(UnbindingIsAUse) && binds > 0);
        let is_worn = book.capacity <= 8 && book.slots[at].toggles >= 80_000;
        book.counts.has_lost_a_place |= book.has(TogglesWearASmallBook) && is_worn;
        true
    }

    fn held(&self) -> Vec<String> {
        let mut book = self.0.borrow_mut();
        let mut slots: Vec<(String, usize)> =
            book.by_key.values().map(|&at| (book.slots[at].name.to_string(), at)).collect();
        slots.sort();
        if book.has(HeldSortsByLength) {
            slots.sort_by_key(|(name, _)| name.len());
        }
        if book.has(HeldIsAUse) {
            slots.iter().for_each(|&(_, at)| book.edit(at, true, |_| ()));
        }
        slots.into_iter().map(|(name, _)| name).collect()
    }

    fn peek(&self, name: &str) -> Option<Spell> {
        let mut book = self.0.borrow_mut();
        let at = book.find(name)?;
        if book.has(PeekIsAUse) {
            book.edit(at, true, |_| ());
        }
        Some(book.spell(at))
    }

    fn len(&self) -> usize {
        self.0.borrow().by_key.len()
    }

    fn capacity(&self) -> usize {
        self.0.borrow().capacity
    }
}

impl<O: Order> Clone for Faulty<O> {
    fn clone(&self) -> Self {
        let mut book = self.0.borrow().clone();
        if book.has(CloneRestartsClock) {
            book.clock = 0;
        }
        Self(RefCell::new(book))
    }
}
