//! Patterns that have hurt real designs. `pick` has little time, so it plays these first.

use grimoire_check::Contender;
use grimoire_check::internals::{Act, KeyShape, Model, Parameter, Power, Step, Verbs, Who};
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use super::pattern::{Pattern, Phase, Repeats};
use super::play::{Costs, Meter};
use super::unroll::unroll;
use crate::results::Hunt;

/// Those for which the model has the calls.
pub fn patterns(model: &Model) -> Vec<Pattern> {
    let verbs = Verbs::all(model.table);
    let phase = |repeats, steps: &[Option<Step>]| {
        Some(Phase { steps: steps.iter().copied().collect::<Option<_>>()?, repeats })
    };
    let (each, half) = (|it: &[_]| phase(Repeats::Each, it), |it: &[_]| phase(Repeats::Half, it));
    let step = |act, who| Some(Step::usual(verbs.doing(act)?, who));
    let store_at = |power, who| {
        let step = step(Act::Store, who).filter(|step| step.verb.takes(Parameter::Power))?;
        Some(Step { power, ..step })
    };
    let (churn, pin) = (step(Act::Store, Who::New), step(Act::Pin, Who::Candidate));
    let all: [_; Hunt::KNOWN_PATTERNS] = [
        // A hash table fills with tombstones.
        vec![each(&[churn])],
        // Work that hits or pins put off falls on one eviction.
        vec![each(&[step(Act::Fetch, Who::EachInTurn)]), half(&[churn])],
        vec![half(&[pin]), half(&[churn]), half(&[step(Act::Unpin, Who::Pinned)])],
        // A refusal looks at everything first.
        vec![half(&[store_at(Power::BelowAll, Who::New)]), each(&[pin]), half(&[churn])],
        // A queue for one power is given up.
        vec![half(&[churn]), half(&[store_at(Power::BelowAll, Who::AnyHeld), churn])],
        // Something is kept for every power ever seen.
        vec![each(&[store_at(Power::Rising, Who::New)])],
    ];
    let pattern = |phases: Vec<Option<Phase>>| {
        let phases = phases.into_iter().collect::<Option<_>>()?;
        Some(Pattern { load: 14, keys: KeyShape::Usual, fill: churn?, phases })
    };
    all.into_iter().filter_map(pattern).collect()
}

/// The nanoseconds of the ten dearest calls once full, for each known pattern and some random ones.
/// A call counts with its least time in five plays.
pub fn dearest_calls(contender: &Contender, capacity: usize, random: usize) -> Vec<u64> {
    let (model, mut rng) = (&contender.model, Pcg64Mcg::seed_from_u64(1));
    let verbs = Verbs::all(model.table);
    let all =
        patterns(model).into_iter().chain((0..random).map(|_| Pattern::draw(&mut rng, &verbs)));
    let dearest = all.filter_map(|pattern| {
        let work = unroll(&pattern, model, capacity, 0, None).ok()?;
        let mut costs = Costs::new(&work);
        (0..5).try_for_each(|_| costs.play(contender, Meter::CLOCK, 100, None)).ok()?;
        let mut costs = costs.once_full().to_vec();
        costs.sort_unstable();
        Some(costs.into_iter().rev().take(10))
    });
    dearest.flatten().collect()
}
