//! Patterns that have hurt real designs. `pick` has little time, so it plays these first.

use grimoire_check::Contender;
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use super::pattern::{Names, Numbers, Pattern, Phase, Power, Repeats, Step, Verb, Who};
use super::play::{Costs, Meter};
use super::unroll::unroll;
use crate::results::Hunt;

pub fn patterns() -> [Pattern; Hunt::KNOWN_PATTERNS] {
    let each = |steps: &[Step]| Phase { steps: steps.to_vec(), repeats: Repeats::Each };
    let half = |steps: &[Step]| Phase { repeats: Repeats::Half, ..each(steps) };
    let step = |verb, who| Step { verb, who, numbers: Numbers::PLAIN };
    let prepare = |who, power| Step {
        numbers: Numbers { power, ..Numbers::PLAIN },
        ..step(Verb::Prepare, who)
    };
    let (churn, bind) = (step(Verb::Prepare, Who::New), step(Verb::Bind, Who::Oldest));
    let phases = [
        // A hash table fills with tombstones.
        vec![each(&[churn])],
        // Work that hits or bindings put off falls on one eviction.
        vec![each(&[step(Verb::Cast, Who::Next)]), half(&[churn])],
        vec![half(&[bind]), half(&[churn]), half(&[step(Verb::Unbind, Who::Bound)])],
        // A refusal looks at everything first.
        vec![half(&[prepare(Who::New, Power::BelowAll)]), each(&[bind]), half(&[churn])],
        // A queue for one power is given up.
        vec![half(&[churn]), half(&[prepare(Who::Random, Power::BelowAll), churn])],
        // Something is kept for every power ever seen.
        vec![each(&[prepare(Who::New, Power::Rising)])],
    ];
    let pattern = |phases| Pattern { load: 14, names: Names::Short, fill: Numbers::PLAIN, phases };
    phases.map(pattern)
}

/// The nanoseconds of the ten dearest calls once full, for each known pattern and some random ones.
/// A call counts with its least time in five plays.
pub fn dearest_calls(contender: &Contender, capacity: usize, random: usize) -> Vec<u64> {
    let mut rng = Pcg64Mcg::seed_from_u64(1);
    let all = patterns().into_iter().chain((0..random).map(|_| Pattern::draw(&mut rng)));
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
