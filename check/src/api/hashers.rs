//! The hashers that the lab gives to the caches under test.

use std::hash::{BuildHasherDefault, Hasher};

/// The default hasher of `grimoire_cache`, but with a fixed seed, so that runs and findings are reproducible.
pub type LabHasher = foldhash::fast::FixedState;

/// A hasher that gives every key the same hash.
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
