//! A seed's endless sequence of scripts, from one generator.
//!
//! A script draws a size and a world, and then plays phases that each draw their own calls. Large
//! and long scripts cost thousands of times what small ones do, so the ranges of size and length are
//! cut into tiers, and each tier gets a fixed share of the calls.

pub(crate) mod dice;
mod endings;
mod generator;
mod phases;
mod step;
mod world;

use std::ops::RangeInclusive;

use self::dice::Dice;
use self::generator::Generator;
use self::phases::{LONGEST_MOTIF, Phase};
use self::step::Step;
use self::world::World;
use crate::coverage::Extent;
use crate::script::{Call, Dialect, Verb};
use crate::subject::{Mode, View};

/// Enough calls for a Grimoire to get every kind of step 2^20 times in a row.
pub(crate) const LAP: u64 = 44_000_000;

/// At least, however large the cache is.
const SWINGS_OF_A_LONG_PHASE: usize = 20;

struct Tier {
    sizes: RangeInclusive<usize>,
    /// Of a phase.
    lengths: RangeInclusive<usize>,
    shape: Shape,
    /// Its share of the calls, in hundredths.
    share: usize,
    /// The calls before its first script, so that even a short check gets many short scripts.
    opens_after: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    /// Some phases, in a world of awkward names and numbers. It is compared after every call.
    Short,
    /// Every kind of phase.
    Large,
    /// One long phase.
    Long,
}

#[rustfmt::skip]
const TIERS: [Tier; 8] = [
    Tier { sizes: 0..=6,            lengths: 1..=30,                shape: Shape::Short, share: 1,  opens_after: 0 },
    Tier { sizes: 2..=94,           lengths: 3..=500,               shape: Shape::Short, share: 2,  opens_after: 2000 },
    Tier { sizes: 15..=2046,        lengths: 15..=4000,             shape: Shape::Short, share: 3,  opens_after: 20_000 },
    Tier { sizes: 2047..=65_534,    lengths: 15..=65_534,           shape: Shape::Large, share: 12, opens_after: 300_000 },
    Tier { sizes: 65_540..=140_000, lengths: 15..=65_534,           shape: Shape::Large, share: 18, opens_after: 1_000_000 },
    Tier { sizes: 1..=510,          lengths: 1023..=65_534,         shape: Shape::Long,  share: 9,  opens_after: 100_000 },
    Tier { sizes: 3..=16_382,       lengths: 65_536..=400_000,      shape: Shape::Long,  share: 16, opens_after: 600_000 },
    Tier { sizes: 5..=46,           lengths: 1_048_576..=1_060_000, shape: Shape::Long,  share: 39, opens_after: 3_000_000 },
];

pub(crate) struct Script {
    pub(crate) calls: Vec<Call>,
    pub(crate) mode: Mode,
    pub(crate) extent: Extent,
    /// Whether it may hold too many entries for an implementation with O(n) calls.
    pub(crate) is_large: bool,
}

pub(crate) struct Swarm {
    seed: u64,
    dialect: Dialect,
    verbs: Vec<Verb>,
    /// No script has a larger number.
    most: u64,
    max_size: usize,
    tallies: [Tally; TIERS.len()],
}

#[derive(Clone, Copy, Default)]
struct Tally {
    scripts: usize,
    calls: usize,
    motifs: usize,
}

impl Swarm {
    pub(crate) fn new(seed: u64, dialect: Dialect, verbs: &[Verb], most: u64) -> Self {
        let tallies = Default::default();
        Self { seed, dialect, verbs: verbs.to_vec(), most, max_size: usize::MAX, tallies }
    }

    /// For a subject that was too slow with more entries.
    pub(crate) fn keep_sizes_below(&mut self, size: usize) {
        self.max_size = size.max(100);
    }

    /// A plain cache's small world is tiny, and says nothing of a policy's own state. So it gets more
    /// of the smallest scripts.
    fn share(&self, tier: usize) -> usize {
        TIERS[tier].share * if tier == 0 && self.dialect.is_plain() { 8 } else { 1 }
    }

    /// The open tier that is furthest behind its share.
    fn next_tier(&self) -> usize {
        let calls: usize = self.tallies.iter().map(|tally| tally.calls).sum();
        let open = (0..TIERS.len()).filter(|&at| TIERS[at].opens_after <= calls);
        open.min_by_key(|&at| self.tallies[at].calls / self.share(at)).expect("the first is open")
    }

    pub(crate) fn next_script(&mut self) -> Script {
        let at = self.next_tier();
        let (tier, turn) = (&TIERS[at], self.tallies[at].scripts);
        let mut dice = Dice::new(self.seed, (turn * TIERS.len() + at) as u64);
        let size = dice.across(&tier.sizes, turn).min(self.max_size);
        // A plain cache that needs some capacity gets as many different ones above that.
        let least = self.dialect.least_capacity();
        let size = if size < least { least + size % 8 } else { size };

        let view = match dice.below(8) {
            7 if tier.shape == Shape::Short && size < 600 => View::Colliding,
            6 => View::Cloned,
            5 => View::Answers,
            4 if tier.shape == Shape::Short => View::Answers,
            _ => View::State,
        };
        let (world, mode) = match tier.shape {
            Shape::Short => {
                (World::varied(&mut dice, self.dialect, size, self.most), view.closely())
            }
            _ => {
                (World::cheap(&mut dice, self.dialect, size, turn, self.most), view.at_each_held())
            }
        };
        let (mut generator, tally) =
            (Generator::new(dice, world, self.dialect, &self.verbs), &mut self.tallies[at]);
        match tier.shape {
            Shape::Long => {
                long_phase(&mut generator, tier, tally, Dice::new(self.seed, !(at as u64)))
            }
            _ => phases(&mut generator, tier),
        }
        let Generator { mut scribe, mut dice, extent, .. } = generator;
        scribe.end(dice.one_in(2));

        tally.scripts += 1;
        tally.calls += scribe.calls.len();
        Script {
            calls: scribe.calls,
            mode,
            extent,
            is_large: tier.shape != Shape::Short && size > 100,
        }
    }
}

