//! Every state that the rules can reach in a small world, under every call.
//!
//! A state is the spells held, in order of use. Each is reached by one shortest script, so a
//! contender's hidden state is not enumerated and this is no proof.

use std::collections::{HashSet, VecDeque};
use std::fmt;
use std::ops::ControlFlow;

use crate::LabHasher;
use crate::oracle::{Held, Oracle};
use crate::script::{Answer, Call};

const NAMES: [&str; 4] = ["a", "b", "c", "d"];
const FILLERS: [&str; 3] = ["x", "y", "z"];

/// The bounds of a world: names, powers and charges count from 1, and capacities from 0.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct SmallWorld {
    names: usize,
    powers: u64,
    charges: u64,
    capacity: usize,
}

/// The least recently used first.
type State<'a> = Vec<(&'a str, Held)>;

impl SmallWorld {
    pub(crate) const FULL: Self = Self { names: 4, powers: 3, charges: 2, capacity: 3 };
    /// For quick runs, and for contenders behind a pipe.
    pub(crate) const REDUCED: Self = Self { names: 3, powers: 2, charges: 2, capacity: 2 };

    /// Hands `visit` a script for each state and call, until it breaks off. A script reaches the
    /// state, makes the call and a `held`, and then evicts every spell. Unless the contender
    /// `names_victims`, another `held` follows each eviction.
    pub(crate) fn explore<B>(
        self,
        names_victims: bool,
        mut visit: impl FnMut(&[Call]) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let every_call = self.every_call();
        for capacity in 0..=self.capacity {
            let mut seen: HashSet<_, LabHasher> = HashSet::from_iter([State::new()]);
            let mut queue =
                VecDeque::from([(vec![Call::New(capacity)], Oracle::new(capacity), State::new())]);
            while let Some((mut script, oracle, state)) = queue.pop_front() {
                let path_len = script.len();
                for call in &every_call {
                    let mut oracle = oracle.clone();
                    let next = step(&state, call, &mut oracle);
                    script.truncate(path_len);
                    script.push(call.clone());
                    if !seen.contains(&next) {
                        seen.insert(next.clone());
                        queue.push_back((script.clone(), oracle, next.clone()));
                    }
                    script.push(Call::Held);
                    let bound = next.iter().filter(|(_, spell)| spell.bound);
                    script.extend(bound.map(|&(name, _)| Call::Unbind(name.into())));
                    for filler in &FILLERS[..capacity] {
                        script.push(Call::prepare(*filler, self.powers + 1, 1));
                        script.extend((!names_victims).then_some(Call::Held));
                    }
                    visit(&script)?;
                }
            }
        }
        ControlFlow::Continue(())
    }

    /// How many transitions leave each state.
    pub(crate) fn calls_per_state(self) -> u64 {
        self.every_call().len() as u64
    }

    fn every_call(self) -> Vec<Call> {
        let mut calls = vec![Call::Held];
        for &name in &NAMES[..self.names] {
            calls.extend([Call::Cast, Call::Bind, Call::Unbind].map(|call| call(name.into())));
            for power in 1..=self.powers {
                calls.extend((1..=self.charges).map(|charges| Call::prepare(name, power, charges)));
            }
        }
        calls
    }
}

fn step<'a>(state: &State<'a>, call: &'a Call, oracle: &mut Oracle) -> State<'a> {
    let used = match (call, oracle.answer(call)) {
        (Call::Prepare { .. }, Some(Answer::Flag(true))) | (Call::Cast(_), _) => call.name(),
        _ => None,
    };
    let others = state.iter().map(|&(name, _)| name).filter(|&name| Some(name) != used);
    others.chain(used).filter_map(|name| Some((name, oracle.peek(name)?))).collect()
}

impl fmt::Display for SmallWorld {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { names, powers, charges, capacity } = self;
        write!(
            f,
            "{names} names, {powers} powers, {charges} charges and capacities 0 to {capacity}"
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_reaches_every_arrangement_of_spells() {
        // A spell has 3 powers, 2 charges and 2 bindings: 12 forms.
        let holding = [1, 4 * 12, 4 * 3 * 12 * 12, 4 * 3 * 2 * 12 * 12 * 12];
        let states: u64 = (0..=3).map(|capacity| holding[..=capacity].iter().sum::<u64>()).sum();
        let mut visits = 0;
        let _ = SmallWorld::FULL.explore::<()>(true, |_| {
            visits += 1;
            ControlFlow::Continue(())
        });
        assert_eq!((visits, SmallWorld::FULL.calls_per_state()), (states * 37, 37));
    }
}
