//! The hashers that contenders are given.

use std::hash::{BuildHasherDefault, Hasher};

/// The library's default hasher with a fixed seed, so that a run or a finding repeats.
pub type LabHasher = foldhash::fast::FixedState;

/// Sends every key to one value.
pub type Colliding = BuildHasherDefault<ConstantHasher>;

/// The hasher of [`Colliding`].
#[derive(Default)]
pub struct ConstantHasher;

impl Hasher for ConstantHasher {
    fn write(&mut self, _: &[u8]) {}

    /// The largest value, so that in most tables probing starts at the end and wraps around.
    fn finish(&self) -> u64 {
        u64::MAX
    }
}
