//! Generates an endless sequence of random scripts from a seed, by swarm testing.
//!
//! A script draws a capacity, keys and numbers, and then runs phases that each use their own random subset of
//! the calls. Large and long scripts cost thousands of times what small ones do, so the ranges of size and
//! length are cut into tiers, and each tier gets a fixed share of the calls.

pub(crate) mod generator;
mod motifs;
mod phases;
pub(crate) mod step;
mod waits;
pub(crate) mod world;

use std::ops::RangeInclusive;

use self::generator::Generator;
use self::motifs::Run;
use self::phases::{FEW_ENTRIES, Phase};
use self::step::Step;
use self::world::World;
use crate::api::coverage::Extent;
use crate::judge::mode::{Mode, View};
use crate::models::model::{LEAST_FOR_STEADY_USE, Model};
use crate::script::{Act, Call, Key, Verbs};
use crate::search::dice::Dice;

/// The default number of calls: enough for every tier to run its motifs. Each kind of call on a key adds
/// motifs.
pub(crate) fn full_budget(verbs: &Verbs) -> u64 {
    15_000_000 * verbs.iter().filter(|verb| verb.takes_a_key()).count().max(4) as u64
}

/// The fewest times that a script of swings empties and refills the cache, however large the cache is.
const LEAST_SWINGS: usize = 32;
const PHASES_OF_A_MIDDLE_SCRIPT: usize = 5;
/// Of this many long scripts, one is a mix and the others are motifs.
const LONG_SCRIPTS_PER_MIX: usize = 6;

const MAX_OVERFILLED: usize = 20_000;
const TURNS_FOR_AN_OVERFILLED_ENTRY: usize = 40;
/// For each entry of the capacity.
const TURNS_FOR_STEADY_USE: usize = 18;

struct Tier {
    sizes: RangeInclusive<usize>,
    /// Of a phase.
    lengths: RangeInclusive<usize>,
    shape: Shape,
    /// Its share of the calls, against the others'.
    share: usize,
    /// How many calls the check makes before this tier's first script, so that even a short check gets many
    /// short scripts.
    opens_after: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    /// Some phases, with awkward keys and numbers. The cache is compared after every call.
    Short,
    /// A few phases, so that there is time for many sizes.
    Middle,
    /// Every kind of phase.
    Large,
    /// One long motif or mix.
    Long,
    /// One long phase in which the cache empties and refills.
    Swings,
    /// Up to one phase, and an overfill. It is only for caches that could lose capacity unnoticed.
    Room,
    /// One run of the same few calls on one key. The tier goes through all such runs in turn.
    Run,
    /// Only a `steady_use`, for a cache whose policy does not fix what a hit does.
    Uses,
    /// As `Short`, with panics in keys, values and loaders.
    Panics,
    /// Calls on the whole cache, just as its storage may have grown.
    Growth,
}

