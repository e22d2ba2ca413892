//! The exhaustive search: tries every call in every state that a cache with a few keys (a *small world*) can
//! reach.
//!
//! Each state of the model is reached by only one script, the shortest. The cache under test may have further
//! hidden states, so passing is not a proof.

use std::collections::{HashSet, VecDeque};
use std::fmt;
use std::ops::ControlFlow;

use crate::api::hashers::LabHasher;
use crate::judge::mode::View;
use crate::models::model::Model;
use crate::models::promises::weighing;
use crate::script::{Act, Call, Key, Parameter, Verbs};

/// The weights of a weighted cache's entries go from 1 to this.
const HEAVIEST: u64 = 3;

/// The bounds of a world: names, powers and charges count from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct SmallWorld {
    names: usize,
    powers: u64,
    charges: u64,
    capacity: usize,
    #[cfg_attr(feature = "serde", serde(default))]
    least_capacity: usize,
}

impl SmallWorld {
    pub(crate) const FULL: Self =
        Self { names: 4, powers: 3, charges: 2, capacity: 3, least_capacity: 0 };
    /// For quick runs, and for external programs.
    pub(crate) const REDUCED: Self =
        Self { names: 3, powers: 2, charges: 2, capacity: 2, least_capacity: 0 };

    /// A cache with no powers has so few states that one size of world is enough.
    pub(crate) fn suiting(self, verbs: &Verbs, least_capacity: usize) -> Self {
        if verbs.store().takes(Parameter::Power) {
            return self;
        }
        Self { names: 3, powers: 0, charges: 0, capacity: least_capacity + 2, least_capacity }
    }

    /// Passes `visit` a script for each state and call, until `visit` breaks. Each script reaches the state,
    /// makes the call, and then inspects the cache.
    pub(crate) fn explore<B>(
        self,
        model: &Model,
        verbs: &Verbs,
        view: View,
        mut visit: impl FnMut(&[Call]) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let every_call = self.every_call(model, verbs);
        let hearing = verbs.doing(Act::Hear).map(|verb| Call::on(verb, Key::NONE));
        for capacity in self.least_capacity..=self.capacity {
            let start = model.writer(&[Call::new(capacity)]);
            let mut seen: HashSet<u64, LabHasher> = HashSet::from_iter([start.state.digest()]);
            let mut queue = VecDeque::from([start]);
            while let Some(path) = queue.pop_front() {
                for call in &every_call {
                    let mut script = path.clone();
                    script.write(call.changed(Parameter::Value, |weight| {
                        match model.promises.is_weighted {
                            true => weighing(weight as u32, path.calls.len()),
                            false => path.calls.len() as u64,
                        }
                    }));
                    if seen.insert(script.state.digest()) {
                        queue.push_back(script.clone());
                    }
                    (model.end_briefly)(&mut script, view);
                    script.write_all(hearing.clone());
                    visit(&script.calls)?;
                }
            }
        }
        ControlFlow::Continue(())
    }

    /// The transitions that leave each state.
    pub(crate) fn every_call(self, model: &Model, verbs: &Verbs) -> Vec<Call> {
        let wait = model.promises.waits(false)[0];
        let every_form = |calls: Vec<Call>, &parameter: &Parameter| {
            let choices = match parameter {
                Parameter::Name | Parameter::Key => 0..=self.names as u64 - 1,
                Parameter::Power => 1..=self.powers,
                Parameter::Charges => 1..=self.charges,
                Parameter::Value => 1..=if model.promises.is_weighted { HEAVIEST } else { 1 },
                Parameter::Nth => 1..=1,
                Parameter::Milliseconds => wait..=wait,
                Parameter::Capacity => self.least_capacity as u64..=self.capacity as u64,
            };
            let form = |call: &Call, choice: u64| match parameter.is_key() {
                true => Call { key: model.keys.plainest(choice as usize), ..call.clone() },
                false => call.changed(parameter, |_| choice),
            };
            calls.iter().flat_map(|call| choices.clone().map(move |it| form(call, it))).collect()
        };
        let calls = verbs.iter().flat_map(|verb| {
            verb.parameters.iter().fold(vec![Call::on(verb, Key::NONE)], every_form)
        });
        calls.collect()
    }
}

impl fmt::Display for SmallWorld {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { names, powers, charges, capacity, least_capacity } = self;
        match powers {
            0 => write!(f, "{names} keys"),
            _ => write!(f, "{names} names, {powers} powers, {charges} charges"),
        }?;
        write!(f, " and capacities {least_capacity} to {capacity}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::models::grimoire::GRIMOIRE;

    #[test]
    fn the_search_reaches_every_arrangement_of_spells() {
        // A spell has 3 powers, 2 charges and 2 bindings: 12 forms.
        let holding = [1, 4 * 12, 4 * 3 * 12 * 12, 4 * 3 * 2 * 12 * 12 * 12];
        let states: u64 = (0..=3).map(|capacity| holding[..=capacity].iter().sum::<u64>()).sum();
        let mut visits = 0;
        let verbs = Verbs::all(GRIMOIRE.table);
        let _ = SmallWorld::FULL.explore::<()>(&GRIMOIRE, &verbs, View::State, |_| {
            visits += 1;
            ControlFlow::Continue(())
        });
        assert_eq!(visits, states * 37);
    }
}
