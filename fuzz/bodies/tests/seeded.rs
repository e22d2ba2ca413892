//! Runs the fuzz targets on their seed corpus and on seeded random inputs.

#[path = "../../../impls/grimoire/tests/model/caches/mod.rs"]
mod caches;

use std::fs;
use std::path::Path;

use grimoire_check::internals::follow_the_rules;
use grimoire_fuzz_bodies as bodies;
use rand::{Rng, RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

fn seeds(target: &str) -> Vec<Vec<u8>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus").join(target);
    let mut files: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.retain(|path| path.file_name().unwrap().to_string_lossy().starts_with("seed-"));
    files.sort();
    assert!(!files.is_empty());
    files.iter().map(|path| fs::read(path).unwrap()).collect()
}

/// For a target that decodes any bytes.
fn with_random_bytes(name: &str, target: impl Fn(&[u8]), inputs: usize) {
    seeds(name).iter().for_each(|seed| target(seed));
    let mut rng = Pcg64Mcg::seed_from_u64(1);
    for _ in 0..inputs {
        let mut input = vec![0; rng.random_range(0..1000)];
        rng.fill_bytes(&mut input);
        target(&input);
    }
}

/// For a reader, which random bytes would never get far into.
fn with_damaged_seeds(name: &str, target: fn(&[u8])) {
    let mut rng = Pcg64Mcg::seed_from_u64(1);
    for seed in seeds(name) {
        target(&seed);
        for _ in 0..500 {
            let mut input = seed.clone();
            for _ in 0..rng.random_range(1..4) {
                let [at, from] = [(); 2].map(|()| rng.random_range(0..input.len()));
                match rng.random_range(0..3) {
                    0 => input[at] = rng.random(),
                    1 => input.insert(at, input[from]),
                    _ => drop(input.remove(at)),
                }
            }
            target(&input);
        }
    }
}

#[test]
fn the_differential_targets_pass_on_random_bytes() {
    let grimoires = grimoire_contenders::grimoires();
    with_random_bytes("differential", |input| follow_the_rules(&grimoires, input), 300);
    with_random_bytes("plain", bodies::plain, 300);
    with_random_bytes("duel", bodies::duel, 3000);
    // Its random inputs are among the tests of `grimoire-cache`.
    with_random_bytes("cache", caches::agree_with_model, 0);
}

#[test]
fn the_readers_survive_damaged_seeds() {
    with_damaged_seeds("script", bodies::script);
    with_damaged_seeds("trace", bodies::trace);
    with_damaged_seeds("duel_files", bodies::duel_files);
    with_damaged_seeds("results", bodies::results);
}
