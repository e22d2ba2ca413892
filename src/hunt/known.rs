//! Patterns of calls that have caused cliffs in real cache designs. A hunt tries these before any random
//! pattern.

use grimoire_check::internals::{Act, KeyShape, Model, Parameter, Power, Step, Verbs, Who};

use super::pattern::{Pattern, Phase, Repeats};
use crate::results::Hunt;

/// The known patterns that use only calls which this kind of cache has.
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
    let on_usual_keys: [_; Hunt::KNOWN_PATTERNS - 1] = [
        // A hash table fills with tombstones.
        vec![each(&[churn])],
        // Hits or pins defer work, and one eviction then has to do all of it.
        vec![each(&[step(Act::Fetch, Who::EachInTurn)]), half(&[churn])],
        vec![half(&[pin]), half(&[churn]), half(&[step(Act::Unpin, Who::Pinned)])],
        // The cache scans every entry before it refuses an insert.
        vec![half(&[store_at(Power::BelowAll, Who::New)]), each(&[pin]), half(&[churn])],
        // A lower power arrives, and the cache has to convert its queue for a single power.
        vec![half(&[churn]), half(&[store_at(Power::BelowAll, Who::AnyHeld), churn])],
        // The cache keeps some memory for every power that it has ever seen.
        vec![each(&[store_at(Power::Rising, Who::New)])],
    ];
    let pattern = |(phases, keys): (Vec<Option<Phase>>, _)| {
        let phases = phases.into_iter().collect::<Option<_>>()?;
        Some(Pattern { load: 14, keys, fill: churn?, phases })
    };
    // A hasher ignores a part of each key.
    let alike = (vec![each(&[step(Act::Fetch, Who::EachInTurn)])], KeyShape::Alike);
    let all = on_usual_keys.into_iter().map(|phases| (phases, KeyShape::Usual)).chain([alike]);
    all.filter_map(pattern).collect()
}