#[rustfmt::skip]
const TIERS: [Tier; 18] = [
    Tier { sizes: 0..=6,            lengths: 1..=30,                shape: Shape::Short,  share: 1,  opens_after: 0 },
    Tier { sizes: 2..=94,           lengths: 3..=500,               shape: Shape::Short,  share: 2,  opens_after: 2000 },
    Tier { sizes: 15..=2046,        lengths: 15..=4000,             shape: Shape::Short,  share: 3,  opens_after: 20_000 },
    Tier { sizes: 2047..=16_382,    lengths: 15..=16_382,           shape: Shape::Middle, share: 9,  opens_after: 200_000 },
    Tier { sizes: 16_383..=65_534,  lengths: 15..=65_534,           shape: Shape::Middle, share: 6,  opens_after: 1_200_000 },
    Tier { sizes: 65_535..=65_537,  lengths: 15..=4000,             shape: Shape::Middle, share: 4,  opens_after: 1_800_000 },
    Tier { sizes: 65_538..=140_000, lengths: 15..=65_534,           shape: Shape::Large,  share: 15, opens_after: 2_500_000 },
    Tier { sizes: 3..=2046,         lengths: 1023..=131_070,        shape: Shape::Swings, share: 3,  opens_after: 150_000 },
    Tier { sizes: 2047..=32_766,    lengths: 1023..=131_070,        shape: Shape::Swings, share: 10, opens_after: 900_000 },
    Tier { sizes: 3..=510,          lengths: 16_400..=17_000,       shape: Shape::Long,   share: 9,  opens_after: 100_000 },
    Tier { sizes: 3..=16_382,       lengths: 131_080..=135_000,     shape: Shape::Long,   share: 21, opens_after: 600_000 },
    Tier { sizes: 5..=46,           lengths: 1_048_576..=1_060_000, shape: Shape::Long,   share: 30, opens_after: 5_000_000 },
    Tier { sizes: 3..=254,          lengths: 1..=30,                shape: Shape::Room,   share: 4,  opens_after: 5000 },
    Tier { sizes: 2..=30,           lengths: 255..=4200,            shape: Shape::Run,    share: 4,  opens_after: 30_000 },
    Tier { sizes: 3..=14,           lengths: 65_540..=66_000,       shape: Shape::Run,    share: 14, opens_after: 400_000 },
    Tier { sizes: 256..=400,        lengths: 0..=0,                 shape: Shape::Uses,   share: 5,  opens_after: 10_000 },
    Tier { sizes: 1..=62,           lengths: 1..=30,                shape: Shape::Panics, share: 8,  opens_after: 8000 },
    Tier { sizes: 7..=510,          lengths: 0..=0,                 shape: Shape::Growth, share: 5,  opens_after: 12_000 },
];

pub(crate) struct Script {
    pub(crate) calls: Vec<Call>,
    /// About how many calls those stand for.
    pub(crate) turns: usize,
    pub(crate) mode: Mode,
    pub(crate) extent: Extent,
    /// Whether it may hold too many entries for an implementation with O(n) calls.
    pub(crate) is_large: bool,
}

pub(crate) struct Swarm {
    seed: u64,
    model: Model,
    verbs: Verbs,
    /// No script has a larger number.
    most: u64,
    max_size: usize,
    tallies: [Tally; TIERS.len()],
    scripts_with_waits: u64,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    scripts: usize,
    calls: usize,
    motifs: usize,
}

impl Tally {
    fn add(&mut self, script: Script) -> Script {
        self.scripts += 1;
        self.calls += script.turns;
        script
    }

    fn is_due_a_mix(&self) -> bool {
        self.scripts % LONG_SCRIPTS_PER_MIX == LONG_SCRIPTS_PER_MIX - 1
    }
}

impl Swarm {
    pub(crate) fn new(seed: u64, model: Model, verbs: Verbs, most: u64) -> Self {
        let tallies = Default::default();
        Self { seed, model, verbs, most, max_size: usize::MAX, tallies, scripts_with_waits: 0 }
    }

    /// For a cache that was too slow with more entries.
    pub(crate) fn keep_sizes_below(&mut self, size: usize) {
        self.max_size = size.max(100);
    }

    /// For a cache that hung after an injected panic. Each such script takes seconds and leaves a thread
    /// behind.
    pub(crate) fn stop_panics(&mut self) {
        self.model.promises.survives_panics = false;
    }

    /// The open tier that is furthest behind its share.
    fn next_tier(&self) -> usize {
        let calls: usize = self.tallies.iter().map(|tally| tally.calls).sum();
        let Model { may_hide_lost_room, checks_drops, promises, .. } = self.model;
        let open = (0..TIERS.len()).filter(|&at| match TIERS[at].shape {
            _ if calls < TIERS[at].opens_after => false,
            Shape::Room => may_hide_lost_room,
            Shape::Uses => may_hide_lost_room && promises.uses_count,
            Shape::Panics => checks_drops && promises.survives_panics,
            Shape::Growth => self.verbs.iter().any(|verb| verb.is_whole() && verb.is_optional),
            _ => true,
        });
        let share =
            |at: usize| TIERS[at].share * if at == 0 { self.model.small_scripts } else { 1 };
        open.min_by_key(|&at| self.tallies[at].calls / share(at)).expect("the first is open")
    }

