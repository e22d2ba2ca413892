//! Benchmarks this cache beside published ones: `cargo bench`.

#[path = "../tests/adapter/mod.rs"]
mod adapter;

use adapter::Mine;
use grimoire_lab::Contender;

fn main() {
    grimoire_lab::bench_with([Contender::plain::<Mine<u64>>("mine", "a hash map and a B-tree")]);
}
