//! The longest call once full, on the patterns that are known to hurt and on random ones.

use grimoire_lab::internals::{Grid, Origin, built_in, dearest_calls};

const CAPACITY: usize = 450_000;
const RANDOM_PATTERNS: usize = 14;
/// No call on a B-tree comes near this, so a longer one is its table's rehash.
const REHASH_NS: u64 = 500_000;

pub fn report() {
    let scalable = built_in().into_iter().filter(|it| {
        it.plays_workloads() && CAPACITY <= it.max_capacity && it.origin != Origin::OnACrate
    });
    let rows = scalable.map(|entry| {
        let calls = dearest_calls(&entry.contender, CAPACITY, RANDOM_PATTERNS);
        let longest =
            |below| calls.iter().copied().filter(|&nanos| nanos < below).max().unwrap_or(0);
        let micros =
            [u64::MAX, REHASH_NS].map(|below| format!("{:.1}", longest(below) as f64 / 1e3));
        [entry.name().to_owned()].into_iter().chain(micros).collect()
    });
    println!("{}", Grid::new(["", "longest call (µs)", "of those under 0.5 ms"], rows).markdown());
}
