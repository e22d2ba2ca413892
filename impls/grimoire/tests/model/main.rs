//! Compares `Cache` and `WeightedCache` with a reference model on seeded random inputs.
//! `cargo fuzz run --features lab cache` runs the same comparison.

mod caches;

use rand::{Rng, RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

#[test]
fn both_caches_agree_with_the_model() {
    let mut rng = Pcg64Mcg::seed_from_u64(1);
    for _ in 0..300 {
        let mut input = vec![0; rng.random_range(0..1000)];
        rng.fill_bytes(&mut input);
        caches::agree_with_model(&input);
    }
}
