//! The generated workloads.

use clap::ValueEnum;
use grimoire_check::names::name_of;
use grimoire_check::script::Call;
use rand::{RngExt, SeedableRng};
use rand_distr::Zipf;
use rand_pcg::Pcg64Mcg;

use super::caller::Caller;

const ENDLESS: u64 = u64::MAX;

/// A kind of generated work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
#[allow(missing_docs)]
pub enum Pattern {
    Hits,
    Zipf,
    Churn,
    Levels,
    Distinct,
    Bound,
    Mixed,
    Scan,
}

impl Pattern {
    /// The patterns that the verdict rests on.
    pub const STANDARD: [Self; 7] = [
        Self::Hits,
        Self::Zipf,
        Self::Churn,
        Self::Levels,
        Self::Distinct,
        Self::Bound,
        Self::Mixed,
    ];

    /// Its name on the command line and in reports.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// What it does, for a reader of the report.
    pub fn about(self) -> &'static str {
        match self {
            Self::Hits => "Casts of held spells, chosen uniformly.",
            Self::Zipf => {
                "Cast, and prepare on a miss, at equal power; Zipf over 8 names for each place."
            }
            Self::Churn => "Prepares of new names at equal power: every one evicts.",
            Self::Levels => "Cast, and prepare on a miss, with 16 powers and 1 to 3 charges.",
            Self::Distinct => "As levels, with nearly every power different.",
            Self::Bound => "Cast, and prepare on a miss, with 90% bound and the bindings moving.",
            Self::Mixed => "All five calls, with 8 powers and 1 to 4 charges; held is rare.",
            Self::Scan => "Cast, and prepare on a miss, in a cycle too long to ever hit.",
        }
    }
}

pub(super) struct Generator {
    pattern: Pattern,
    capacity: u64,
    rng: Pcg64Mcg,
    popularity: Zipf<f64>,
    /// The keys that `Bound` has bound.
    bound: Vec<u64>,
}

impl Generator {
    pub(super) fn new(pattern: Pattern, capacity: usize, seed: u64) -> Self {
        let capacity = capacity.max(1) as u64;
        let popularity = Zipf::new(8.0 * capacity as f64, 1.0).expect("there are names to rank");
        Self {
            pattern,
            capacity,
            rng: Pcg64Mcg::seed_from_u64(seed),
            popularity,
            bound: Vec::new(),
        }
    }

    pub(super) fn step(&mut self, step: usize, caller: &mut Caller) {
        let (step, capacity) = (step as u64, self.capacity);
        match self.pattern {
            Pattern::Hits if step < capacity => {
                caller.call(Call::prepare(name_of(step), 1, ENDLESS))
            }
            Pattern::Hits => caller.call(Call::Cast(name_of(self.rng.random_range(0..capacity)))),
            // A Zipf stream alone would take long to fill the grimoire.
            Pattern::Zipf if step < capacity => caller.request(capacity - step, 1, ENDLESS),
            Pattern::Zipf => caller.request(self.popular_key(), 1, ENDLESS),
            Pattern::Churn => caller.call(Call::prepare(name_of(step), 1, ENDLESS)),
            Pattern::Scan => caller.request(step % (2 * capacity), 1, ENDLESS),
            Pattern::Levels => self.request_with_powers(16, caller),
            Pattern::Distinct => self.request_with_powers(1 << 48, caller),
            Pattern::Bound => self.move_bindings(step, caller),
            Pattern::Mixed => self.any_call(step, caller),
        }
    }

    fn any_key(&mut self) -> u64 {
        self.rng.random_range(0..2 * self.capacity)
    }

    fn popular_key(&mut self) -> u64 {
        self.rng.sample(self.popularity) as u64
    }

    /// Charges are few, so strong spells are spent and leave. Otherwise they would fill the
    /// grimoire, and every prepare would be refused.
    fn request_with_powers(&mut self, powers: u64, caller: &mut Caller) {
        let (power, charges) = (self.rng.random_range(1..=powers), self.rng.random_range(1..=3));
        caller.request(self.any_key(), power, charges);
    }

    fn move_bindings(&mut self, step: u64, caller: &mut Caller) {
        if step < self.capacity * 9 / 10 {
            caller.request(step, 1, ENDLESS);
            caller.call(Call::Bind(name_of(step)));
            self.bound.push(step);
            return;
        }
        let key = self.any_key();
        caller.request(key, 1, ENDLESS);
        let unbound = caller.model.peek(&name_of(key)).is_some_and(|spell| !spell.bound);
        if unbound && !self.bound.is_empty() && self.rng.random_bool(0.5) {
            let at = self.rng.random_range(0..self.bound.len());
            caller.call(Call::Unbind(name_of(std::mem::replace(&mut self.bound[at], key))));
            caller.call(Call::Bind(name_of(key)));
        }
    }

