//! Patterns that have hurt real designs. `pick` has little time, so it plays these first.

use grimoire_check::Contender;
use grimoire_check::script::{Dialect, Verb};
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use super::pattern::{Names, Numbers, Pattern, Phase, Power, Repeats, Step, Who};
use super::play::{Costs, Meter};
use super::unroll::unroll;
use crate::results::Hunt;

/// Only the first two apply to a plain cache.
pub fn patterns(dialect: Dialect) -> Vec<Pattern> {
    let each = |steps: &[Step]| Phase { steps: steps.to_vec(), repeats: Repeats::Each };
    let half = |steps: &[Step]| Phase { repeats: Repeats::Half, ..each(steps) };
    let step = |verb, who| Step { verb, who, numbers: Numbers::PLAIN };
    let prepare = |who, power| Step {
        numbers: Numbers { power, ..Numbers::PLAIN },
        ..step(Verb::Prepare, who)
    };
    let (churn, bind) = (step(dialect.store(), Who::New), step(Verb::Bind, Who::Oldest));
    let phases: [_; Hunt::KNOWN_PATTERNS] = [
        // A hash table fills with tombstones.
        vec![each(&[churn])],
        // Work that hits or bindings put off falls on one eviction.
        vec![each(&[step(dialect.fetch(), Who::Next)]), half(&[churn])],
        vec![half(&[bind]), half(&[churn]), half(&[step(Verb::Unbind, Who::Bound)])],
        // A refusal looks at everything first.
        vec![half(&[prepare(Who::New, Power::BelowAll)]), each(&[bind]), half(&[churn])],
        // A queue for one power is given up.
        vec![half(&[churn]), half(&[prepare(Who::Random, Power::BelowAll), churn])],
        // Something is kept for every power ever seen.
        vec![each(&[prepare(Who::New, Power::Rising)])],
    ];
    let pattern =
        |phases| Pattern { dialect, load: 14, names: Names::Short, fill: Numbers::PLAIN, phases };
    phases.into_iter().take(if dialect.is_plain() { 2 } else { usize::MAX }).map(pattern).collect()
}

/// The nanoseconds of the ten dearest calls once full, for each known pattern and some random ones.
/// A call counts with its least time in five plays.
pub fn dearest_calls(contender: &Contender, capacity: usize, random: usize) -> Vec<u64> {
    let mut rng = Pcg64Mcg::seed_from_u64(1);
    let all = patterns(Dialect::Grimoire).into_iter().chain(
        (0..random).map(|_| Pattern::draw(&mut rng, Dialect::Grimoire, &Verb::OF_A_GRIMOIRE)),
    );
    let dearest = all.filter_map(|pattern| {
        let work = unroll(&pattern, capacity, 0, None).ok()?;
        let mut costs = Costs::new(&work);
        (0..5).try_for_each(|_| costs.play(contender, Meter::CLOCK, 100, None)).ok()?;
        let mut costs = costs.once_full().to_vec();
        costs.sort_unstable();
        Some(costs.into_iter().rev().take(10))
    });
    dearest.flatten().collect()
}
