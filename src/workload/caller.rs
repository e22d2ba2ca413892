//! Turns requests into plain calls, by playing them on a grimoire of its own.

use compact_str::CompactString;
use grimoire_cache::{Grimoire, Prepared, Recommended};
use serde::{Deserialize, Serialize};

use crate::script::Call;

/// What a run of calls did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Shares {
    pub calls: u64,
    pub casts: u64,
    pub hits: u64,
    pub prepares: u64,
    pub evictions: u64,
    pub refusals: u64,
    /// Binds and unbinds.
    pub bindings: u64,
}

pub(super) struct Caller {
    pub(super) model: Recommended,
    pub(super) shares: Shares,
    /// The most spells held at once.
    pub(super) most_held: usize,
    calls: Vec<Call>,
}

impl Caller {
    pub(super) fn new(capacity: usize) -> Self {
        let model = Recommended::new(capacity);
        Self { model, shares: Shares::default(), most_held: 0, calls: vec![Call::New(capacity)] }
    }

    pub(super) fn take_calls(&mut self) -> Vec<Call> {
        std::mem::take(&mut self.calls)
    }

    /// A cast and, on a miss, a prepare.
    pub(super) fn request(&mut self, key: u64, power: u64, charges: u64) {
        let (name, hits) = (name_of(key), self.shares.hits);
        self.call(Call::Cast(name.clone()));
        if self.shares.hits == hits {
            self.call(Call::Prepare { name, power, charges });
        }
    }

    pub(super) fn call(&mut self, call: Call) {
        let (model, shares) = (&mut self.model, &mut self.shares);
        shares.calls += 1;
        match &call {
            Call::Cast(name) => {
                shares.casts += 1;
                shares.hits += u64::from(model.cast(name).is_some());
            }
            Call::Prepare { name, power, charges } => {
                let prepared = model.try_prepare(name, *power, *charges);
                shares.prepares += 1;
                shares.evictions += u64::from(matches!(prepared, Ok(Prepared::Evicted(..))));
                shares.refusals += u64::from(prepared.is_err());
            }
            Call::Bind(_) | Call::Unbind(_) => {
                shares.bindings += 1;
                call.apply(model);
            }
            Call::New(capacity) => *model = Recommended::new(*capacity),
            Call::Held => {}
        }
        self.most_held = self.most_held.max(model.len());
        self.calls.push(call);
    }
}

/// A name for each number, one-to-one. Its length looks random, and is 5 to 10 letters for any
/// number below 26^10.
pub fn name_of(key: u64) -> CompactString {
    let noise = key.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let noise = (noise ^ (noise >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let least = 5 + (noise >> 32) as usize % 6;

    // The digits of `key` in base 26, each shifted by the ones before it: reversible, and unlike
    // plain digits not mostly `a`.
    let (mut letters, mut len) = ([0; 14], 0);
    let (mut rest, mut shift) = (key, 0_u64);
    while rest > 0 || len < least {
        let digit = rest % 26;
        letters[len] = b'a' + ((digit + (shift >> 32)) % 26) as u8;
        shift = (shift + digit + 1).wrapping_mul(0x2545_f491_4f6c_dd1d) >> 1;
        (rest, len) = (rest / 26, len + 1);
    }
    str::from_utf8(&letters[..len]).expect("letters are ASCII").into()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn names_are_valid_distinct_and_of_every_length() {
        let keys = (0..200_000).chain((0..200_000).map(|i| 26_u64.pow(5) - 100_000 + i));
        let names: HashSet<_> = keys.map(name_of).collect();
        assert_eq!(names.len(), 400_000);
        assert!(names.iter().all(|name| grimoire_cache::Name::new(name).is_some()));
        assert_eq!(names.iter().map(|name| name.len()).collect::<HashSet<_>>(), (5..=10).collect());
    }
}
