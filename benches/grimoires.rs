//! `cargo bench`: the Grimoires and the published LRU caches, charted across capacities.

fn main() {
    grimoire_lab::bench_with([]);
}
