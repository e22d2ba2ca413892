//! Makes a failing script as short and plain as it can be while it still fails.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::mem::discriminant;
use std::ops::Range;
use std::time::Instant;

use grimoire_cache::{Grimoire, Linear};

use super::swarm::counted;
use super::{Divergence, Mode};
use crate::script::{Answer, Call};

/// From this length, a script is worth turning into runs of one call.
const LONG: usize = 2000;
const MAX_FAILED_RUNS: usize = 100;

/// A script whose last call goes wrong.
#[derive(Clone)]
pub(super) struct Failure {
    pub(super) calls: Vec<Call>,
    pub(super) mode: Mode,
    pub(super) divergence: Divergence,
}

impl Failure {
    pub(super) fn new(mut calls: Vec<Call>, mode: Mode, divergence: Divergence) -> Self {
        calls.truncate(divergence.at + 1);
        Self { calls, mode, divergence }
    }
}

/// Shrinks in place, and tells whether it finished in time: then no single call can be dropped.
pub(super) fn shrink(
    failure: &mut Failure,
    deadline: Instant,
    compare: &mut dyn FnMut(&[Call]) -> Option<Divergence>,
) -> bool {
    let mut shrinker = Shrinker { failure, deadline, compare };
    shrinker.run().is_ok()
}

struct OutOfTime;

type Step<T = ()> = Result<T, OutOfTime>;

struct Shrinker<'a> {
    failure: &'a mut Failure,
    deadline: Instant,
    compare: &'a mut dyn FnMut(&[Call]) -> Option<Divergence>,
}

