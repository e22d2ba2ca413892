//! Every state that the rules can reach in a small world, under every call.
//!
//! A state is the spells held, in order of use. Each is reached by one shortest script, so a
//! contender's hidden state is not enumerated and this is no proof.

use std::collections::{HashSet, VecDeque};
use std::fmt;
use std::ops::ControlFlow;

use compact_str::CompactString;

use crate::LabHasher;
use crate::oracle::{Held, Oracle};
use crate::scribe::Scribe;
use crate::script::{Call, Dialect, Verb};

const FILLERS: [&str; 3] = ["x", "y", "z"];

/// The bounds of a world: names, powers and charges count from 1.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct SmallWorld {
    names: usize,
    powers: u64,
    charges: u64,
    capacity: usize,
    #[cfg_attr(feature = "serde", serde(default))]
    least_capacity: usize,
}

/// The capacity, and the spells from the one used longest ago.
type State = (usize, Vec<(CompactString, Held)>);

impl SmallWorld {
    pub(crate) const FULL: Self =
        Self { names: 4, powers: 3, charges: 2, capacity: 3, least_capacity: 0 };
    /// For quick runs, and for contenders behind a pipe.
    pub(crate) const REDUCED: Self =
        Self { names: 3, powers: 2, charges: 2, capacity: 2, least_capacity: 0 };

    /// A plain cache has no powers or charges, and so few states that one size of world serves.
    pub(crate) fn for_dialect(self, dialect: Dialect) -> Self {
        let Dialect::Plain { least_capacity, .. } = dialect else { return self };
        Self { names: 3, powers: 0, charges: 0, capacity: least_capacity + 2, least_capacity }
    }

    /// Hands `visit` a script for each state and call, until it breaks off. A script reaches the
    /// state, makes the call, and then shows what became of the cache.
    pub(crate) fn explore<B>(
        self,
        dialect: Dialect,
        verbs: &[Verb],
        names_victims: bool,
        mut visit: impl FnMut(&[Call]) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let every_call = self.every_call(dialect, verbs);
        for capacity in self.least_capacity..=self.capacity {
            let mut seen: HashSet<State, LabHasher> = HashSet::from_iter([(capacity, Vec::new())]);
            let mut queue = VecDeque::from([(vec![Call::New(capacity)], Oracle::new(capacity))]);
            while let Some((mut script, oracle)) = queue.pop_front() {
                let path_len = script.len();
                for call in &every_call {
                    let (mut oracle, mut call) = (oracle.clone(), call.clone());
                    if let Call::Put { value, .. } = &mut call {
                        *value = path_len as u64;
                    }
                    oracle.answer(&call);
                    script.truncate(path_len);
                    script.push(call);
                    if seen.insert((oracle.capacity(), oracle.by_age())) {
                        queue.push_back((script.clone(), oracle.clone()));
                    }
                    if dialect.is_plain() {
                        let mut scribe = Scribe::after(dialect, &script);
                        scribe.end(true);
                        visit(&scribe.calls)?;
                    } else {
                        self.evict_spells(&mut script, &oracle, names_victims);
                        visit(&script)?;
                    }
                }
            }
        }
        ControlFlow::Continue(())
    }

    /// A shorter ending than a swarm script's, since there are over a million of these scripts.
    /// Unless the contender `names_victims`, a `held` follows each eviction.
    fn evict_spells(self, script: &mut Vec<Call>, oracle: &Oracle, names_victims: bool) {
        script.push(Call::Held);
        let bound = oracle.spells().filter(|(_, spell)| spell.bound);
        script.extend(bound.map(|(name, _)| Call::Unbind(name.clone())));
        for filler in &FILLERS[..oracle.capacity()] {
            script.push(Call::prepare(*filler, self.powers + 1, 1));
            script.extend((!names_victims).then_some(Call::Held));
        }
    }

    /// The transitions that leave each state.
    pub(crate) fn every_call(self, dialect: Dialect, verbs: &[Verb]) -> Vec<Call> {
        let mut calls = Vec::new();
        for &verb in verbs {
            for name in
                (0..if verb.takes_a_name() { self.names } else { 1 }).map(|at| dialect.name(at))
            {
                match verb {
                    Verb::Prepare => {
                        for power in 1..=self.powers {
                            calls.extend(
                                (1..=self.charges)
                                    .map(|charges| verb.call(name.clone(), power, charges)),
                            );
                        }
                    }
                    Verb::Resize => {
                        calls.extend((self.least_capacity..=self.capacity).map(Call::Resize))
                    }
                    _ => calls.push(verb.call(name, 1, 1)),
                }
            }
        }
        calls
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

    #[test]
    fn the_search_reaches_every_arrangement_of_spells() {
        // A spell has 3 powers, 2 charges and 2 bindings: 12 forms.
        let holding = [1, 4 * 12, 4 * 3 * 12 * 12, 4 * 3 * 2 * 12 * 12 * 12];
        let states: u64 = (0..=3).map(|capacity| holding[..=capacity].iter().sum::<u64>()).sum();
        let mut visits = 0;
        let _ =
            SmallWorld::FULL.explore::<()>(Dialect::Grimoire, &Verb::OF_A_GRIMOIRE, true, |_| {
                visits += 1;
                ControlFlow::Continue(())
            });
        assert_eq!(
            (visits, SmallWorld::FULL.every_call(Dialect::Grimoire, &Verb::OF_A_GRIMOIRE).len()),
            (states * 37, 37)
        );
    }
}
