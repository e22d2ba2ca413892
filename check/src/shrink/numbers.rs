//! Shrinking passes that lower the capacities, powers, charges and values of a failing script.

use std::collections::BTreeSet;

use super::shrinker::{Progress, Shrinker};
use crate::models::promises::weight_of;
use crate::script::{Call, Parameter};

/// Up to this length, each call's numbers are tried on their own.
const SHORT: usize = 100;
/// With more different values than this, numbering them from 1 is plain enough.
const FEW_VALUES: usize = 8;
/// A contender that allocates ahead would abort the process at a huge capacity.
const MAX_TRIED_CAPACITY: u64 = 1 << 20;

impl Shrinker<'_> {
    pub(super) fn lower_capacities(&mut self) -> Progress {
        let mut at = 0;
        while let Some(call) = self.calls().get(at) {
            if let (verb, Some(capacity)) = (call.verb, call.capacity()) {
                for lower in lower_than(capacity as u64).filter(|&n| n <= MAX_TRIED_CAPACITY) {
                    let mut calls = self.calls().to_vec();
                    calls[at] = Call::sizing(verb, lower as usize);
                    if self.attempt(calls)? {
                        break;
                    }
                }
            }
            at += 1;
        }
        Ok(())
    }

    /// All to 1, or else to no more than their weights.
    pub(super) fn plain_values(&mut self) -> Progress {
        self.attempt_numbers(Parameter::Value, |_| 1)?;
        self.attempt_numbers(Parameter::Value, |value| weight_of(value).into()).map(drop)
    }

    /// Tries ever less drastic changes: all to 1, all to their ranks, then a value at a time.
    pub(super) fn lower_numbers(&mut self, parameter: Parameter) -> Progress {
        if self.calls().len() <= SHORT {
            for target in 0..self.calls().len() {
                self.attempt_mapped(|at, call| {
                    Some(call.changed(parameter, |value| if at == target { 1 } else { value }))
                })?;
            }
        }
        let values = self.values(parameter);
        let rank = |value| values.partition_point(|&other| other < value) as u64 + 1;
        if self.attempt_numbers(parameter, |_| 1)? || self.attempt_numbers(parameter, rank)? {
            return Ok(());
        }
        let are_ranks = values.iter().all(|&value| value == rank(value));
        if are_ranks && values.len() > FEW_VALUES {
            return Ok(());
        }
        for position in 0..values.len() {
            if let Some(&value) = self.values(parameter).get(position) {
                self.lower_value(parameter, value)?;
            }
        }
        Ok(())
    }

    /// Lowers one value wherever it stands. The larger ones first move with it, in case it is
    /// their difference that matters.
    fn lower_value(&mut self, parameter: Parameter, value: u64) -> Progress {
        for lower in lower_than(value).filter(|&lower| lower > 0) {
            let with_larger = |other| if other >= value { other - (value - lower) } else { other };
            let alone = |other| if other == value { lower } else { other };
            if self.attempt_numbers(parameter, with_larger)?
                || self.attempt_numbers(parameter, alone)?
            {
                break;
            }
        }
        Ok(())
    }

    /// The different values of a parameter, ascending.
    fn values(&self, parameter: Parameter) -> Vec<u64> {
        Vec::from_iter(BTreeSet::from_iter(
            self.calls().iter().filter_map(|call| call.number(parameter)),
        ))
    }

    pub(super) fn attempt_numbers(
        &mut self,
        parameter: Parameter,
        new: impl Fn(u64) -> u64,
    ) -> Progress<bool> {
        self.attempt_mapped(|_, call| Some(call.changed(parameter, &new)))
    }
}

/// Plainer values than `value`, ascending.
fn lower_than(value: u64) -> impl Iterator<Item = u64> {
    let mut plainer = BTreeSet::from([0, 1, 2, 3]);
    // Where an integer type or a float runs out.
    plainer.extend((2..64).flat_map(|bits| [1 << bits, (1 << bits) + 1]));
    // A half, three quarters, and so on, which finds any threshold in a few passes. A huge
    // number would take too many.
    if value < 1 << 24 {
        plainer.extend((1..24).map(|halvings| value - (value >> halvings)));
    }
    plainer.into_iter().filter(move |&lower| lower < value)
}