    /// A tier has time for few motifs, so it takes those that `motifs` lists before it draws random ones.
    fn deal(&mut self, tier: usize) -> Option<Vec<Step>> {
        let tally = Some(&mut self.tallies[tier]).filter(|tally| !tally.is_due_a_mix())?;
        tally.motifs += 1;
        let deck = motifs::shuffled(&self.verbs, Dice::new(self.seed, !(tier as u64)));
        deck.into_iter().nth(tally.motifs - 1)
    }

    /// Also returns the number of its round. Each round has all the runs, in another order.
    fn next_run(&self, tier: usize) -> (Run, usize) {
        let runs = |round: usize| {
            motifs::runs(&self.verbs, Dice::new(self.seed, !(round * TIERS.len() + tier) as u64))
        };
        let (turn, count) = (self.tallies[tier].scripts, runs(0).len());
        (runs(turn / count).swap_remove(turn % count), turn / count)
    }

    pub(crate) fn next_script(&mut self) -> Script {
        let at = self.next_tier();
        let (tier, turn) = (&TIERS[at], self.tallies[at].scripts);
        let mut dice = Dice::new(self.seed, (turn * TIERS.len() + at) as u64);
        let dealt = (tier.shape == Shape::Long).then(|| self.deal(at)).flatten();
        let (run, round) = (tier.shape == Shape::Run).then(|| self.next_run(at)).unzip();
        let mut steps = dealt.iter().chain(run.iter().map(|run| &run.steps)).flatten();
        let is_whole = steps.any(|step| step.verb.is_whole());
        // Sizes go up by the round, so that every run gets the smallest cache first.
        let size = dice.across(&tier.sizes, round.unwrap_or(turn));
        let size = size.min(if is_whole { FEW_ENTRIES } else { self.max_size });
        // A cache that needs some capacity gets as many different ones above that.
        let least = self.model.least_capacity;
        let size = if size < least { least + size % 8 } else { size };

        if tier.shape == Shape::Uses {
            let capacity = size.max(LEAST_FOR_STEADY_USE);
            let calls = [Call::new(capacity)].into_iter().chain(self.model.call_to(Act::SteadyUse));
            // The seed of `via` counts up, so that each lookup method has its turn.
            let mode = View::Answers.at_each_held().rolling(turn as u64, 0);
            let (calls, turns, extent) =
                (calls.collect(), TURNS_FOR_STEADY_USE * capacity, Extent::default());
            return self.tallies[at].add(Script { calls, turns, mode, extent, is_large: false });
        }

        let view = match dice.below(8) {
            7 if tier.shape == Shape::Short && size < 600 => View::Colliding,
            _ if dealt.is_some() || run.is_some() => View::State,
            6 => View::Cloned,
            5 => View::Answers,
            4 if tier.shape == Shape::Short => View::Answers,
            _ => View::State,
        };
        let (world, mode) = match tier.shape {
            Shape::Short | Shape::Panics => {
                (World::varied(&mut dice, &self.model, size, self.most), view.closely())
            }
            _ => (World::cheap(&mut dice, &self.model, size, turn, self.most), view.at_each_held()),
        };
        let mode = mode.rolling(dice.up_to(u32::MAX.into()), size);
        let (mut generator, tally) =
            (Generator::new(dice, world, &self.model, &self.verbs), &mut self.tallies[at]);
        match (tier.shape, run) {
            (_, Some(run)) => long_run(&mut generator, tier, &run),
            (Shape::Long, _) => long_phase(&mut generator, tier, dealt, tally.is_due_a_mix()),
            (Shape::Swings, _) => long_swings(&mut generator, tier),
            (Shape::Growth, _) => generator.growth(),
            _ => phases(&mut generator, tier),
        }
        let length = generator.script.calls.len();
        let script = end(generator, mode, |cost| match tier.shape {
            Shape::Room => 1,
            Shape::Panics | Shape::Growth => usize::MAX,
            _ => 2 * cost.div_ceil(length),
        });
        tally.add(Script { is_large: tier.shape != Shape::Short && size > 100, ..script })
    }

