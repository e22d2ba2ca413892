//! Turns steps into calls, with the names and numbers that the state calls for.

use compact_str::CompactString;

use super::dice::Dice;
use super::step::{Charges, Power, Step, Who};
use super::world::World;
use crate::coverage::Extent;
use crate::scribe::Scribe;
use crate::script::{Dialect, Verb};

pub(super) struct Generator<'a> {
    pub(super) dice: Dice,
    pub(super) world: World,
    pub(super) scribe: Scribe,
    /// Those that the subject takes.
    pub(super) verbs: &'a [Verb],
    pub(super) extent: Extent,
    pub(super) favourite: CompactString,
    /// How many of the world's names are usual in this phase.
    pub(super) pool: usize,
    new_names: usize,
    turn: usize,
}

impl<'a> Generator<'a> {
    pub(super) fn new(dice: Dice, world: World, dialect: Dialect, verbs: &'a [Verb]) -> Self {
        Self {
            scribe: Scribe::new(dialect, world.capacity),
            extent: Extent::default(),
            favourite: world.name(0),
            pool: world.pool,
            new_names: 0,
            turn: 0,
            dice,
            world,
            verbs,
        }
    }

    pub(super) fn take(&mut self, step: Step) {
        let name =
            if step.verb.takes_a_name() { self.name(step.who) } else { CompactString::default() };
        self.take_on(name, step);
    }

    pub(super) fn take_on(&mut self, name: CompactString, step: Step) {
        let (power, number) = match step.verb {
            Verb::Prepare => (self.power(step.power), self.charges(step.charges)),
            Verb::Put => (1, self.value()),
            Verb::Resize => (1, self.capacity() as u64),
            _ => (1, 1),
        };
        self.scribe.write(step.verb.call(name, power, number));
    }

    pub(super) fn name(&mut self, who: Who) -> CompactString {
        let Scribe { oracle, calls, forgotten, .. } = &self.scribe;
        let name = match who {
            Who::Usual => None,
            Who::New => {
                self.new_names += 1;
                return self.world.name(self.world.pool + self.new_names);
            }
            Who::Favourite => Some(self.favourite.clone()),
            Who::AnyHeld => oracle.name_at(self.dice.below(oracle.len())).cloned(),
            Who::EachInTurn => {
                self.turn += 1;
                oracle.name_at(self.turn % oracle.len().max(1)).cloned()
            }
            Who::Candidate => oracle.candidate().cloned(),
            Who::Same => calls.last().and_then(|call| call.name()).map(Into::into),
            Who::Forgotten => forgotten.clone(),
        };
        name.unwrap_or_else(|| self.world.name(self.dice.below(self.pool)))
    }

    fn power(&mut self, wanted: Power) -> u64 {
        let usual = self.world.powers.roll(&mut self.dice);
        match (wanted, self.scribe.oracle.candidate_power()) {
            (Power::StrongEnough, Some(candidate)) => usual.max(candidate),
            (Power::JustTooWeak, Some(candidate @ 2..)) => candidate - 1,
            _ => usual,
        }
    }

    fn charges(&mut self, wanted: Charges) -> u64 {
        match wanted {
            Charges::Usual => self.world.charges.roll(&mut self.dice),
            Charges::One => 1,
            Charges::Endless => self.world.charges.most,
        }
    }

    /// Mostly one that no other put has, so that a stale or misplaced value shows.
    fn value(&mut self) -> u64 {
        match self.dice.below(16) {
            0 => 0,
            1 | 2 => self.world.charges.roll(&mut self.dice),
            _ => self.scribe.shares.calls,
        }
    }

    /// Near the present capacity, near the number held, or anywhere up to twice the world's.
    fn capacity(&mut self) -> usize {
        let (oracle, most) = (&self.scribe.oracle, 2 * self.world.size + 2);
        let anywhere = self.dice.size(most);
        let near = self.dice.pick(&[oracle.capacity(), oracle.len(), anywhere, self.world.size]);
        (near + self.dice.below(3))
            .saturating_sub(1)
            .clamp(self.scribe.dialect.least_capacity(), most)
    }
}
