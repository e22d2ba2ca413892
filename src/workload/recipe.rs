//! The generated workloads, such as all hits, Zipf and constant eviction.

use grimoire_check::internals::GrimoireVerb::{Bind, Cast, Held, Unbind};
use grimoire_check::internals::{Key, prepare};
use rand::{RngExt, SeedableRng};
use rand_distr::Zipf;
use rand_pcg::Pcg64Mcg;
use strum::{Display, EnumMessage, VariantArray};

use super::writer::{Writer, spelled};
use crate::results::Described;

const ENDLESS: u64 = u64::MAX;

/// A generated workload. Its comment is what the report says of it, and its message is the same for a
/// plain cache. `compare` takes other numbers in those texts for another workload.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumMessage, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Recipe {
    /// Every call is a lookup that hits. The keys are chosen uniformly.
    #[strum(message = "Every call is a get that hits. The keys are chosen uniformly.")]
    Hits,
    /// A lookup, and an insert if it misses. Nine lookups in ten hit, and the others are for new keys.
    #[strum(message = "A get, and a put if it misses. Under LRU, nine gets in ten hit.")]
    Ninety,
    /// A lookup, and an insert if it misses. The keys follow a Zipf law, and there are 8 times as many keys as the capacity.
    #[strum(
        message = "A get, and a put if it misses, on Zipf keys, with 8 times as many keys as the capacity."
    )]
    Zipf,
    /// Every call inserts a new key, and so evicts. All entries have the same priority.
    #[strum(message = "Every get is for a new key, so it misses and is followed by a put.")]
    Churn,
    /// A lookup, and an insert if it misses. Entries have one of 16 priorities, and last for 1 to 3 hits.
    Levels,
    /// Like the workload levels, but nearly every entry has a different priority.
    Distinct,
    /// A lookup, and an insert if it misses. 90% of the entries are pinned, and the pins keep moving.
    Bound,
    /// Lookups, inserts, pins, unpins and a rare listing. Entries have one of 8 priorities, and last for 1 to 4 hits.
    Mixed,
    /// Like the workload zipf, but with keys of 20 to 40 letters.
    #[strum(message = "Like the workload zipf, but with keys of 20 to 40 letters.")]
    Long,
    /// A lookup, and an insert if it misses, in a loop over so many keys that nothing ever hits.
    #[strum(
        message = "A get, and a put if it misses, in a loop over so many keys that LRU never hits."
    )]
    Scan,
}

impl Recipe {
    /// The default workloads for plain caches. The verdict is for the last of them.
    pub const PLAIN: [Self; 4] = [Self::Hits, Self::Ninety, Self::Churn, Self::Zipf];

    /// The recipes that the verdict rests on.
    pub fn standard() -> impl Iterator<Item = Self> {
        Self::VARIANTS.iter().copied().filter(|&recipe| recipe != Self::Scan)
    }

    pub fn is_plain_lru(self) -> bool {
        !matches!(self, Self::Levels | Self::Distinct | Self::Bound | Self::Mixed)
    }

    pub fn described(self) -> Described {
        Described::new(&self.to_string(), self.get_documentation().unwrap_or_default())
    }

    pub fn described_for_plain_caches(self) -> Described {
        Described::new(&self.to_string(), self.get_message().unwrap_or_default())
    }
}

pub(super) struct Generator {
    recipe: Recipe,
    capacity: u64,
    seed: u64,
    rng: Pcg64Mcg,
    popularity: Zipf<f64>,
    /// The keys that `Bound` has bound.
    bound: Vec<u64>,
}

impl Generator {
    pub(super) fn new(recipe: Recipe, capacity: usize, seed: u64) -> Self {
        let capacity = capacity.max(1) as u64;
        let popularity = Zipf::new(8.0 * capacity as f64, 1.0).expect("there are names to rank");
        Self {
            recipe,
            capacity,
            seed,
            rng: Pcg64Mcg::seed_from_u64(seed),
            popularity,
            bound: Vec::new(),
        }
    }

    pub(super) fn step(&mut self, step: usize, writer: &mut Writer) {
        let (step, capacity) = (step as u64, self.capacity);
        match self.recipe {
            Recipe::Hits if step < capacity => writer.write(prepare(self.name(step), 1, ENDLESS)),
            Recipe::Hits => {
                let key = self.rng.random_range(0..capacity);
                writer.write(Cast.on(self.name(key)))
            }
            Recipe::Ninety => {
                let is_new = step < capacity || self.rng.random_ratio(1, 10);
                let held = writer.script.state.key_at(self.rng.random_range(0..capacity) as usize);
                let name = held.filter(|_| !is_new).unwrap_or_else(|| self.name(step));
                writer.request(name, 1, ENDLESS)
            }
            // A Zipf stream alone would take long to fill the grimoire.
            Recipe::Zipf | Recipe::Long if step < capacity => {
                writer.request(self.name(capacity - step), 1, ENDLESS)
            }
            Recipe::Zipf | Recipe::Long => {
                let key = self.popular_key();
                writer.request(self.name(key), 1, ENDLESS)
            }
            Recipe::Churn => writer.write(prepare(self.name(step), 1, ENDLESS)),
            Recipe::Scan => writer.request(self.name(step % (2 * capacity)), 1, ENDLESS),
            Recipe::Levels => self.request_with_powers(16, writer),
            Recipe::Distinct => self.request_with_powers(1 << 48, writer),
            Recipe::Bound => self.move_bindings(step, writer),
            Recipe::Mixed => self.any_call(step, writer),
        }
    }

    fn name(&self, key: u64) -> Key {
        let name = spelled(key, self.seed);
        if self.recipe == Recipe::Long { name.repeat(4) } else { name }.into()
    }

