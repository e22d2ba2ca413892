//! The phases that scripts are made of.

use compact_str::CompactString;

use super::dice::Dice;
use super::world::World;
use crate::scribe::Scribe;
use crate::script::Call;

pub(super) struct Generator {
    pub(super) dice: Dice,
    pub(super) world: World,
    pub(super) scribe: Scribe,
    fresh_names: usize,
}

impl Generator {
    pub(super) fn new(dice: Dice, world: World) -> Self {
        Self { scribe: Scribe::new(world.capacity), dice, world, fresh_names: 0 }
    }

    /// A name that the script has not used.
    pub(super) fn fresh_name(&mut self) -> CompactString {
        self.fresh_names += 1;
        self.world.name(self.world.pool + self.fresh_names)
    }

    /// A phase of any kind, of about `left` steps at most.
    pub(super) fn phase(&mut self, left: usize) {
        let steps =
            1 + if self.dice.one_in(2) { self.dice.size(left) } else { self.dice.below(left / 2) };
        match self.dice.below(16) {
            0..7 => self.mix(steps),
            7 => self.fill(),
            8 => self.sweep(Call::Bind),
            9 => self.sweep(Call::Unbind),
            10 => self.sweep(Call::Cast),
            11 if self.dice.one_in(4) => self.empty(0),
            11 | 12 => self.churn(steps),
            13 | 14 => self.favour(steps),
            _ => self.repeat(steps),
        }
    }

    pub(super) fn fill(&mut self) {
        for index in 0..self.world.pool {
            let name = self.world.name(index);
            let oracle = &self.scribe.oracle;
            if oracle.len() < oracle.capacity() && oracle.peek(&name).is_none() {
                self.prepare(name, false);
            }
        }
    }

    /// One call on all of the spells, or most, or half, in some order.
    pub(super) fn sweep(&mut self, call: fn(CompactString) -> Call) {
        let mut names = self.scribe.oracle.names();
        match self.dice.below(3) {
            0 => {}
            1 => names.reverse(),
            _ => (1..names.len()).for_each(|at| names.swap(at, self.dice.below(at + 1))),
        }
        let spared = self.dice.pick(&[0, 1, names.len() / 10, names.len() / 2]);
        names.into_iter().skip(spared).for_each(|name| self.scribe.write(call(name)));
    }

    /// Names never seen before, each strong enough to get in or just too weak.
    pub(super) fn churn(&mut self, steps: usize) {
        for _ in 0..steps {
            let name = self.fresh_name();
            self.prepare(name, true);
        }
    }

    /// Spends every spell, down to the last `spared`.
    pub(super) fn empty(&mut self, spared: usize) {
        for name in self.scribe.oracle.names().into_iter().skip(spared) {
            let spell = self.scribe.oracle.peek(&name).expect("it is held");
            let mut casts = spell.charges;
            if casts > 2 {
                self.scribe.write(Call::prepare(name.clone(), spell.power, 1));
                casts = 1;
            }
            (0..casts).for_each(|_| self.scribe.write(Call::Cast(name.clone())));
        }
    }

    /// One spell lives long and is cast often, while others of its power come and go.
    pub(super) fn favour(&mut self, steps: usize) {
        let favourite = self.some_name(self.world.pool);
        let power = self.scribe.oracle.candidate_power().unwrap_or(1);
        let charges = steps as u64 + self.dice.up_to(2);
        self.scribe.write(Call::prepare(favourite.clone(), power, charges));
        for _ in 0..steps {
            self.scribe.write(Call::Cast(favourite.clone()));
            let other = self.world.name(self.dice.below(self.world.pool));
            if other != favourite && self.dice.one_in(4) {
                self.scribe.write(Call::prepare(other, power, 1));
            }
        }
    }

    /// The last call or two, again and again.
    fn repeat(&mut self, steps: usize) {
        let period = 1 + self.dice.below(2);
        (0..period).for_each(|_| self.mix(1));
        for _ in 0..steps {
            let call = &self.scribe.calls[self.scribe.calls.len() - period];
            if *call == Call::Held {
                break;
            }
            self.scribe.write(call.clone());
        }
    }

    /// Random calls, with some kinds left out and some names favoured.
    pub(super) fn mix(&mut self, steps: usize) {
        // A row for each verb, from which this phase draws the verb's weight.
        let weights = [[4, 8, 1, 16], [4, 0, 1, 16], [1, 0, 0, 4], [1, 0, 2, 4]];
        let [prepare, cast, bind, unbind] = weights.map(|choices| self.dice.pick(&choices));
        let pool =
            if self.dice.one_in(4) { 1 + self.dice.size(self.world.pool) } else { self.world.pool };
        let near_candidate = self.dice.one_in(3);
        // `held` costs as much as a call for each spell.
        let held_rarity = 8 + self.dice.size(200) + 2 * self.scribe.oracle.len();
        for _ in 0..steps {
            let name = self.some_name(pool);
            let roll = self.dice.below(prepare + cast + bind + unbind);
            match roll.checked_sub(prepare) {
                _ if self.dice.one_in(held_rarity) => self.scribe.write(Call::Held),
                None => self.prepare(name, near_candidate),
                Some(roll) if roll < cast => self.scribe.write(Call::Cast(name)),
                Some(roll) if roll < cast + bind => self.scribe.write(Call::Bind(name)),
                Some(_) => self.scribe.write(Call::Unbind(name)),
            }
        }
    }

    fn some_name(&mut self, pool: usize) -> CompactString {
        let Scribe { oracle, calls, forgotten, .. } = &self.scribe;
        let special = match self.dice.below(8) {
            0..4 => None,
            4 | 5 => oracle.name_at(self.dice.below(oracle.len())).cloned(),
            6 => calls.last().and_then(Call::name).map(Into::into),
            _ => forgotten.clone(),
        };
        special.unwrap_or_else(|| self.world.name(self.dice.below(pool)))
    }

    /// Left to chance, strong spells would soon fill the grimoire and every prepare be refused.
    fn prepare(&mut self, name: CompactString, near_candidate: bool) {
        let World { powers, charges, .. } = &self.world;
        let mut power = powers.roll(&mut self.dice);
        if near_candidate && let Some(candidate) = self.scribe.oracle.candidate_power() {
            let slack = self.dice.pick(&[0, 0, 0, 1]);
            power = power.max(candidate - slack).min(powers.most);
        }
        self.scribe.write(Call::prepare(name, power, charges.roll(&mut self.dice)));
    }
}