    /// For a cache that reads the real clock, and so gets no waits in its other scripts.
    pub(crate) fn next_with_waits(&mut self) -> Script {
        self.scripts_with_waits += 1;
        let mut dice = Dice::new(self.seed, self.scripts_with_waits << 32);
        let size = self.model.least_capacity.max(2) + dice.pick(&[0, 2, 6, 10, 14, 14, 30]);
        let world = World::varied(&mut dice, &self.model, size, self.most);
        let mut generator = Generator::new(dice, world, &self.model, &self.verbs);
        generator.waits();
        end(generator, View::Answers.closely().rolling(self.scripts_with_waits, 0), |_| 2)
    }
}

/// Ends a script. An overfill is expensive: given its cost, `rarity` says that one script in so many gets one.
fn end(generator: Generator<'_>, mode: Mode, rarity: impl Fn(usize) -> usize) -> Script {
    let Generator { mut script, mut dice, extent, model, verbs, .. } = generator;
    let capacity = script.state.capacity();
    let cost = (model.may_hide_lost_room && capacity <= MAX_OVERFILLED)
        .then(|| TURNS_FOR_AN_OVERFILLED_ENTRY * (capacity + 20))
        .filter(|&cost| dice.one_in(rarity(cost)));
    // The usual ending may repair the damage that the script has done.
    if cost.is_none() || dice.one_in(4) {
        (model.end)(&mut script, dice.one_in(2));
    }
    script.write_all(cost.and_then(|_| model.call_to(Act::Overfill)));
    script.write_all(verbs.doing(Act::Hear).map(|verb| Call::on(verb, Key::NONE)));
    let turns = script.calls.len() + cost.unwrap_or(0);
    Script { calls: script.calls, turns, mode, extent, is_large: false }
}

fn length(dice: &mut Dice, tier: &Tier) -> usize {
    let doubling = dice.below(1 << 16);
    dice.across(&tier.lengths, doubling)
}

fn phases(generator: &mut Generator<'_>, tier: &Tier) {
    let mut phases = generator.shuffled_phases();
    match tier.shape {
        Shape::Short => phases.truncate(1 + generator.dice.below(phases.len())),
        Shape::Room => phases.truncate(generator.dice.below(2)),
        Shape::Panics => phases.truncate(1 + generator.dice.below(2)),
        Shape::Middle => phases.truncate(PHASES_OF_A_MIDDLE_SCRIPT),
        _ => {}
    }
    for (at, phase) in phases.into_iter().enumerate() {
        let dice = &mut generator.dice;
        let in_step_with_size = 1 + dice.below(generator.world.size);
        let length = if dice.one_in(3) { in_step_with_size } else { length(dice, tier) };
        let refills = match tier.shape {
            Shape::Short | Shape::Panics if at > 0 => dice.one_in(4),
            Shape::Short | Shape::Panics => !dice.one_in(4),
            _ => true,
        };
        if refills {
            generator.fill();
        }
        generator.play(phase, length);
    }
    match tier.shape {
        Shape::Short | Shape::Room => {}
        Shape::Panics => generator.plan_panics(),
        _ => generator.fill(),
    }
}

fn long_run(generator: &mut Generator<'_>, tier: &Tier, run: &Run) {
    generator.fill();
    if generator.dice.one_in(2) {
        generator.stir();
    }
    let repeats = length(&mut generator.dice, tier);
    generator.run(run, repeats);
}

fn long_swings(generator: &mut Generator<'_>, tier: &Tier) {
    generator.fill();
    generator.stir();
    let least = 2 * LEAST_SWINGS * (generator.world.size + 1);
    let length = length(&mut generator.dice, tier).max(least);
    generator.play(Phase::Swings, length);
}