    fn any_key(&mut self) -> u64 {
        self.rng.random_range(0..2 * self.capacity)
    }

    fn popular_key(&mut self) -> u64 {
        self.rng.sample(self.popularity) as u64
    }

    /// Charges are few, so strong spells are spent and leave. Otherwise they would fill the
    /// grimoire, and every prepare would be refused.
    fn request_with_powers(&mut self, powers: u64, writer: &mut Writer) {
        let (power, charges) = (self.rng.random_range(1..=powers), self.rng.random_range(1..=3));
        let key = self.any_key();
        writer.request(self.name(key), power, charges);
    }

    fn move_bindings(&mut self, step: u64, writer: &mut Writer) {
        if step < self.capacity * 9 / 10 {
            writer.request(self.name(step), 1, ENDLESS);
            writer.write(Bind.on(self.name(step)));
            self.bound.push(step);
            return;
        }
        let key = self.any_key();
        writer.request(self.name(key), 1, ENDLESS);
        let unbound = writer.script.state.peek(&self.name(key)).is_some_and(|spell| !spell.bound);
        if unbound && !self.bound.is_empty() && self.rng.random_bool(0.5) {
            let at = self.rng.random_range(0..self.bound.len());
            let released = std::mem::replace(&mut self.bound[at], key);
            writer.write(Unbind.on(self.name(released)));
            writer.write(Bind.on(self.name(key)));
        }
    }

    fn any_call(&mut self, step: u64, writer: &mut Writer) {
        // `held` costs as much as `capacity` other calls, whatever the design.
        if (step + 1).is_multiple_of(1000.max(16 * self.capacity)) {
            return writer.write(Held.bare());
        }
        let key = if self.rng.random_bool(0.5) { self.popular_key() } else { self.any_key() };
        let (power, charges) = (self.rng.random_range(1..=8), self.rng.random_range(1..=4));
        match self.rng.random_range(0..100) {
            0..70 => writer.request(self.name(key), power, charges),
            70..85 => writer.write(prepare(self.name(key), power, charges)),
            85..90 => writer.write(Bind.on(self.name(key))),
            _ => writer.write(Unbind.on(self.name(key))),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::ops::RangeInclusive;

    use grimoire_check::internals::Parameter;

    use super::*;
    use crate::workload::{Stream, Workload};

    fn warmed(recipe: Recipe, capacity: usize) -> Stream {
        let workload = Workload::Generated(recipe);
        let mut stream = workload.stream(capacity, 1);
        stream.shares(workload.warm_up_steps(capacity));
        stream
    }

    #[test]
    fn each_recipe_does_what_its_name_says_in_steady_state() {
        // Percent of casts that hit, and of prepares that evict and that are refused.
        let expected: [(Recipe, [RangeInclusive<u64>; 3]); 10] = [
            (Recipe::Hits, [100..=100, 0..=0, 0..=0]),
            (Recipe::Zipf, [30..=85, 100..=100, 0..=0]),
            (Recipe::Long, [30..=85, 100..=100, 0..=0]),
            (Recipe::Churn, [0..=0, 100..=100, 0..=0]),
            (Recipe::Scan, [0..=0, 100..=100, 0..=0]),
            (Recipe::Ninety, [89..=90, 100..=100, 0..=0]),
            (Recipe::Levels, [40..=55, 15..=50, 10..=45]),
            (Recipe::Distinct, [40..=55, 15..=50, 10..=45]),
            (Recipe::Bound, [45..=55, 100..=100, 0..=0]),
            (Recipe::Mixed, [25..=65, 15..=60, 10..=60]),
        ];
        for (recipe, ranges) in expected {
            for capacity in [4, 64, 4096] {
                let mut stream = warmed(recipe, capacity);
                assert_eq!(stream.most_held(), capacity, "{recipe:?} is full");
                // Two stretches, so that a drift out of the range shows.
                for shares in [stream.shares(20_000), stream.shares(20_000)] {
                    let found = [
                        100 * shares.hits / shares.casts.max(1),
                        100 * shares.evictions / shares.prepares.max(1),
                        100 * shares.refusals / shares.prepares.max(1),
                    ];
                    let within =
                        ranges.iter().zip(found).all(|(range, share)| range.contains(&share));
                    assert!(within, "{recipe:?} at {capacity}: {found:?}");
                }
            }
        }
    }

    #[test]
    fn bound_keeps_nine_tenths_bound_and_moves_the_bindings() {
        let mut stream = warmed(Recipe::Bound, 1000);
        let shares = stream.shares(10_000);
        assert!(shares.bindings * 5 > shares.calls);
        let model = &stream.writer.script.state;
        assert_eq!(model.keys().iter().filter(|name| model.peek(name).unwrap().bound).count(), 900);
    }

    #[test]
    fn levels_has_sixteen_powers_and_distinct_nearly_one_for_each_spell() {
        let powers = |recipe| {
            let calls = warmed(recipe, 500).next_batch(2000);
            let powers = calls.iter().filter_map(|call| call.number(Parameter::Power));
            (powers.clone().collect::<HashSet<_>>().len(), powers.count())
        };
        assert_eq!(powers(Recipe::Levels).0, 16);
        let (different, prepares) = powers(Recipe::Distinct);
        assert_eq!(different, prepares);
    }

    #[test]
    fn mixed_makes_all_five_calls_and_repeats_from_its_seed() {
        let calls = warmed(Recipe::Mixed, 16).next_batch(5000);
        assert_eq!(calls.iter().map(|call| call.verb.word).collect::<HashSet<_>>().len(), 5);
        assert_eq!(calls.iter().filter(|call| **call == Held.bare()).count(), 5);
        assert_eq!(calls, warmed(Recipe::Mixed, 16).next_batch(5000));
    }
}
