//! Tests `Policy::Sieve` against an independently written SIEVE.

use grimoire_check::{NotOffered, PlainCache, Plan, Policy, check_plain_script};

const NONE: u8 = 0;
const HAND_STARTS_OVER: u8 = 1;
const PUT_SETS_NO_BIT: u8 = 2;
const REMOVAL_MOVES_THE_HAND: u8 = 3;

struct Sieve<const QUIRK: u8> {
    /// Key, value and bit, from the oldest.
    entries: Vec<(u64, u64, bool)>,
    hand: usize,
    capacity: usize,
}

impl<const QUIRK: u8> Sieve<QUIRK> {
    fn take(&mut self, at: usize) -> (u64, u64) {
        let (key, value, _) = self.entries.remove(at);
        self.hand -= usize::from(at < self.hand && QUIRK != REMOVAL_MOVES_THE_HAND);
        if self.hand >= self.entries.len() || QUIRK == HAND_STARTS_OVER {
            self.hand = 0;
        }
        (key, value)
    }

    fn evict(&mut self) -> Option<(u64, u64)> {
        while std::mem::take(&mut self.entries.get_mut(self.hand)?.2) {
            self.hand = (self.hand + 1) % self.entries.len();
        }
        Some(self.take(self.hand))
    }
}

impl<const QUIRK: u8> PlainCache for Sieve<QUIRK> {
    const POLICY: Policy = Policy::Sieve;

    fn new(capacity: usize) -> Self {
        Self { entries: Vec::new(), hand: 0, capacity }
    }

    fn put(&mut self, key: u64, value: u64) {
        if let Some(entry) = self.entries.iter_mut().find(|entry| entry.0 == key) {
            *entry = (key, value, entry.2 || QUIRK != PUT_SETS_NO_BIT);
            return;
        } else if self.len() == self.capacity {
            self.evict();
        }
        self.entries.push((key, value, false));
    }

    fn get(&mut self, key: u64) -> Option<u64> {
        let entry = self.entries.iter_mut().find(|entry| entry.0 == key)?;
        entry.2 = true;
        Some(entry.1)
    }

    fn remove(&mut self, key: u64) -> Option<u64> {
        Some(self.take(self.entries.iter().position(|entry| entry.0 == key)?).1)
    }

    fn len(&self) -> usize {
        self.entries.len()
    }

    fn pop_oldest(&mut self) -> Result<Option<(u64, u64)>, NotOffered> {
        Ok(self.evict())
    }

    fn keys_oldest_first(&mut self) -> Result<Vec<u64>, NotOffered> {
        Ok(self.entries.iter().rev().map(|entry| entry.0).collect())
    }
}

#[test]
fn a_sieve_passes_and_each_slip_is_caught() {
    let plan = Plan::new().calls(150_000);
    plan.check_plain::<Sieve<NONE>>().unwrap();
    for finding in [
        plan.check_plain::<Sieve<HAND_STARTS_OVER>>(),
        plan.check_plain::<Sieve<PUT_SETS_NO_BIT>>(),
        plan.check_plain::<Sieve<REMOVAL_MOVES_THE_HAND>>(),
    ]
    .map(Result::unwrap_err)
    {
        assert!(finding.script().lines().count() < 14, "{finding}");
        assert!(finding.to_string().contains("The hand moves from old to new"));
        assert!(check_plain_script::<Sieve<NONE>>(&finding.script()).is_ok());
    }
}
