//! Fewer calls.

use std::ops::Range;

use super::{Shrinker, Step};
use crate::oracle::Oracle;
use crate::script::{Answer, Call, Verb};

/// From this length, a script is worth turning into runs of one call.
const LONG: usize = 2000;
/// Up to this length, it is worth trying every short stretch with a lower capacity.
const SHORT: usize = 100;
const MAX_FAILED_RUNS: usize = 100;

impl Shrinker<'_> {
    fn without(&self, stretch: Range<usize>) -> Vec<Call> {
        [&self.calls()[..stretch.start], &self.calls()[stretch.end..]].concat()
    }

    /// Drops stretches of calls, halving their length down to `least`.
    pub(super) fn drop_stretches(&mut self, least: usize) -> Step {
        let mut size = self.calls().len().next_power_of_two() / 2;
        while size >= least.max(1) {
            // The first `new` stays, unless another can take its place.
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

    /// Drops all the calls of one verb, for each verb that stores nothing.
    pub(super) fn drop_verbs(&mut self) -> Step {
        let stays = [Verb::New, self.dialect.store()];
        for verb in
            Vec::from_iter(Verb::all()).into_iter().rev().filter(|verb| !stays.contains(verb))
        {
            let last = self.calls().len() - 1;
            self.attempt_mapped(|at, call| {
                (at == last || call.verb() != verb).then(|| call.clone())
            })?;
        }
        Ok(())
    }

    /// Lowers the capacity by one, and drops the few calls that the place was there for.
    pub(super) fn drop_places(&mut self) -> Step {
        for size in 2..=4 {
            let mut start = 1;
            while let [Call::New(capacity @ 1..SHORT), ..] = *self.calls()
                && (start + size..SHORT).contains(&self.calls().len())
            {
                let mut calls = self.without(start..start + size);
                calls[0] = Call::New(capacity - 1);
                start += usize::from(!self.attempt(calls)?);
            }
        }
        Ok(())
    }

    /// Gives `new` the capacity of the first `resize`, which may then be dropped.
    pub(super) fn start_at_a_resize(&mut self) -> Step {
        let mut calls = self.calls().iter().enumerate();
        if let Some((resize, &Call::Resize(capacity))) =
            calls.find(|(_, call)| call.verb() == Verb::Resize)
        {
            self.attempt_mapped(|at, call| match at {
                0 => Some(Call::New(capacity)),
                _ => (at != resize).then(|| call.clone()),
            })?;
        }
        Ok(())
    }

    /// Drops the calls that change no spell. A prepare that repeats what is so already is still a
    /// use, so a second attempt keeps those.
    pub(super) fn drop_idle_calls(&mut self) -> Step {
        for keeps_uses in [false, true] {
            let (mut oracle, last) = (Oracle::new(0), self.calls().len() - 1);
            self.attempt_mapped(|at, call| {
                let Some(name) = call.name() else {
                    let is_look = matches!(call, Call::Held | Call::Len | Call::KeysOldestFirst);
                    if !is_look {
                        oracle.answer(call);
                    }
                    return (!is_look || at == last).then(|| call.clone());
                };
                let before = oracle.peek(name);
                let is_use = match (call, oracle.answer(call)) {
                    (Call::Prepare { .. }, Some(Answer::Flag(succeeded))) => succeeded,
                    (Call::Get(_), Some(Answer::Value(found))) => found.is_some(),
                    _ => matches!(call, Call::Put { .. }),
                };
                let matters = before != oracle.peek(name) || (keeps_uses && is_use);
                (matters || at == last).then(|| call.clone())
            })?;
        }
        Ok(())
    }

    /// A fault that needs a long history rarely cares what is in it. A run of one call is easy
    /// to read, and takes one attempt to prove necessary.
    pub(super) fn make_runs(&mut self) -> Step {
        let (mut size, mut failures) = (self.calls().len() / 2, 0);
        while size > 0 && self.calls().len() > LONG && failures < MAX_FAILED_RUNS {
            let mut start = 1;
            while let Some(stretch) = self.calls().get(start..start + size) {
                let stores = |call: &&Call| call.verb() == self.dialect.store();
                let model = self.calls()[..start].iter().rfind(stores);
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

    /// Drops all the calls on one entry, and with them its place in the cache.
    pub(super) fn drop_spells(&mut self) -> Step {
        for name in self.names().into_iter().rev() {
            let drop = |less: usize| {
                let name = &name;
                move |_, call: &Call| match call {
                    Call::New(capacity) => Some(Call::New(capacity.saturating_sub(less))),
                    Call::Resize(capacity) => Some(Call::Resize(capacity.saturating_sub(less))),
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
}
