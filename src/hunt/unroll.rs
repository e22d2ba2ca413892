//! A pattern at one capacity, as calls.

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::time::Instant;

use compact_str::{CompactString, ToCompactString, format_compact};
use grimoire_check::LabHasher;
use grimoire_check::names::name_of;
use grimoire_check::scribe::Scribe;
use grimoire_check::script::{Call, Verb};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::OutOfTime;
use super::pattern::{Names, Numbers, Pattern, Power, Step, Who};

/// With room on both sides, and exact in every language.
const USUAL_POWER: u64 = 1 << 32;
const MANY_CHARGES: u64 = 1 << 32;
const PREFIX: &str = "asharedprefixthatgoesonforsomewhatlongerthanashorthashreadsofit";

/// The calls that follow `new`.
pub struct Unrolled {
    pub capacity: usize,
    pub calls: Vec<Call>,
    /// For each call, its place in `Pattern::steps`.
    pub steps: Vec<u8>,
}

/// Plays the phases once, and then again until there are `least_calls` calls.
pub fn unroll(
    pattern: &Pattern,
    capacity: usize,
    least_calls: usize,
    deadline: Option<Instant>,
) -> Result<Unrolled, OutOfTime> {
    // With room for a resize by one.
    let capacity = capacity.max(pattern.dialect.least_capacity() + 1);
    let mut unroller = Unroller {
        scribe: Scribe::new(pattern.dialect, capacity),
        capacity,
        steps: Vec::new(),
        names: pattern.names,
        rng: Pcg64Mcg::seed_from_u64(1),
        deadline,
        names_made: 0,
        turn: 0,
        newest: None,
        bound: VecDeque::new(),
    };
    let fill = pattern.steps()[0];
    (0..capacity).try_for_each(|_| unroller.take(fill, 0))?;
    loop {
        let mut first = 1;
        for phase in &pattern.phases {
            for _ in 0..phase.repeats.at(capacity) {
                (first..).zip(&phase.steps).try_for_each(|(at, &step)| unroller.take(step, at))?;
            }
            first += phase.steps.len() as u8;
        }
        if unroller.steps.len() >= least_calls || pattern.phases.is_empty() {
            let calls = unroller.scribe.calls.split_off(1);
            return Ok(Unrolled { capacity, calls, steps: unroller.steps });
        }
    }
}

/// Chooses the names and numbers that a pattern only describes.
struct Unroller {
    scribe: Scribe,
    capacity: usize,
    steps: Vec<u8>,
    names: Names,
    rng: Pcg64Mcg,
    deadline: Option<Instant>,
    names_made: u64,
    turn: usize,
    newest: Option<CompactString>,
    /// In the order in which they were bound. Some may be spent or unbound since.
    bound: VecDeque<CompactString>,
}

impl Unroller {
    fn take(&mut self, step: Step, place: u8) -> Result<(), OutOfTime> {
        if self.steps.len().is_multiple_of(4096) {
            OutOfTime::check(self.deadline)?;
        }
        let name = self.choose(step.who).unwrap_or_else(|| self.new_name());
        let (power, number) = match step.verb {
            Verb::Prepare => self.numbers(step.numbers),
            // Down by one, and then up again.
            Verb::Resize => (
                1,
                (self.capacity - usize::from(self.scribe.oracle.capacity() == self.capacity))
                    as u64,
            ),
            _ => (1, 1),
        };
        self.scribe.write(step.verb.call(name.clone(), power, number));
        self.steps.push(place);
        match step.verb {
            Verb::Prepare | Verb::Put if self.scribe.oracle.peek(&name).is_some() => {
                self.newest = Some(name)
            }
            Verb::Bind if self.scribe.oracle.peek(&name).is_some() => self.bound.push_back(name),
            _ => {}
        }
        Ok(())
    }

    /// `None` for a new name, also where there is no such spell.
    fn choose(&mut self, who: Who) -> Option<CompactString> {
        let held = self.scribe.oracle.len().max(1);
        match who {
            Who::New => None,
            Who::Next => {
                self.turn += 1;
                self.scribe.oracle.name_at((self.turn - 1) % held).cloned()
            }
            Who::Oldest => self.scribe.oracle.candidate().cloned(),
            Who::Newest => self.newest.clone(),
            Who::Random => self.scribe.oracle.name_at(self.rng.random_range(0..held)).cloned(),
            Who::Forgotten => self.scribe.forgotten.clone(),
            Who::Same => self.scribe.calls.last()?.name().map(Into::into),
            Who::Bound => loop {
                let name = self.bound.pop_front()?;
                if self.scribe.oracle.peek(&name).is_some_and(|spell| spell.bound) {
                    self.bound.push_back(name.clone());
                    break Some(name);
                }
            },
        }
    }

    fn new_name(&mut self) -> CompactString {
        self.names_made += 1;
        if self.scribe.dialect.is_plain() {
            let key = match self.names {
                Names::Short => LabHasher::default().hash_one(self.names_made),
                Names::Long => (1 << 63) + self.names_made,
                Names::SharedPrefix => self.names_made << 32,
            };
            return key.to_compact_string();
        }
        let name = name_of(self.names_made);
        match self.names {
            Names::Short => name,
            Names::Long => name.repeat(8),
            Names::SharedPrefix => format_compact!("{PREFIX}{name}"),
        }
    }

    /// A power and charges.
    fn numbers(&mut self, numbers: Numbers) -> (u64, u64) {
        let time = self.steps.len() as u64;
        let power = match numbers.power {
            Power::Equal => USUAL_POWER,
            Power::Rising => USUAL_POWER + time,
            Power::Falling => USUAL_POWER - time,
            Power::Few => USUAL_POWER + self.rng.random_range(0..4),
            Power::Scattered => USUAL_POWER + self.rng.random_range(0..USUAL_POWER),
            Power::BelowAll => 1,
        };
        (power, if numbers.one_charge { 1 } else { MANY_CHARGES })
    }
}
