//! A seed's endless sequence of scripts.
//!
//! A short script draws its own world, then runs through phases with their own mix of calls.
//! Between the short ones come the long ones of `scale`.

pub(crate) mod dice;
mod endings;
mod generator;
mod scale;
mod world;

use self::dice::Dice;
use self::generator::Generator;
use self::world::World;
use crate::script::Call;
use crate::subject::{Mode, View};

/// Enough calls for every kind of long script to have come once.
pub(crate) const LAP: u64 = 28_000_000;

/// From this length, a script has no colliding hashes or long names, which make every call dear.
const LONG: usize = 10_000;
/// The calls of short scripts before the first long one.
const HEAD_START: usize = 100_000;
/// After that, short scripts get one call for this many of long ones. Theirs are compared more
/// closely, and so cost several times more.
const LONG_CALLS_PER_SHORT: usize = 12;

pub(crate) struct Script {
    pub(crate) calls: Vec<Call>,
    pub(crate) mode: Mode,
    /// Whether it holds too many spells for an implementation with O(n) calls.
    pub(crate) is_large: bool,
}

pub(crate) struct Swarm {
    seed: u64,
    /// No script has a larger number.
    most: u64,
    max_spells: usize,
    short: Tally,
    long: Tally,
}

#[derive(Default)]
struct Tally {
    scripts: usize,
    calls: usize,
}

impl Swarm {
    pub(crate) fn new(seed: u64, most: u64) -> Self {
        let (short, long) = Default::default();
        Self { seed, most, max_spells: usize::MAX, short, long }
    }

    /// For a subject that was too slow with more.
    pub(crate) fn keep_spells_below(&mut self, spells: usize) {
        self.max_spells = spells.max(100);
    }

    pub(crate) fn next_script(&mut self) -> Script {
        let dice = Dice::new(self.seed, (self.short.scripts + self.long.scripts) as u64);
        let (script, tally) =
            if self.short.calls < HEAD_START + self.long.calls / LONG_CALLS_PER_SHORT {
                (short_script(dice, self.short.scripts, self.most), &mut self.short)
            } else {
                (scale::script(dice, self.long.scripts, self.max_spells, self.most), &mut self.long)
            };
        tally.scripts += 1;
        tally.calls += script.calls.len();
        script
    }
}

fn short_script(mut dice: Dice, turn: usize, most: u64) -> Script {
    // Longer scripts come more rarely, so that each length gets a like share of the calls.
    let is_every = |period: usize| (turn + 1).is_multiple_of(period);
    let length = match turn {
        _ if is_every(128) => LONG + dice.below(LONG),
        _ if is_every(16) => 1000 + dice.below(4000),
        _ if is_every(4) => 100 + dice.below(500),
        _ => 8 + dice.below(92),
    };
    let view = match dice.below(8) {
        7 if length < LONG => View::Colliding,
        6 => View::Cloned,
        4 | 5 => View::Answers,
        _ => View::State,
    };
    let world = World::draw(&mut dice, length, most);
    let mut generator = Generator::new(dice, world);
    if !generator.dice.one_in(4) {
        generator.fill();
    }
    while let Some(left @ 1..) = length.checked_sub(generator.scribe.calls.len()) {
        generator.phase(left.min(LONG / 2));
    }
    generator.scribe.drain(generator.dice.one_in(2));
    Script { calls: generator.scribe.calls, mode: view.closely(), is_large: false }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::script::{parse, to_text};
    use crate::subject::MAX_FOREIGN_NUMBER;

    fn scripts(seed: u64, most: u64) -> impl Iterator<Item = Vec<Call>> {
        let mut swarm = Swarm::new(seed, most);
        std::iter::repeat_with(move || swarm.next_script().calls)
    }

    #[test]
    fn scripts_repeat_from_their_seed_and_read_back_from_their_text() {
        let [one, again, other] = [7, 7, 8].map(|seed| scripts(seed, u64::MAX).take(60));
        for ((calls, again), other) in one.zip(again).zip(other) {
            assert!(calls == again && calls != other);
            assert_eq!(parse(&to_text(&calls)).unwrap(), calls);
        }
    }

    #[test]
    fn foreign_scripts_reach_the_largest_safe_number_and_stop_there() {
        let calls = scripts(1, MAX_FOREIGN_NUMBER).flatten().take(1_000_000);
        assert_eq!(calls.map(|call| call.largest_number()).max(), Some(MAX_FOREIGN_NUMBER));
    }
}
