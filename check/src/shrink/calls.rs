//! Shrinking passes that remove calls from a failing script.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use super::shrinker::{Progress, Shrinker};
use crate::api::hashers::LabHasher;
use crate::script::{Act, Call, Key, Parameter, Verbs};

/// From this length, a script is worth turning into runs of one call.
const LONG: usize = 200;
/// Up to this length, it is worth trying every short stretch with a lower capacity.
const SHORT: usize = 100;
const MAX_FAILED_RUNS: usize = 100;

impl Shrinker<'_> {
    fn without(&self, stretch: Range<usize>) -> Vec<Call> {
        [&self.calls()[..stretch.start], &self.calls()[stretch.end..]].concat()
    }

    /// The calls, for comparing stretches. In a long script, all keys that occur only once are replaced by one
    /// key.
    fn shapes(&self) -> Vec<Call> {
        let mut times = HashMap::<&Key, usize, LabHasher>::default();
        self.calls().iter().for_each(|call| *times.entry(&call.key).or_default() += 1);
        let is_anonymous = |call: &Call| self.calls().len() > LONG && times[&call.key] == 1;
        let shape = |call: &Call| Call { key: Key::NONE, ..*call };
        self.calls()
            .iter()
            .map(|it| if is_anonymous(it) { shape(it) } else { it.clone() })
            .collect()
    }

    /// Drops the calls on every entry but the one that the finding is about.
    pub(super) fn keep_last_entry(&mut self) -> Progress {
        let last = self.finding.entry();
        let is_kept = |call: &Call| call.entry().is_none_or(|key| Some(key) == last.as_ref());
        self.attempt_mapped(|_, call| is_kept(call).then(|| call.clone())).map(drop)
    }

    /// Replaces the last calls on one entry with an `overfill`, which shows lost capacity in one line.
    pub(super) fn end_with_overfill(&mut self) -> Progress {
        let (last, overfill) = (self.finding.entry(), self.model.call_to(Act::Overfill));
        let others = self.calls().iter().rposition(|call| call.entry() != last.as_ref());
        match others.filter(|at| self.calls().len() - at > SHORT && self.model.may_hide_lost_room) {
            Some(at) => {
                self.attempt([&self.calls()[..=at], overfill.as_slice()].concat()).map(drop)
            }
            None => Ok(()),
        }
    }

    /// Goes back to the adapter's first choice: everywhere, for one name at a time, and call by call.
    pub(super) fn drop_choices(&mut self) -> Progress {
        let names = self.calls().iter().flat_map(|call| call.verb.via.iter().copied());
        let names = BTreeSet::from_iter(names);
        if names.is_empty() || self.attempt_choices(|_, _, _| false)? {
            return Ok(());
        }
        for name in names {
            self.attempt_choices(|_, _, other| other != name)?;
        }
        for at in 0..if self.calls().len() <= SHORT { self.calls().len() } else { 0 } {
            for nth in (0..self.calls().get(at).map_or(0, |call| call.verb.via.len())).rev() {
                self.attempt_choices(|place, other, _| (place, other) != (at, nth))?;
            }
        }
        Ok(())
    }

    /// `keeps` is given the place of a call, the place of a choice in that call, and its name.
    fn attempt_choices(&mut self, keeps: impl Fn(usize, usize, &str) -> bool) -> Progress<bool> {
        self.attempt_mapped(|at, call| {
            let kept = call.verb.via.iter().enumerate().filter(|&(nth, name)| keeps(at, nth, name));
            let is_same = kept.clone().count() == call.verb.via.len();
            let verb =
                if is_same { call.verb } else { call.verb.through(kept.map(|(_, name)| *name)) };
            Some(Call { verb, ..call.clone() })
        })
    }

    /// Drops stretches of calls, halving their length down to `least`.
    pub(super) fn drop_stretches(&mut self, least: usize) -> Progress {
        let mut size = self.calls().len().next_power_of_two() / 2;
        while size >= least.max(1) {
            // The first `new` stays, unless another can take its place.
            let mut start = usize::from(!self.calls().get(size).is_some_and(Call::is_new));
            let mut shapes = self.shapes();
            while start < self.calls().len() {
                let end = (start + size).min(self.calls().len());
                // Dropping the second of two such stretches gives a script like the one that just passed.
                let tried = start > size && shapes[start - size..start] == shapes[start..end];
                if !tried && self.attempt(self.without(start..end))? {
                    shapes.drain(start..end);
                } else {
                    start += size;
                }
            }
            size /= 2;
        }
        Ok(())
    }

    /// For each verb but the basic store, tries to drop all its calls. Another kind of store may be replaced by
    /// the basic one.
    pub(super) fn drop_verbs(&mut self) -> Progress {
        let store = Verbs::all(self.model.table).store();
        for verb in self.model.table.iter().rev().filter(|&verb| verb != store) {
            if verb.act == Act::Store {
                let plainer = |call: &Call| Call { verb: store, ..call.clone() };
                self.attempt_mapped(|_, it| {
                    Some(if it.verb == verb { plainer(it) } else { it.clone() })
                })?;
            }
            let last = self.calls().len() - 1;
            self.attempt_mapped(|at, call| {
                (at == last || call.verb != verb).then(|| call.clone())
            })?;
        }
        Ok(())
    }

    /// Lowers the capacity by one, and drops a few calls that were only there to fill the extra slot.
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

    /// Gives `new` the capacity of the first `resize`, and drops that `resize`. If the `resize` had to evict,
    /// the last store before it is moved so that it evicts instead.
    pub(super) fn start_at_a_resize(&mut self) -> Progress {
        let Some(resize) = self.calls().iter().position(|call| call.verb.act == Act::Resize) else {
            return Ok(());
        };
        let mut calls = self.without(resize..resize + 1);
        calls[0] = Call::new(self.calls()[resize].capacity().unwrap_or(0));
        if !self.attempt(calls.clone())?
            && let Some(store) = calls[..resize].iter().rposition(|it| it.verb.act == Act::Store)
        {
            calls[store..resize].rotate_left(1);
            self.attempt(calls)?;
        }
        Ok(())
    }

    /// Drops the calls that change no entry. A store of an unchanged value still counts as a use, so a second
    /// attempt keeps such calls.
    pub(super) fn drop_idle_calls(&mut self) -> Progress {
        for keeps_uses in [false, true] {
            let (mut state, last) = (self.model.new_state(), self.calls().len() - 1);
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

    /// Replaces stretches with repeats of one call. A bug that needs a long history rarely depends on what is
    /// in it, and repeats are easy to read.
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

    /// Drops all the calls on one key, and if possible lowers the capacity by one too.
    pub(super) fn drop_entries(&mut self) -> Progress {
        let shapes = self.shapes();
        let mut keys = Vec::from_iter(self.keys());
        // One call stands for all those of its shape whose keys come only once.
        let repeated = self.calls()[1..].iter().zip(shapes.windows(2));
        let alike = repeated.filter(|(call, pair)| pair[0] == pair[1] && **call != pair[1]);
        let alike = HashSet::<_, LabHasher>::from_iter(alike.map(|(call, _)| &call.key));
        keys.retain(|key| !alike.contains(key));
        for key in keys.iter().rev() {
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
