//! Smaller capacities, powers, charges and values.

use std::collections::BTreeSet;

use super::{Shrinker, Step};
use crate::script::Call;

/// Up to this length, each call's numbers are tried on their own.
const SHORT: usize = 100;
/// With more different values than this, numbering them from 1 is plain enough.
const FEW_VALUES: usize = 8;
/// A contender that allocates ahead would abort the process at a huge capacity.
const MAX_TRIED_CAPACITY: u64 = 1 << 20;

#[derive(Clone, Copy)]
pub(super) enum Field {
    Power,
    /// Or a plain cache's values.
    Charges,
}

impl Field {
    fn of(self, call: &Call) -> Option<u64> {
        match (self, call) {
            (Self::Power, Call::Prepare { power, .. }) => Some(*power),
            (Self::Charges, Call::Prepare { charges, .. } | Call::Put { value: charges, .. }) => {
                Some(*charges)
            }
            _ => None,
        }
    }

    fn changed(self, call: &Call, change: impl Fn(u64) -> u64) -> Call {
        let mut call = call.clone();
        match (self, &mut call) {
            (Self::Power, Call::Prepare { power, .. }) => *power = change(*power),
            (Self::Charges, Call::Prepare { charges, .. } | Call::Put { value: charges, .. }) => {
                *charges = change(*charges)
            }
            _ => {}
        }
        call
    }
}

impl Shrinker<'_> {
    pub(super) fn lower_capacities(&mut self) -> Step {
        let mut at = 0;
        while let Some(call) = self.calls().get(at) {
            if let Call::New(capacity) | Call::Resize(capacity) = *call {
                let verb = call.verb();
                for lower in lower_than(capacity as u64).filter(|&n| n <= MAX_TRIED_CAPACITY) {
                    let mut calls = self.calls().to_vec();
                    calls[at] = verb.call("".into(), 1, lower);
                    if self.attempt(calls)? {
                        break;
                    }
                }
            }
            at += 1;
        }
        Ok(())
    }

    /// Tries ever less drastic changes: all to 1, all to their ranks, then a value at a time.
    pub(super) fn lower_numbers(&mut self, field: Field) -> Step {
        if self.calls().len() <= SHORT {
            for target in 0..self.calls().len() {
                self.attempt_mapped(|at, call| {
                    Some(field.changed(call, |value| if at == target { 1 } else { value }))
                })?;
            }
        }
        let values = self.values(field);
        let rank = |value| values.partition_point(|&other| other < value) as u64 + 1;
        if self.attempt_numbers(field, |_| 1)? || self.attempt_numbers(field, rank)? {
            return Ok(());
        }
        let are_ranks = values.iter().all(|&value| value == rank(value));
        if are_ranks && values.len() > FEW_VALUES {
            return Ok(());
        }
        for position in 0..values.len() {
            if let Some(&value) = self.values(field).get(position) {
                self.lower_value(field, value)?;
            }
        }
        Ok(())
    }

    /// Lowers one value wherever it stands. The larger ones first move with it, in case it is
    /// their difference that matters.
    fn lower_value(&mut self, field: Field, value: u64) -> Step {
        for lower in lower_than(value).filter(|&lower| lower > 0) {
            let with_larger = |other| if other >= value { other - (value - lower) } else { other };
            let alone = |other| if other == value { lower } else { other };
            if self.attempt_numbers(field, with_larger)? || self.attempt_numbers(field, alone)? {
                break;
            }
        }
        Ok(())
    }

    /// The different values of a field, ascending.
    fn values(&self, field: Field) -> Vec<u64> {
        Vec::from_iter(BTreeSet::from_iter(self.calls().iter().filter_map(|call| field.of(call))))
    }

    pub(super) fn attempt_numbers(&mut self, field: Field, new: impl Fn(u64) -> u64) -> Step<bool> {
        self.attempt_mapped(|_, call| Some(field.changed(call, &new)))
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
