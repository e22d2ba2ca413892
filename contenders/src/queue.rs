//! A Grimoire built in the obvious way on the priority-queue crate.
//!
//! `compare` uses it as an anchor: a baseline whose speed does not change with our code. So the calls that
//! are timed must use no code from grimoire-cache.

use std::cmp::Reverse;

use compact_str::CompactString;
use grimoire_cache::{Grimoire, Name, Prepared, Refusal, Spell};
use grimoire_check::LabHasher;
use priority_queue::PriorityQueue;

#[derive(Clone)]
pub(super) struct Queue {
    spells: PriorityQueue<CompactString, Reverse<Rank>, LabHasher>,
    capacity: usize,
    clock: u64,
}

/// Bound spells rank last. `last_used` is unique, so `charges` never decides the order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    bound: bool,
    power: u64,
    last_used: u64,
    charges: u64,
}

impl Rank {
    fn spell(self) -> Spell {
        let mut spell = Spell::new(self.power, self.charges);
        spell.bound = self.bound;
        spell
    }
}

enum Stored {
    InRoom,
    Again,
    Over(CompactString, Rank),
}

impl Queue {
    #[inline]
    fn edit(&mut self, name: &str, change: impl FnOnce(&mut Rank)) -> bool {
        self.spells.change_priority_by(name, |Reverse(rank)| change(rank))
    }

    #[inline]
    fn store(&mut self, name: &str, power: u64, charges: u64) -> Result<Stored, Refusal> {
        if name.is_empty() || !name.bytes().fold(true, |all, byte| all & byte.is_ascii_lowercase())
        {
            return Err(Refusal::BadName);
        } else if power == 0 {
            return Err(Refusal::ZeroPower);
        } else if charges == 0 {
            return Err(Refusal::ZeroCharges);
        }
        self.clock += 1;
        let new = Rank { bound: false, power, last_used: self.clock, charges };
        if self.edit(name, |rank| *rank = Rank { bound: rank.bound, ..new }) {
            return Ok(Stored::Again);
        }
        let mut stored = Stored::InRoom;
        if self.spells.len() == self.capacity {
            match self.spells.peek() {
                None | Some((_, Reverse(Rank { bound: true, .. }))) => {
                    return Err(Refusal::AllBound);
                }
                Some((_, Reverse(lowest))) if lowest.power > power => return Err(Refusal::TooWeak),
                Some(_) => {}
            }
            let (victim, Reverse(rank)) = self.spells.pop().expect("it was just seen");
            stored = Stored::Over(victim, rank);
        }
        self.spells.push(name.into(), Reverse(new));
        Ok(stored)
    }
}

impl Grimoire for Queue {
    fn new(capacity: usize) -> Self {
        Self { spells: PriorityQueue::with_hasher(LabHasher::default()), capacity, clock: 0 }
    }

    fn try_prepare(&mut self, name: &str, power: u64, charges: u64) -> Result<Prepared, Refusal> {
        Ok(match self.store(name, power, charges)? {
            Stored::InRoom => Prepared::Stored,
            Stored::Again => Prepared::Replaced,
            Stored::Over(victim, rank) => {
                Prepared::Evicted(Name::new(&victim).expect("it was checked"), rank.spell())
            }
        })
    }

    #[inline]
    fn prepare(&mut self, name: &str, power: u64, charges: u64) -> bool {
        self.store(name, power, charges).is_ok()
    }

    #[inline(always)]
    fn cast(&mut self, name: &str) -> Option<u64> {
        self.clock += 1;
        let (now, mut left) = (self.clock, None);
        self.edit(name, |rank| {
            rank.charges -= 1;
            left = Some(rank.charges);
            // A spell that is about to be removed need not be moved in the queue first.
            if rank.charges > 0 {
                rank.last_used = now;
            }
        });
        if left == Some(0) {
            self.spells.remove(name);
        }
        left
    }

    fn bind(&mut self, name: &str) -> bool {
        self.edit(name, |rank| rank.bound = true)
    }

    fn unbind(&mut self, name: &str) -> bool {
        self.edit(name, |rank| rank.bound = false)
    }

    fn held(&self) -> Vec<String> {
        let mut names: Vec<String> =
            self.spells.iter().map(|(name, _)| name.as_str().into()).collect();
        names.sort_unstable();
        names
    }

    fn peek(&self, name: &str) -> Option<Spell> {
        self.spells.get_priority(name).map(|Reverse(rank)| rank.spell())
    }

    fn len(&self) -> usize {
        self.spells.len()
    }

    fn capacity(&self) -> usize {
        self.capacity
    }
}