impl Shrinker<'_> {
    fn run(&mut self) -> Step {
        loop {
            let before = self.calls().to_vec();
            self.drop_stretches(self.calls().len() / 4)?;
            self.simplify_wholesale()?;
            self.make_runs()?;
            self.lower_capacities()?;
            self.drop_stretches(1)?;
            self.drop_spells()?;
            self.simplify_names()?;
            self.lower_numbers()?;
            if self.calls() == before {
                return Ok(());
            }
        }
    }

    fn calls(&self) -> &[Call] {
        &self.failure.calls
    }

    /// Keeps the candidate if it fails in the same kind of way.
    fn attempt(&mut self, candidate: Vec<Call>) -> Step<bool> {
        if !matches!(candidate.first(), Some(Call::New(_))) || candidate == self.calls() {
            return Ok(false);
        }
        if Instant::now() > self.deadline {
            return Err(OutOfTime);
        }
        let kind = discriminant(&self.failure.divergence.problem);
        let same = (self.compare)(&candidate).filter(|new| discriminant(&new.problem) == kind);
        let Some(divergence) = same else { return Ok(false) };
        *self.failure = Failure::new(candidate, self.failure.mode, divergence);
        Ok(true)
    }

    fn attempt_mapped(&mut self, change: impl Fn(usize, &Call) -> Option<Call>) -> Step<bool> {
        self.attempt(
            self.calls().iter().enumerate().filter_map(|(at, call)| change(at, call)).collect(),
        )
    }

    fn without(&self, stretch: Range<usize>) -> Vec<Call> {
        [&self.calls()[..stretch.start], &self.calls()[stretch.end..]].concat()
    }

    /// Drops stretches of calls, halving their length down to `least`.
    fn drop_stretches(&mut self, least: usize) -> Step {
        let mut size = self.calls().len().next_power_of_two() / 2;
        while size >= least.max(1) {
            let mut start = usize::from(!matches!(self.calls().get(size), Some(Call::New(_))));
            while start < self.calls().len() {
                let (calls, end) = (self.calls(), (start + size).min(self.calls().len()));
                // Dropping the second of two equal stretches gives the script that just passed.
                let tried = start > size && calls[start - size..start] == calls[start..end];
                if tried || !self.attempt(self.without(start..end))? {
                    start += size;
                }
            }
            size /= 2;
        }
        Ok(())
    }

    /// Single attempts that can each save thousands, where a fault counts some event and so
    /// survives the loss of hardly any stretch.
    fn simplify_wholesale(&mut self) -> Step {
        self.rename_all()?;
        self.attempt_numbers(power_of, |_| 1)?;
        for kind in
            [Call::Held, Call::Cast("".into()), Call::Unbind("".into()), Call::Bind("".into())]
        {
            let last = self.calls().len() - 1;
            self.attempt_mapped(|at, call| {
                (at == last || discriminant(call) != discriminant(&kind)).then(|| call.clone())
            })?;
        }
        self.attempt_numbers(charges_of, |_| 1)?;
        // What changes no spell: failed calls, and those that repeat what is so already.
        for keeps_uses in [false, true] {
            let (mut oracle, last) = (Linear::new(0), self.calls().len() - 1);
            let busy = self.calls().iter().enumerate().filter(|&(at, call)| {
                let before = call.name().map(|name| oracle.peek(name));
                let answer = call.play(&mut oracle);
                let is_use =
                    matches!(call, Call::Prepare { .. }) && answer == Some(Answer::Flag(true));
                let changed = before != call.name().map(|name| oracle.peek(name));
                changed || answer.is_none() || at == last || (keeps_uses && is_use)
            });
            self.attempt(busy.map(|(_, call)| call.clone()).collect())?;
        }
        Ok(())
    }

    /// A fault that needs a long history rarely cares what is in it. A run of one call is easy
    /// to read, and takes one attempt to prove necessary.
    fn make_runs(&mut self) -> Step {
        let (mut size, mut failures) = (self.calls().len() / 2, 0);
        while size > 0 && self.calls().len() > LONG && failures < MAX_FAILED_RUNS {
            let mut start = 1;
            while let Some(stretch) = self.calls().get(start..start + size) {
                let is_prepare = |call: &&Call| matches!(call, Call::Prepare { .. });
                let model = self.calls()[..start].iter().rfind(is_prepare);
                if let Some(model) = model.filter(|&model| stretch.iter().any(|call| call != model))
                {
                    let mut calls = self.calls().to_vec();
                    calls[start..start + size].fill(model.clone());
                    failures += usize::from(!self.attempt(calls)?);
                }
                start += size;
            }
            size /= 2;
        }
        Ok(())
    }

    /// Drops all the calls on one spell, and with them its place in the grimoire.
    fn drop_spells(&mut self) -> Step {
        for name in self.names().into_iter().rev() {
            let drop = |less: usize| {
                let name = &name;
                move |_, call: &Call| match call {
                    Call::New(capacity) => Some(Call::New(capacity.saturating_sub(less))),
                    _ => (call.name() != Some(name)).then(|| call.clone()),
                }
            };
            let is_huge = self.calls().iter().any(|call| matches!(call, Call::New(0xffff..)));
            if is_huge || !self.attempt_mapped(drop(1))? {
                self.attempt_mapped(drop(0))?;
            }
        }
        Ok(())
    }

    /// Never to another huge one, at which a contender that allocates ahead would abort the lab.
    fn lower_capacities(&mut self) -> Step {
        let mut at = 0;
        while let Some(call) = self.calls().get(at) {
            if let Call::New(capacity) = *call {
                for lower in lower_than(capacity as u64).take_while(|&lower| lower <= 1 << 16) {
                    let new = Call::New(lower as usize);
                    if self
                        .attempt_mapped(|i, call| Some(if i == at { &new } else { call }.clone()))?
                    {
                        break;
                    }
                }
            }
            at += 1;
        }
        Ok(())
    }

    fn names(&self) -> Vec<String> {
        let mut seen = HashSet::new();
        self.calls()
            .iter()
            .filter_map(Call::name)
            .filter(|name| seen.insert(*name))
            .map(Into::into)
            .collect()
    }

    fn attempt_renamed(&mut self, rename: impl Fn(&str) -> String) -> Step<bool> {
        self.attempt_mapped(|_, call| Some(call.renamed(&rename(call.name().unwrap_or_default()))))
    }

    /// Tells whether the names are now a, b, c and so on.
    fn rename_all(&mut self) -> Step<bool> {
        let plain: HashMap<String, String> =
            self.names().into_iter().zip((0..).map(|at| counted(at, 26).into())).collect();
        Ok(plain.iter().all(|(old, new)| old == new)
            || self.attempt_renamed(|name| plain.get(name).cloned().unwrap_or_default())?)
    }

    fn simplify_names(&mut self) -> Step {
        if self.rename_all()? {
            return Ok(());
        }
        let names = self.names();
        for old in &names {
            let taken = self.names();
            let new = (0..).map(|at| counted(at, 26).to_string()).find(|new| !taken.contains(new));
            if let Some(new) = new.filter(|new| (new.len(), new) < (old.len(), old)) {
                self.attempt_renamed(|name| if name == old { &new } else { name }.to_owned())?;
            }
        }
        // The names that are left matter by their length, or by what they share.
        for cut in (0..10).rev().map(|power| 1 << power) {
            for place in [0, 1, 2] {
                let shorten = |name: &str| match name.len().checked_sub(cut) {
                    Some(kept @ 1..) if name.is_ascii() => {
                        let start = kept * place / 2;
                        [&name[..start], &name[start + cut..]].concat()
                    }
                    _ => name.to_owned(),
                };
                while self.attempt_renamed(shorten)? {}
            }
        }
        Ok(())
    }

    fn lower_numbers(&mut self) -> Step {
        let is_short = self.calls().len() <= 100;
        for field in [power_of, charges_of] {
            for at in (0..self.calls().len()).filter(|_| is_short) {
                let mut calls = self.calls().to_vec();
                calls.get_mut(at).and_then(field).into_iter().for_each(|number| *number = 1);
                self.attempt(calls)?;
            }
            let values = self.values(field);
            let rank = |value| values.partition_point(|&other| other < value) as u64 + 1;
            if self.attempt_numbers(field, |_| 1)? || self.attempt_numbers(field, rank)? {
                continue;
            }
            if values.iter().all(|&value| value == rank(value)) && values.len() > 8 {
                continue;
            }
            // All that are large move together, in case it is their difference that matters.
            for at in 0..values.len() {
                let Some(&value) = self.values(field).get(at) else { break };
                for lower in lower_than(value) {
                    let alone = |other| if other == value { lower } else { other };
                    let together =
                        |other| if other >= value { other - (value - lower) } else { other };
                    if lower > 0
                        && (self.attempt_numbers(field, together)?
                            || self.attempt_numbers(field, alone)?)
                    {
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    fn values(&self, field: Field) -> Vec<u64> {
        let values = self.calls().iter().filter_map(|call| field(&mut call.clone()).copied());
        values.collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn attempt_numbers(&mut self, field: Field, change: impl Fn(u64) -> u64) -> Step<bool> {
        let mut calls = self.calls().to_vec();
        calls.iter_mut().filter_map(field).for_each(|number| *number = change(*number));
        self.attempt(calls)
    }
}

type Field = fn(&mut Call) -> Option<&mut u64>;

fn power_of(call: &mut Call) -> Option<&mut u64> {
    if let Call::Prepare { power, .. } = call { Some(power) } else { None }
}

fn charges_of(call: &mut Call) -> Option<&mut u64> {
    if let Call::Prepare { charges, .. } = call { Some(charges) } else { None }
}

/// Plainer values, from the lowest: small ones, those around powers of two, then ever nearer.
fn lower_than(value: u64) -> impl Iterator<Item = u64> {
    let edges = (2..64).flat_map(|bits| [1 << bits, (1 << bits) + 1]);
    let nearer = (1..64).map(move |bits| value - (value >> bits)).filter(move |_| value < 1 << 24);
    let lower: BTreeSet<u64> = (0..4).chain(edges).chain(nearer).collect();
    lower.into_iter().filter(move |&lower| lower < value)
}