    fn any_call(&mut self, step: u64, caller: &mut Caller) {
        // `held` costs as much as `capacity` other calls, whatever the design.
        if (step + 1).is_multiple_of(1000.max(16 * self.capacity)) {
            return caller.call(Call::Held);
        }
        let key = if self.rng.random_bool(0.5) { self.popular_key() } else { self.any_key() };
        let (power, charges) = (self.rng.random_range(1..=8), self.rng.random_range(1..=4));
        match self.rng.random_range(0..100) {
            0..70 => caller.request(key, power, charges),
            70..85 => caller.call(Call::prepare(name_of(key), power, charges)),
            85..90 => caller.call(Call::Bind(name_of(key))),
            _ => caller.call(Call::Unbind(name_of(key))),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::ops::RangeInclusive;

    use super::*;
    use crate::workload::{Stream, Workload};

    fn warmed(pattern: Pattern, capacity: usize) -> Stream {
        let workload = Workload::Generated(pattern);
        let mut stream = workload.stream(capacity, 1);
        stream.shares(workload.warm_up_steps(capacity));
        stream
    }

    #[test]
    fn each_pattern_does_what_its_name_says_in_steady_state() {
        // Percent of casts that hit, and of prepares that evict and that are refused.
        let expected: [(Pattern, [RangeInclusive<u64>; 3]); 8] = [
            (Pattern::Hits, [100..=100, 0..=0, 0..=0]),
            (Pattern::Zipf, [30..=85, 100..=100, 0..=0]),
            (Pattern::Churn, [0..=0, 100..=100, 0..=0]),
            (Pattern::Scan, [0..=0, 100..=100, 0..=0]),
            (Pattern::Levels, [40..=55, 15..=50, 10..=45]),
            (Pattern::Distinct, [40..=55, 15..=50, 10..=45]),
            (Pattern::Bound, [45..=55, 100..=100, 0..=0]),
            (Pattern::Mixed, [25..=65, 15..=60, 10..=60]),
        ];
        for (pattern, ranges) in expected {
            for capacity in [4, 64, 4096] {
                let mut stream = warmed(pattern, capacity);
                assert_eq!(stream.most_held(), capacity, "{pattern:?} is full");
                // Two stretches, so that a drift out of the range shows.
                for shares in [stream.shares(20_000), stream.shares(20_000)] {
                    let found = [
                        100 * shares.hits / shares.casts.max(1),
                        100 * shares.evictions / shares.prepares.max(1),
                        100 * shares.refusals / shares.prepares.max(1),
                    ];
                    let within =
                        ranges.iter().zip(found).all(|(range, share)| range.contains(&share));
                    assert!(within, "{pattern:?} at {capacity}: {found:?}");
                }
            }
        }
    }

    #[test]
    fn bound_keeps_nine_tenths_bound_and_moves_the_bindings() {
        let mut stream = warmed(Pattern::Bound, 1000);
        let shares = stream.shares(10_000);
        assert!(shares.bindings * 5 > shares.calls);
        let model = &stream.caller.model;
        assert_eq!(model.held().iter().filter(|name| model.peek(name).unwrap().bound).count(), 900);
    }

    #[test]
    fn levels_has_sixteen_powers_and_distinct_nearly_one_for_each_spell() {
        let powers = |pattern| {
            let calls = warmed(pattern, 500).next_batch(2000);
            let powers = calls.iter().filter_map(|call| match call {
                Call::Prepare { power, .. } => Some(*power),
                _ => None,
            });
            (powers.clone().collect::<HashSet<_>>().len(), powers.count())
        };
        assert_eq!(powers(Pattern::Levels).0, 16);
        let (different, prepares) = powers(Pattern::Distinct);
        assert_eq!(different, prepares);
    }

    #[test]
    fn mixed_makes_all_five_calls_and_repeats_from_its_seed() {
        let calls = warmed(Pattern::Mixed, 16).next_batch(5000);
        assert_eq!(calls.iter().map(std::mem::discriminant).collect::<HashSet<_>>().len(), 5);
        assert_eq!(calls.iter().filter(|call| **call == Call::Held).count(), 5);
        assert_eq!(calls, warmed(Pattern::Mixed, 16).next_batch(5000));
    }
}
