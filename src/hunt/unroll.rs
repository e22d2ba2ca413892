//! Expands a pattern into the list of calls that it stands for at one capacity.

use std::time::Instant;

use grimoire_check::internals::{Call, Dice, Generator, Model, Step, Verbs, World};

use super::pattern::Pattern;

/// The error that ends a hunt when its deadline has passed.
pub struct OutOfTime;

impl OutOfTime {
    pub fn check(deadline: Option<Instant>) -> Result<(), Self> {
        if deadline.is_some_and(|deadline| Instant::now() > deadline) { Err(Self) } else { Ok(()) }
    }
}

/// The calls that follow `new`.
pub struct Unrolled {
    /// The capacity in entries. For a weighted cache, `new` sets a budget that holds about this many
    /// entries.
    pub capacity: usize,
    pub new: Call,
    pub calls: Vec<Call>,
    /// For each call, its place in `Pattern::steps`.
    pub steps: Vec<u8>,
}

/// Generates the fill and the phases, and repeats the phases until there are at least `least_calls` calls.
pub fn unroll(
    pattern: &Pattern,
    model: &Model,
    capacity: usize,
    least_calls: usize,
    deadline: Option<Instant>,
) -> Result<Unrolled, OutOfTime> {
    // With room for a resize by one.
    let capacity = capacity.max(model.least_capacity + 1);
    let world = World::even(model, capacity, model.keys.shaped(pattern.keys).0);
    let new = Call::new(world.capacity);
    let (verbs, mut steps) = (Verbs::all(model.table), Vec::new());
    let mut generator = Generator::new(Dice::new(1, 0), world, model, &verbs);
    let mut take = |steps: &mut Vec<u8>, step: Step, place: u8| {
        generator.take(step);
        steps.push(place);
        OutOfTime::check(deadline.filter(|_| steps.len() % 4096 == 1))
    };
    (0..capacity).try_for_each(|_| take(&mut steps, pattern.fill, 0))?;
    loop {
        let mut first = 1;
        for phase in &pattern.phases {
            for _ in 0..phase.repeats.at(capacity) {
                (first..)
                    .zip(&phase.steps)
                    .try_for_each(|(at, &step)| take(&mut steps, step, at))?;
            }
            first += phase.steps.len() as u8;
        }
        if steps.len() >= least_calls || pattern.phases.is_empty() {
            let calls = generator.script.calls.split_off(1);
            return Ok(Unrolled { capacity, new, calls, steps });
        }
    }
}