fn length(dice: &mut Dice, tier: &Tier) -> usize {
    let doubling = dice.below(1 << 16);
    dice.across(&tier.lengths, doubling)
}

fn phases(generator: &mut Generator<'_>, tier: &Tier) {
    let mut phases = generator.shuffled_phases();
    if tier.shape == Shape::Short {
        phases.truncate(1 + generator.dice.below(phases.len()));
    }
    for (at, phase) in phases.into_iter().enumerate() {
        let dice = &mut generator.dice;
        let in_step_with_size = 1 + dice.below(generator.world.size);
        let length = if dice.one_in(3) { in_step_with_size } else { length(dice, tier) };
        let refills = match tier.shape {
            Shape::Short if at > 0 => dice.one_in(4),
            Shape::Short => !dice.one_in(4),
            _ => true,
        };
        if refills {
            generator.fill();
        }
        generator.play(phase, length);
    }
    if tier.shape == Shape::Large {
        generator.fill();
    }
}

/// Three in five are motifs. A tier has time for few, so their first steps are dealt from a `deck`.
/// In the longest tiers each kind comes once alone, and then with more steps and a less orderly past.
fn long_phase(generator: &mut Generator<'_>, tier: &Tier, tally: &mut Tally, mut deck: Dice) {
    let mut firsts = Step::each_kind(generator.verbs);
    deck.shuffle(&mut firsts);
    let first = firsts[tally.motifs % firsts.len()];
    let is_first_deal = tally.motifs < firsts.len() && *tier.lengths.start() >= 1 << 16;

    generator.fill();
    generator.stir();
    if !is_first_deal && generator.dice.one_in(2) {
        for phase in generator.shuffled_phases().into_iter().take(2) {
            generator.play(phase, generator.world.size);
        }
    }
    let length = length(&mut generator.dice, tier);
    match tally.scripts % 5 {
        1 => generator
            .play(Phase::Swings, length.max(2 * SWINGS_OF_A_LONG_PHASE * generator.world.size)),
        3 => generator.play(Phase::Mix, length),
        _ => {
            let more = if is_first_deal { 0 } else { generator.dice.below(LONGEST_MOTIF) };
            let first = if is_first_deal {
                first
            } else {
                Step::draw(&mut generator.dice, first.verb, first.who)
            };
            generator.motif(first, more, length);
            generator.end_phase();
            tally.motifs += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Policy;
    use crate::script::{parse, to_text};
    use crate::subject::MAX_FOREIGN_NUMBER;

    const PLAIN: Dialect = Dialect::Plain { policy: Policy::Any, least_capacity: 3 };

    fn swarm(seed: u64, dialect: Dialect, most: u64) -> Swarm {
        let verbs = Verb::all().skip(1).filter(|verb| verb.is_plain() == dialect.is_plain());
        Swarm::new(seed, dialect, &Vec::from_iter(verbs), most)
    }

    fn scripts(seed: u64, dialect: Dialect, most: u64) -> impl Iterator<Item = Vec<Call>> {
        let mut swarm = swarm(seed, dialect, most);
        std::iter::repeat_with(move || swarm.next_script().calls)
    }

    #[test]
    fn scripts_repeat_from_their_seed_and_read_back_from_their_text() {
        for dialect in [Dialect::Grimoire, PLAIN] {
            let [one, again, other] =
                [7, 7, 8].map(|seed| scripts(seed, dialect, u64::MAX).take(60));
            for ((calls, again), other) in one.zip(again).zip(other) {
                assert!(calls == again && calls != other);
                assert_eq!(parse(&to_text(&calls)).unwrap(), calls);
                assert_eq!(calls.iter().try_for_each(|call| dialect.admits(call)), Ok(()));
            }
        }
    }

    #[test]
    fn foreign_scripts_reach_the_largest_safe_number_and_stop_there() {
        for dialect in [Dialect::Grimoire, PLAIN] {
            let calls = scripts(1, dialect, MAX_FOREIGN_NUMBER).flatten().take(1_000_000);
            assert_eq!(calls.map(|call| call.largest_number()).max(), Some(MAX_FOREIGN_NUMBER));
        }
    }

    #[test]
    fn the_default_budget_deals_every_step_and_fills_every_size() {
        let (mut swarm, mut calls) = (swarm(1, Dialect::Grimoire, u64::MAX), 0);
        let mut swings_by_doubling = [0; 18];
        while calls < LAP {
            let script = swarm.next_script();
            calls += script.calls.len() as u64;
            if let Call::New(capacity @ 2..200_000) = script.calls[0] {
                swings_by_doubling[capacity.ilog2() as usize] += script.extent.swings;
            }
        }
        assert!(swings_by_doubling[1..].iter().all(|&swings| swings > 1), "{swings_by_doubling:?}");
        let kinds = Step::each_kind(&Verb::OF_A_GRIMOIRE).len();
        assert!(swarm.tallies[TIERS.len() - 1].motifs >= kinds);
    }
}
