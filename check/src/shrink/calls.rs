//! Fewer calls.

use std::ops::Range;

use super::shrinker::{Progress, Shrinker};
use crate::script::{Act, Call, Parameter};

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
    pub(super) fn drop_stretches(&mut self, least: usize) -> Progress {
        let mut size = self.calls().len().next_power_of_two() / 2;
        while size >= least.max(1) {
            // The first `new` stays, unless another can take its place.
            let mut start = usize::from(!self.calls().get(size).is_some_and(Call::is_new));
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
    pub(super) fn drop_verbs(&mut self) -> Progress {
        for verb in self.model.table.iter().rev().filter(|verb| verb.act != Act::Store) {
            let last = self.calls().len() - 1;
            self.attempt_mapped(|at, call| {
                (at == last || call.verb != verb).then(|| call.clone())
            })?;
        }
        Ok(())
    }

    /// Lowers the capacity by one, and drops the few calls that the place was there for.
    pub(super) fn drop_places(&mut self) -> Progress {
        for size in 2..=4 {
            let mut start = 1;
            while let Some(capacity @ 1..SHORT) = self.calls()[0].capacity()
                && (start + size..SHORT).contains(&self.calls().len())
            {
                let mut calls = self.without(start..start + size);
                calls[0] = Call::new(capacity - 1);
                start += usize::from(!self.attempt(calls)?);
            }
        }
        Ok(())
    }

    /// Gives `new` the capacity of the first `resize`, which may then be dropped.
    pub(super) fn start_at_a_resize(&mut self) -> Progress {
        if let Some(resize) = self.calls().iter().position(|call| call.verb.act == Act::Resize) {
            let start = self.calls()[resize].capacity().map(Call::new);
            self.attempt_mapped(|at, call| match at {
                0 => start.clone(),
                _ => (at != resize).then(|| call.clone()),
            })?;
        }
        Ok(())
    }

    /// Drops the calls that change no entry. One that stores what is so already is still a use, so a
    /// second attempt keeps those.
    pub(super) fn drop_idle_calls(&mut self) -> Progress {
        for keeps_uses in [false, true] {
            let (mut state, last) = ((self.model.state)(), self.calls().len() - 1);
            self.attempt_mapped(|at, call| {
                let matters = !matches!(call.verb.act, Act::Count | Act::List) && {
                    let before = state.peek(&call.key);
                    let is_use = !state.step(call).answer.is_no()
                        && matches!(call.verb.act, Act::Store | Act::Fetch);
                    call.entry().is_none_or(|key| before != state.peek(key))
                        || (keeps_uses && is_use)
                };
                (matters || at == last).then(|| call.clone())
            })?;
        }
        Ok(())
    }

    /// A fault that needs a long history rarely cares what is in it. A run of one call is easy
    /// to read, and takes one attempt to prove necessary.
    pub(super) fn make_runs(&mut self) -> Progress {
        let (mut size, mut failures) = (self.calls().len() / 2, 0);
        while size > 0 && self.calls().len() > LONG && failures < MAX_FAILED_RUNS {
            let mut start = 1;
            while let Some(stretch) = self.calls().get(start..start + size) {
                let stores = |call: &&Call| call.verb.act == Act::Store;
                let run = self.calls()[..start].iter().rfind(stores);
                if let Some(run) = run.filter(|&run| stretch.iter().any(|call| call != run)) {
                    let mut calls = self.calls().to_vec();
                    calls[start..start + size].fill(run.clone());
                    failures += usize::from(!self.attempt(calls)?);
                }
                start += size;
            }
            size /= 2;
        }
        Ok(())
    }

    /// Drops all the calls on one entry, and with them its place in the cache.
    pub(super) fn drop_entries(&mut self) -> Progress {
        for key in self.keys().iter().rev() {
            let drop = |less: u64| {
                move |_, call: &Call| {
                    let smaller = call.changed(Parameter::Capacity, |it| it.saturating_sub(less));
                    (call.entry() != Some(key)).then_some(smaller)
                }
            };
            let is_huge = self.calls().iter().any(|call| call.capacity() >= Some(0xffff));
            if is_huge || !self.attempt_mapped(drop(1))? {
                self.attempt_mapped(drop(0))?;
            }
        }
        Ok(())
    }
}
