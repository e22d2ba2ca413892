//! The patterns that a hunt generates, mutates and simplifies. A pattern fills the cache, and then runs a
//! few short loops of calls (phases), each repeated in proportion to the capacity.

use grimoire_check::internals::{
    Act, Amount, KeyShape, Model, Parameter, Power, Step, Verb, Verbs, Who,
};
use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64Mcg;

const MAX_PHASES: usize = 3;
const MAX_STEPS: usize = 3;
/// The capacity as sixteenths of the next power of two, which determines a hash table's load factor.
const LOADS: [usize; 6] = [14, 14, 16, 12, 10, 9];

/// The random choices, each with its weight.
const KEYS: [(KeyShape, u32); 3] =
    [(KeyShape::Usual, 6), (KeyShape::Large, 1), (KeyShape::Alike, 1)];
const REPEATS: [(Repeats, u32); 4] =
    [(Repeats::Once, 1), (Repeats::Half, 3), (Repeats::Each, 6), (Repeats::Thrice, 1)];
#[rustfmt::skip]
const WHOS: [(Who, u32); 8] = [
    (Who::New, 1), (Who::EachInTurn, 4), (Who::Candidate, 2), (Who::Newest, 1),
    (Who::AnyHeld, 2), (Who::Forgotten, 2), (Who::Pinned, 1), (Who::Same, 1),
];
#[rustfmt::skip]
const POWERS: [(Power, u32); 6] = [
    (Power::Usual, 6), (Power::Rising, 2), (Power::Falling, 1),
    (Power::Few, 2), (Power::Scattered, 2), (Power::BelowAll, 3),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Pattern {
    pub load: usize,
    pub keys: KeyShape,
    /// The call that fills the cache. It always stores a new key.
    pub fill: Step,
    pub phases: Vec<Phase>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Phase {
    pub steps: Vec<Step>,
    pub repeats: Repeats,
}

#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
pub enum Repeats {
    #[strum(to_string = "once")]
    Once,
    #[strum(to_string = "n/2 times")]
    Half,
    #[strum(to_string = "n times")]
    Each,
    #[strum(to_string = "3n times")]
    Thrice,
}

impl Repeats {
    pub fn at(self, capacity: usize) -> usize {
        match self {
            Self::Once => 1,
            Self::Half => capacity / 2,
            Self::Each => capacity,
            Self::Thrice => 3 * capacity,
        }
    }
}

fn draw<T: Copy>(rng: &mut Pcg64Mcg, choices: &[(T, u32)]) -> T {
    choices.choose_weighted(rng, |choice| choice.1).expect("there are weights").0
}

/// A call that lists, copies, clears or settles every entry is slow by its nature, and is never drawn.
fn weight(verb: &Verb) -> u32 {
    match verb.act {
        Act::Store => 5,
        Act::Fetch => 3,
        Act::Pin | Act::Remove => 2,
        Act::Resize => 1,
        Act::Settle | Act::Hear => 0,
        _ => u32::from(!verb.is_whole()),
    }
}

/// Draws a random step. It favours the keys on which the chosen call has an effect.
fn draw_step(rng: &mut Pcg64Mcg, verbs: &Verbs, is_first: bool) -> Step {
    let verb = *verbs.choose_weighted(rng, |verb| weight(verb)).expect("there are weights");
    let who = match verb.act {
        _ if !is_first && rng.random_ratio(1, 4) => Who::Same,
        Act::Store if rng.random_ratio(3, 5) => Who::New,
        Act::Unpin if rng.random_ratio(1, 2) => Who::Pinned,
        _ => draw(rng, &WHOS),
    };
    let is_possible = who != Who::Pinned || verbs.doing(Act::Pin).is_some();
    draw_numbers(rng, verb, if is_possible { who } else { Who::New })
}

/// Draws a step's arguments. A resize is always by one entry, because a larger resize may rightly take
/// long.
fn draw_numbers(rng: &mut Pcg64Mcg, verb: &'static Verb, who: Who) -> Step {
    let power = if verb.takes(Parameter::Power) { draw(rng, &POWERS) } else { Power::Usual };
    let is_one =
        verb.act == Act::Resize || (verb.takes(Parameter::Charges) && rng.random_ratio(1, 3));
    Step { verb, who, power, amount: if is_one { Amount::One } else { Amount::Usual } }
}

impl Phase {
    fn draw(rng: &mut Pcg64Mcg, verbs: &Verbs) -> Self {
        let len = *[1, 1, 1, 2, 2, MAX_STEPS].choose(rng).expect("there are lengths");
        let steps = (0..len).map(|at| draw_step(rng, verbs, at == 0)).collect();
        Self { steps, repeats: draw(rng, &REPEATS) }
    }
}

impl Pattern {
    pub fn draw(rng: &mut Pcg64Mcg, verbs: &Verbs) -> Self {
        Self {
            load: *LOADS.choose(rng).expect("there are loads"),
            keys: draw(rng, &KEYS),
            fill: draw_numbers(rng, verbs.store(), Who::New),
            phases: (0..rng.random_range(1..=MAX_PHASES))
                .map(|_| Phase::draw(rng, verbs))
                .collect(),
        }
    }

    /// The same pattern with one part drawn anew.
    pub fn mutated(&self, rng: &mut Pcg64Mcg, verbs: &Verbs) -> Self {
        let (mut new, other) = (self.clone(), Self::draw(rng, verbs));
        let at = rng.random_range(0..new.phases.len());
        match rng.random_range(0..6) {
            0 => (new.load, new.fill) = (other.load, other.fill),
            1 => new.phases[at].repeats = Repeats::Thrice,
            2 | 3 => {
                new.phases.insert(at + rng.random_range(0..2), Phase::draw(rng, verbs));
                new.phases.truncate(MAX_PHASES);
            }
            _ => {
                let steps = &mut new.phases[at].steps;
                let at = rng.random_range(0..=steps.len());
                steps.insert(at, draw_step(rng, verbs, at == 0));
                steps.truncate(MAX_STEPS);
            }
        }
        new
    }

    /// The pattern without the phases that come after this step, since those cannot have made the step
    /// expensive.
    pub fn up_to(&self, step: usize) -> Self {
        let mut pattern = self.clone();
        while let Some(last) = pattern.phases.last()
            && pattern.steps().len() - last.steps.len() > step
        {
            pattern.phases.pop();
        }
        pattern
    }

    /// Every pattern that is simpler in one respect, with the largest simplifications first.
    pub fn simpler(&self) -> Vec<Self> {
        let mut all = Vec::new();
        let mut with = |change: &dyn Fn(&mut Self)| {
            let mut pattern = self.clone();
            change(&mut pattern);
            pattern.phases.retain(|phase| !phase.steps.is_empty());
            all.extend((pattern != *self).then_some(pattern));
        };
        let phases = || self.phases.iter().enumerate().rev();
        let steps = || phases().flat_map(|(p, phase)| (0..phase.steps.len()).map(move |s| (p, s)));
        phases().for_each(|(p, _)| with(&|it| it.phases[p].steps.clear()));
        steps().for_each(|(p, s)| with(&|it| _ = it.phases[p].steps.remove(s)));
        with(&|it| it.keys = KeyShape::Usual);
        with(&|it| it.fill.power = Power::Usual);
        with(&|it| it.fill.amount = Amount::Usual);
        for (p, s) in steps().filter(|&(p, s)| self.phases[p].steps[s].verb.act == Act::Store) {
            with(&|it| it.phases[p].steps[s].power = Power::Usual);
            with(&|it| it.phases[p].steps[s].amount = Amount::Usual);
        }
        for (p, _) in phases().filter(|(_, phase)| phase.repeats == Repeats::Thrice) {
            with(&|it| it.phases[p].repeats = Repeats::Each);
        }
        all
    }

    /// The fill, and then every step of every phase.
    pub fn steps(&self) -> Vec<Step> {
        [self.fill].into_iter().chain(self.phases.iter().flat_map(|it| it.steps.clone())).collect()
    }

    pub fn words(&self, model: &Model) -> String {
        let mut words =
            format!("fill the cache{}{}", self.fill.power.words(), self.fill.amount.words());
        if self.keys != KeyShape::Usual {
            words = format!("with {}: {words}", model.keys.shaped(self.keys).1);
        }
        for Phase { steps, repeats } in &self.phases {
            let steps = Vec::from_iter(steps.iter().map(Step::to_string)).join(" and ");
            words += &format!("; {steps}, {repeats}");
        }
        words
    }
}
