//! A correct Grimoire, but for the lines that name a fault.

use std::cell::RefCell;
use std::hash::BuildHasher;

use compact_str::{CompactString, ToCompactString};
use grimoire_cache::{Grimoire, Name, Prepared, Refusal, Spell};
use hashbrown::HashMap;

use super::Fault::{self, *};
use super::orders::{Order, Rank};
use crate::roster::LabHasher;

/// In a cell, so that a fault can change it during a read.
pub(super) struct Flawed<O>(RefCell<Book<O>>);

#[derive(Clone)]
struct Book<O> {
    fault: Option<Fault>,
    colliding: bool,
    capacity: usize,
    clock: u64,
    evictions: u64,
    by_key: HashMap<CompactString, usize>,
    slots: Vec<Slot>,
    free: Vec<usize>,
    /// The unbound spells.
    order: O,
}

#[derive(Clone, Default)]
struct Slot {
    name: CompactString,
    power: u64,
    charges: u64,
    binds: u64,
    used: u64,
}

impl<O: Order> Flawed<O> {
    pub(super) fn with(fault: Option<Fault>, colliding: bool, capacity: usize) -> Self {
        if fault == Some(CapacityOverflows) {
            capacity.checked_add(1).expect("room for a sentinel");
        }
        let (by_key, slots, free) = Default::default();
        let order = O::new(fault);
        Self(RefCell::new(Book {
            fault,
            colliding,
            capacity,
            clock: 0,
            evictions: 0,
            by_key,
            slots,
            free,
            order,
        }))
    }
}

impl<O: Order> Book<O> {
    fn has(&self, fault: Fault) -> bool {
        self.fault == Some(fault)
    }

    fn key(&self, name: &str) -> CompactString {
        match self.fault {
            Some(NamesCutAt32) if name.len() > 32 => name[..32].into(),
            Some(NamesByTheirEnds) if name.len() > 16 => {
                [&name[..8], &name[name.len() - 8..]].concat().into()
            }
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
            _ => power,
        }
    }

    fn rank(&self, at: usize) -> Rank {
        let Slot { power, used, .. } = self.slots[at];
        (self.strength(power), if self.has(NewestAmongEquals) { !used } else { used }, at)
    }

    fn is_listed(&self, at: usize) -> bool {
        self.slots[at].binds == 0 || self.has(BoundIsEvicted)
    }

    fn delist(&mut self, at: usize) {
        if self.is_listed(at) {
            self.order.remove(self.rank(at));
        }
    }

    fn enlist(&mut self, at: usize, is_use: bool) {
        if is_use {
            self.clock =
                if self.has(ClockOf16Bits) { (self.clock + 1) % 65_536 } else { self.clock + 1 };
            self.slots[at].used = self.clock;
        }
        if self.is_listed(at) {
            self.order.insert(self.rank(at));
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
            _ => self.by_key.len() >= self.capacity,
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
        if refused {
            if self.has(RefusalIsAUse) {
                self.edit(at, true, |_| ());
            }
            return Err(Refusal::TooWeak);
        }
        self.forget(at);
        self.evictions += 1;
        if self.has(CleanUpUnbinds) && self.evictions.is_multiple_of(500) {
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

impl<O: Order> Grimoire for Flawed<O> {
    fn new(capacity: usize) -> Self {
        Self::with(None, false, capacity)
    }

    fn try_prepare(&mut self, name: &str, power: u64, charges: u64) -> Result<Prepared, Refusal> {
        Refusal::check_arguments(name, power, charges)?;
        let book = self.0.get_mut();
        let charges = if book.has(ChargesSigned) { charges.min(i64::MAX as u64) } else { charges };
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
        book.slots[at] = Slot { name: name.into(), power, charges, binds, used: 0 };
        book.by_key.insert(book.key(name), at);
        book.enlist(at, true);
        Ok(prepared)
    }

    fn cast(&mut self, name: &str) -> Option<u64> {
        let book = self.0.get_mut();
        let at = book.find(name)?;
        let left = book.slots[at].charges.saturating_sub(1);
        if left > 0 || (book.has(BoundSurvivesLastCharge) && book.slots[at].binds > 0) {
            book.edit(at, !book.has(CastIsNoUse), |slot| slot.charges = left);
        } else {
            book.forget(at);
            if book.has(SlotsLeak) {
                book.free.pop();
            }
        }
        Some(left)
    }

    fn bind(&mut self, name: &str) -> bool {
        let book = self.0.get_mut();
        book.find(name)
            .map(|at| book.edit(at, book.has(BindingIsAUse), |slot| slot.binds += 1))
            .is_some()
    }

    fn unbind(&mut self, name: &str) -> bool {
        let book = self.0.get_mut();
        let Some(at) = book.find(name) else { return false };
        let binds = book.slots[at].binds;
        let left = if book.has(BindingsAreCounted) { binds.saturating_sub(1) } else { 0 };
        book.edit(at, book.has(UnbindingIsAUse) && binds > 0, |slot| slot.binds = left);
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

    /// A leak changes no answer, so only a self-check can see it. No other fault gets this help.
    fn check_invariants(&self) -> Result<(), &'static str> {
        let book = self.0.borrow();
        let leaked = book.has(SlotsLeak) && book.slots.len() > book.capacity;
        if leaked { Err("there are no more slots than the capacity") } else { Ok(()) }
    }
}

impl<O: Order> Clone for Flawed<O> {
    fn clone(&self) -> Self {
        let mut book = self.0.borrow().clone();
        if book.has(CloneRestartsClock) {
            book.clock = 0;
        }
        Self(RefCell::new(book))
    }
}
