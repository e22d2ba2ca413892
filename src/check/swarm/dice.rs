//! The source of a script's choices: a fuzzer's bytes while they last, then a seeded generator.

use arbitrary::Unstructured;
use rand::RngExt;
use rand_pcg::Pcg64Mcg;

pub(super) struct Dice<'a> {
    bytes: Unstructured<'a>,
    rng: Pcg64Mcg,
}

impl<'a> Dice<'a> {
    pub(super) fn new(bytes: &'a [u8], rng: Pcg64Mcg) -> Self {
        Self { bytes: Unstructured::new(bytes), rng }
    }

    /// From 0 to `most`, evenly.
    pub(super) fn up_to(&mut self, most: u64) -> u64 {
        if self.bytes.is_empty() {
            return self.rng.random_range(0..=most);
        }
        self.bytes.int_in_range(0..=most).expect("the range is not empty")
    }

    pub(super) fn below(&mut self, limit: usize) -> usize {
        self.up_to(limit.saturating_sub(1) as u64) as usize
    }

    /// From 0 to `most`, with every order of magnitude about as likely.
    pub(super) fn size(&mut self, most: usize) -> usize {
        let bits = 1 + self.below(most.max(1).ilog2() as usize + 1);
        self.below((1 << bits).min(most + 1))
    }

    pub(super) fn one_in(&mut self, chances: usize) -> bool {
        self.below(chances) + 1 == chances
    }

    pub(super) fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}