/// A script with no listed motif may first run other phases, for a less orderly history.
fn long_phase(generator: &mut Generator<'_>, tier: &Tier, dealt: Option<Vec<Step>>, is_mix: bool) {
    generator.fill();
    generator.stir();
    if dealt.is_none() && generator.dice.one_in(2) {
        for phase in generator.shuffled_phases().into_iter().take(2) {
            generator.play(phase, generator.world.size);
        }
    }
    let length = length(&mut generator.dice, tier);
    match dealt {
        Some(motif) => {
            generator.motif(&motif, length);
            generator.end_phase();
        }
        None => generator.play(if is_mix { Phase::Mix } else { Phase::Motif }, length),
    }
    generator.visit_survivors();
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::judge::under_test::MAX_FOREIGN_NUMBER;
    use crate::models::grimoire::GRIMOIRE;
    use crate::models::policy::{Policy, plain_model};
    use crate::models::promises::Promises;
    use crate::script::{parse, to_text};

    fn models() -> [Model; 2] {
        [GRIMOIRE, plain_model(Policy::Any, 3, Promises::NONE)]
    }

    fn swarm(seed: u64, model: &Model, most: u64) -> Swarm {
        let mut verbs = Verbs::all(model.table);
        verbs.0.retain(|verb| verb.act != Act::Wait);
        Swarm::new(seed, *model, verbs, most)
    }

    fn scripts(seed: u64, model: &Model, most: u64) -> impl Iterator<Item = Vec<Call>> {
        let mut swarm = swarm(seed, model, most);
        std::iter::repeat_with(move || swarm.next_script().calls)
    }

    #[test]
    fn scripts_repeat_from_their_seed_and_read_back_from_their_text() {
        for model in &models() {
            let [one, again, other] = [7, 7, 8].map(|seed| scripts(seed, model, u64::MAX).take(60));
            for ((calls, again), other) in one.zip(again).zip(other) {
                assert!(calls == again && calls != other);
                assert_eq!(parse(&to_text(&calls), &[model.table]).unwrap(), calls);
                assert_eq!(calls.iter().try_for_each(|call| model.admits(call)), Ok(()));
            }
        }
    }

    #[test]
    fn foreign_scripts_reach_the_largest_safe_number_and_stop_there() {
        for model in &models() {
            let calls = scripts(1, model, MAX_FOREIGN_NUMBER).flatten().take(1_000_000);
            assert_eq!(calls.map(|call| call.largest_number()).max(), Some(MAX_FOREIGN_NUMBER));
        }
    }

    #[test]
    fn the_default_budget_deals_the_motifs_and_swings_at_every_size() {
        grimoire_common::threads::on_all_cores(&models(), |model| {
            let (mut swarm, mut calls) = (swarm(1, model, u64::MAX), 0);
            let (mut swings_by_doubling, mut capacities) = ([0; 18], Vec::new());
            while calls < full_budget(&swarm.verbs) {
                let script = swarm.next_script();
                calls += script.turns as u64;
                if let Some(capacity @ 2..200_000) = script.calls[0].capacity() {
                    capacities.push(capacity);
                    swings_by_doubling[capacity.ilog2() as usize] += script.extent.swings;
                }
            }
            assert!((2..=17).all(|bits| capacities.contains(&(1 << bits))));
            let (many, some) = swings_by_doubling[1..17].split_at(14);
            assert!(many.iter().all(|&swings| swings >= LEAST_SWINGS as u64), "{many:?}");
            assert!(some.iter().all(|&swings| swings > 1), "{some:?}");

            let deck = motifs::shuffled(&swarm.verbs, Dice::new(0, 0));
            let wanted =
                [3, 2, 1].map(|most| deck.iter().filter(|it| motifs::length(it) <= most).count());
            let long =
                TIERS.iter().zip(swarm.tallies).filter(|(tier, _)| tier.shape == Shape::Long);
            let dealt = Vec::from_iter(long.map(|(_, tally)| tally.motifs));
            assert!(
                dealt.iter().zip(wanted).all(|(&dealt, wanted)| dealt >= wanted),
                "{dealt:?} of {wanted:?}"
            );
        });
    }
}
