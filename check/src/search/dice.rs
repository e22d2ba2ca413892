//! `Dice`: the seeded random number generator from which scripts are made.

use std::ops::RangeInclusive;

use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::{Rng, SeedableRng};

/// It uses a fixed algorithm, so that a seed gives the same scripts on every platform and version.
pub struct Dice(Pcg64Mcg);

impl Dice {
    /// The dice for one script of a seed.
    pub fn new(seed: u64, script: u64) -> Self {
        Self(Pcg64Mcg::seed_from_u64(Pcg64Mcg::seed_from_u64(seed).next_u64() ^ script))
    }

    /// From 0 to `most`, evenly.
    pub fn up_to(&mut self, most: u64) -> u64 {
        ((u128::from(self.0.next_u64()) * (u128::from(most) + 1)) >> 64) as u64
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.up_to(limit.saturating_sub(1) as u64) as usize
    }

    /// From 0 to `most`, with every order of magnitude about as likely.
    pub fn size(&mut self, most: usize) -> usize {
        let bits = 1 + self.below(most.max(1).ilog2() as usize + 1);
        self.below((1 << bits).min(most + 1))
    }

    /// A number from the range, log-uniformly. `turn` steps through the doublings of the range, so that even a
    /// few draws cover them all. The first draw in each doubling is its power of two, and one in four of the
    /// later draws is that power or next to it.
    pub fn across(&mut self, range: &RangeInclusive<usize>, turn: usize) -> usize {
        let (least, most) = (*range.start(), *range.end());
        let doublings = ((most + 1) / (least + 1)).ilog2() as usize + 1;
        let from = ((least + 1) << (turn % doublings)) - 1;
        let drawn = from + self.below((from + 1).min(most + 1 - from));
        let (power, is_first) = (1 << (drawn + 1).ilog2(), turn < doublings);
        let edge = if is_first { power } else { power + self.below(3) - 1 };
        if (is_first || self.one_in(4)) && range.contains(&edge) { edge } else { drawn }
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).for_each(|at| items.swap(at, self.below(at + 1)));
    }

    pub fn one_in(&mut self, chances: usize) -> bool {
        self.below(chances) == 0
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}
