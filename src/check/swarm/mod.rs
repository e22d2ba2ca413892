//! Swarm scripts: each draws its own world, then runs through phases with their own mix of calls.

mod dice;
mod world;

use std::hash::BuildHasher;

use compact_str::CompactString;
use grimoire_cache::Grimoire;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use self::dice::Dice;
use self::world::World;
pub(super) use self::world::counted;
use super::Mode;
use super::scribe::{Scribe, text};
use crate::roster::LabHasher;
use crate::script::Call;

/// A script this long can wrap a 16-bit counter of uses. Its world is kept cheap to play.
const MARATHON: usize = 130_000;
/// From this length, the costly ways of checking are left to shorter scripts.
const LONG: usize = 10_000;

/// The script at an index in a seed's sequence, with no number above `most`.
pub(super) fn script(seed: u64, index: u64, most: u64) -> (Vec<Call>, Mode) {
    let mut rng = Pcg64Mcg::seed_from_u64(Pcg64Mcg::seed_from_u64(seed).random::<u64>() ^ index);
    let length = length(index, &mut rng);
    write(Dice::new(&[], rng), length, most)
}

/// A fuzzer's input decides the world and the first calls. What follows is drawn from its hash,
/// so that even a short input can be a long script, and yet the corpus cannot fill with slow ones.
pub(super) fn decode(bytes: &[u8]) -> (Vec<Call>, Mode) {
    let mut rng = Pcg64Mcg::seed_from_u64(LabHasher::default().hash_one(bytes));
    let drawn = if rng.random_ratio(1, 8) { length(rng.random(), &mut rng) } else { 40 };
    // Thousands of spells would take the instrumented oracle a minute.
    let drawn = if (LONG..MARATHON).contains(&drawn) { drawn / 4 } else { drawn };
    write(Dice::new(bytes, rng), drawn.max(bytes.len() / 16), u64::MAX)
}

/// Lengths take turns, so that every kind comes early and gets a like share of the calls.
fn length(turn: u64, rng: &mut Pcg64Mcg) -> usize {
    rng.random_range(match (turn % 512, turn % 128, turn % 16, turn % 4) {
        (143, ..) => MARATHON..MARATHON + 30_000,
        (_, 63, ..) => LONG..2 * LONG,
        (_, _, 15, _) => 1000..5000,
        (.., 3) => 100..600,
        _ => 8..100,
    })
}

fn write(mut dice: Dice<'_>, length: usize, most: u64) -> (Vec<Call>, Mode) {
    let mode = match dice.below(8) {
        _ if length >= MARATHON => Mode::Answers,
        7 if length < LONG => Mode::Colliding,
        6 => Mode::Cloned,
        4 | 5 => Mode::Answers,
        _ => Mode::State,
    };
    let world = World::draw(&mut dice, length, most);
    let scribe = Scribe::after(&[Call::New(world.capacity)]);
    let mut writer = Writer { dice, world, scribe, unused_name: 0 };
    if !writer.dice.one_in(4) {
        writer.fill();
    }
    while let Some(left @ 1..) = length.checked_sub(writer.scribe.calls.len()) {
        writer.phase(left.min(LONG / 2));
    }
    writer.scribe.drain(writer.dice.one_in(2));
    (writer.scribe.calls, mode)
}

struct Writer<'a> {
    dice: Dice<'a>,
    world: World,
    scribe: Scribe,
    unused_name: usize,
}

impl Writer<'_> {
    fn phase(&mut self, left: usize) {
        let steps =
            1 + if self.dice.one_in(2) { self.dice.size(left) } else { self.dice.below(left / 2) };
        match self.dice.below(16) {
            0..7 => self.mix(steps),
            7 => self.fill(),
            8 => self.sweep(Call::Bind),
            9 => self.sweep(Call::Unbind),
            10 => self.sweep(Call::Cast),
            11 | 12 => self.churn(steps),
            13 | 14 => self.favour(steps),
            _ => self.repeat(steps),
        }
    }

    fn fill(&mut self) {
        for index in 0..self.world.pool {
            let name = self.world.name(index);
            let oracle = &self.scribe.oracle;
            if oracle.len() < oracle.capacity() && oracle.peek(&name).is_none() {
                self.prepare(name, false);
            }
        }
    }

    /// One call on all of the spells, or most, or half, in some order.
    fn sweep(&mut self, call: fn(CompactString) -> Call) {
        let mut names = self.scribe.held();
        match self.dice.below(3) {
            0 => {}
            1 => names.reverse(),
            _ => (1..names.len()).for_each(|at| names.swap(at, self.dice.below(at + 1))),
        }
        let spared = self.dice.pick(&[0, 1, names.len() / 10, names.len() / 2]);
        names.into_iter().skip(spared).for_each(|name| self.scribe.write(call(name)));
    }

    /// Names never seen before, each strong enough to get in or just too weak.
    fn churn(&mut self, steps: usize) {
        // A grimoire that never fills would grow with every step, and so would the oracle's scan.
        let steps = if self.world.capacity > self.world.pool { steps.min(2000) } else { steps };
        for _ in 0..steps {
            self.unused_name += 1;
            self.prepare(self.world.name(self.world.pool + self.unused_name), true);
        }
    }

    /// One spell lives long and is cast often, while others of its power come and go.
    fn favour(&mut self, steps: usize) {
        let favourite = self.some_name(self.world.pool);
        let power = self.scribe.candidate_power().unwrap_or(1);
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
    fn mix(&mut self, steps: usize) {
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
        let Scribe { oracle, calls, victim, .. } = &self.scribe;
        let special = match self.dice.below(8) {
            0..4 => None,
            4 | 5 => oracle.spells().nth(self.dice.below(oracle.len())).map(|(name, _)| text(name)),
            6 => calls.last().and_then(Call::name).map(Into::into),
            _ => victim.clone(),
        };
        special.unwrap_or_else(|| self.world.name(self.dice.below(pool)))
    }

    /// Left to chance, strong spells would soon fill the grimoire and every prepare be refused.
    fn prepare(&mut self, name: CompactString, near_candidate: bool) {
        let World { powers, charges, .. } = &self.world;
        let mut power = powers.roll(&mut self.dice);
        if near_candidate && let Some(candidate) = self.scribe.candidate_power() {
            let slack = self.dice.pick(&[0, 0, 0, 1]);
            power = power.max(candidate - slack).min(powers.most);
        }
        self.scribe.write(Call::prepare(name, power, charges.roll(&mut self.dice)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::exec::MAX_NUMBER;
    use crate::script::{read_all, to_text};
    use crate::text::Lines;

    #[test]
    fn scripts_repeat_from_their_seed_and_read_back_from_their_text() {
        for index in 0..60 {
            let (calls, _) = script(7, index, u64::MAX);
            assert_eq!(calls, script(7, index, u64::MAX).0);
            assert_ne!(calls, script(8, index, u64::MAX).0);
            assert_eq!(read_all(Lines::new("", to_text(&calls).as_bytes())).unwrap(), calls);
        }
    }

    #[test]
    fn foreign_scripts_reach_the_largest_safe_number_and_stop_there() {
        let numbers = (0..140)
            .flat_map(|index| script(1, index, MAX_NUMBER).0)
            .map(|call| call.largest_number());
        assert_eq!(numbers.max(), Some(MAX_NUMBER));
    }

    #[test]
    fn even_the_shortest_inputs_decode_to_scripts_that_evict() {
        let evicts = |byte: &u8| Scribe::after(&decode(&[*byte]).0).victim.is_some();
        assert!((0..100).filter(evicts).count() > 50);
    }
}
