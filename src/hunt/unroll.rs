//! A pattern at one capacity, as calls.

use std::collections::VecDeque;
use std::time::Instant;

use compact_str::{CompactString, format_compact};
use grimoire_check::names::name_of;
use grimoire_check::oracle::{Effect, Oracle};
use grimoire_check::script::{Answer, Call};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::OutOfTime;
use super::pattern::{Names, Numbers, Pattern, Power, Step, Verb, Who};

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
    let mut writer = Writer::new(pattern.names, capacity, deadline);
    let fill = pattern.steps()[0];
    (0..capacity).try_for_each(|_| writer.write(fill, 0))?;
    loop {
        let mut first = 1;
        for phase in &pattern.phases {
            for _ in 0..phase.repeats.at(capacity) {
                (first..).zip(&phase.steps).try_for_each(|(at, &step)| writer.write(step, at))?;
            }
            first += phase.steps.len() as u8;
        }
        if writer.out.calls.len() >= least_calls || pattern.phases.is_empty() {
            return Ok(writer.out);
        }
    }
}

struct Writer {
    out: Unrolled,
    oracle: Oracle,
    style: Names,
    rng: Pcg64Mcg,
    deadline: Option<Instant>,
    names_made: u64,
    turn: usize,
    newest: Option<CompactString>,
    forgotten: Option<CompactString>,
    /// In the order in which they were bound. Some may be spent or unbound since.
    bound: VecDeque<CompactString>,
}

impl Writer {
    fn new(style: Names, capacity: usize, deadline: Option<Instant>) -> Self {
        Self {
            out: Unrolled { capacity, calls: Vec::new(), steps: Vec::new() },
            oracle: Oracle::new(capacity),
            style,
            rng: Pcg64Mcg::seed_from_u64(1),
            deadline,
            names_made: 0,
            turn: 0,
            newest: None,
            forgotten: None,
            bound: VecDeque::new(),
        }
    }

    fn write(&mut self, step: Step, place: u8) -> Result<(), OutOfTime> {
        if self.out.calls.len().is_multiple_of(4096) {
            OutOfTime::check(self.deadline)?;
        }
        let name = self.choose(step.who).unwrap_or_else(|| self.new_name());
        let call = match step.verb {
            Verb::Prepare => self.prepare(name, step.numbers),
            Verb::Cast => Call::Cast(name),
            Verb::Bind => Call::Bind(name),
            Verb::Unbind => Call::Unbind(name),
        };
        match &call {
            Call::Prepare { name, power, charges } => {
                if let Ok(effect) = self.oracle.prepare(name, *power, *charges) {
                    self.newest = Some(name.clone());
                    if let Effect::Evicted(victim, _) = effect {
                        self.forgotten = Some(victim);
                    }
                }
            }
            call => match (call, self.oracle.answer(call)) {
                (Call::Cast(name), Some(Answer::Charges(Some(0)))) => {
                    self.forgotten = Some(name.clone());
                }
                (Call::Bind(name), Some(Answer::Flag(true))) => self.bound.push_back(name.clone()),
                _ => {}
            },
        }
        self.out.calls.push(call);
        self.out.steps.push(place);
        Ok(())
    }

    /// `None` for a new name, also where there is no such spell.
    fn choose(&mut self, who: Who) -> Option<CompactString> {
        let held = self.oracle.len().max(1);
        match who {
            Who::New => None,
            Who::Next => {
                self.turn += 1;
                self.oracle.name_at((self.turn - 1) % held).cloned()
            }
            Who::Oldest => self.oracle.candidate().cloned(),
            Who::Newest => self.newest.clone(),
            Who::Random => self.oracle.name_at(self.rng.random_range(0..held)).cloned(),
            Who::Forgotten => self.forgotten.clone(),
            Who::Same => self.out.calls.last()?.name().map(Into::into),
            Who::Bound => loop {
                let name = self.bound.pop_front()?;
                if self.oracle.peek(&name).is_some_and(|spell| spell.bound) {
                    self.bound.push_back(name.clone());
                    break Some(name);
                }
            },
        }
    }

    fn new_name(&mut self) -> CompactString {
        self.names_made += 1;
        let name = name_of(self.names_made);
        match self.style {
            Names::Short => name,
            Names::Long => name.repeat(8),
            Names::SharedPrefix => format_compact!("{PREFIX}{name}"),
        }
    }

    fn prepare(&mut self, name: CompactString, numbers: Numbers) -> Call {
        let time = self.out.calls.len() as u64;
        let power = match numbers.power {
            Power::Equal => USUAL_POWER,
            Power::Rising => USUAL_POWER + time,
            Power::Falling => USUAL_POWER - time,
            Power::Few => USUAL_POWER + self.rng.random_range(0..4),
            Power::Scattered => USUAL_POWER + self.rng.random_range(0..USUAL_POWER),
            Power::BelowAll => 1,
        };
        Call::prepare(name, power, if numbers.one_charge { 1 } else { MANY_CHARGES })
    }
}
