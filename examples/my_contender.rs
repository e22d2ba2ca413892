//! Shows how to add your own Grimoire to the lab. One call checks it in a test, and another call adds it to
//! the `grimoire` command as a contender.
//!
//! ```text
//! cargo test --example my_contender
//! cargo run --release --example my_contender -- pick --quick
//! ```

use std::collections::{BTreeMap, HashMap};
use std::process::ExitCode;

use grimoire_cache::{Grimoire, Name, Prepared, Refusal, Spell};
use grimoire_lab::{Contender, CountingAllocator, LabHasher};

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

fn main() -> ExitCode {
    grimoire_lab::run_with([Contender::new::<TwoMaps>(
        "two-maps",
        "std's two maps, with String keys",
    )])
}

#[test]
fn it_follows_the_rules() {
    // `grimoire_check::check::<TwoMaps>()` checks far more, and is best run with `--release`.
    grimoire_check::Plan::new().smaller_world().calls(500_000).check::<TwoMaps>().unwrap();
}

#[derive(Clone, Default)]
struct TwoMaps {
    capacity: usize,
    clock: u64,
    /// Each spell, and its last use.
    spells: HashMap<String, (Spell, u64), LabHasher>,
    /// The spells that can be evicted, ordered by power and then by last use.
    unbound: BTreeMap<(u64, u64), String>,
}

impl TwoMaps {
    /// Changes a spell, and updates its place in the eviction order.
    fn edit(&mut self, name: &str, is_use: bool, change: impl FnOnce(&mut Spell)) -> Option<Spell> {
        let (spell, used) = self.spells.get_mut(name)?;
        let listed = self.unbound.remove(&(spell.power, *used));
        change(spell);
        if is_use {
            self.clock += 1;
            *used = self.clock;
        }
        if !spell.bound && spell.charges > 0 {
            self.unbound.insert((spell.power, *used), listed.unwrap_or_else(|| name.to_owned()));
        }
        Some(*spell)
    }
}

impl Grimoire for TwoMaps {
    fn new(capacity: usize) -> Self {
        Self { capacity, ..Self::default() }
    }

    fn try_prepare(&mut self, name: &str, power: u64, charges: u64) -> Result<Prepared, Refusal> {
        Refusal::check_arguments(name, power, charges)?;
        if self.edit(name, true, |spell| (spell.power, spell.charges) = (power, charges)).is_some()
        {
            return Ok(Prepared::Replaced);
        }
        let mut prepared = Prepared::Stored;
        if self.len() == self.capacity {
            let candidate = self.unbound.first_entry().ok_or(Refusal::AllBound)?;
            if candidate.key().0 > power {
                return Err(Refusal::TooWeak);
            }
            let (victim, (spell, _)) =
                self.spells.remove_entry(&candidate.remove()).expect("it is held");
            prepared = Prepared::Evicted(Name::new(&victim).expect("it was checked"), spell);
        }
        self.clock += 1;
        self.spells.insert(name.to_owned(), (Spell::new(power, charges), self.clock));
        self.unbound.insert((power, self.clock), name.to_owned());
        Ok(prepared)
    }

    fn cast(&mut self, name: &str) -> Option<u64> {
        let left = self.edit(name, true, |spell| spell.charges -= 1)?.charges;
        if left == 0 {
            self.spells.remove(name);
        }
        Some(left)
    }

    fn bind(&mut self, name: &str) -> bool {
        self.edit(name, false, |spell| spell.bound = true).is_some()
    }

    fn unbind(&mut self, name: &str) -> bool {
        self.edit(name, false, |spell| spell.bound = false).is_some()
    }

    fn held(&self) -> Vec<String> {
        let mut names: Vec<String> = self.spells.keys().cloned().collect();
        names.sort_unstable();
        names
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
