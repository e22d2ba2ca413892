//! Measures the heap memory per entry of a full cache whose entries have all been replaced twice.

use grimoire_cache::{Cache, LearningCache, Tournament};
use grimoire_check::internals::name_of;
use grimoire_common::words::count;
use grimoire_lab::internals::{Grid, Heap};

const CAPACITIES: [u64; 5] = [100, 1000, 4097, 15_000, 70_000];

/// Measures the bytes per entry, minus the `own` bytes of the key and value, at the end and at the peak.
fn row<C>(name: &str, own: usize, new: fn(usize) -> C, put: fn(&mut C, u64)) -> Vec<String> {
    let cells = CAPACITIES.map(|capacity| {
        let mut heap = Heap::default();
        let mut cache = heap.count(|| new(capacity as usize));
        heap.count(|| (0..3 * capacity).for_each(|key| put(&mut cache, key)));
        let [live, peak] =
            [heap.live, heap.peak].map(|bytes| bytes as f64 / capacity as f64 - own as f64);
        format!("{live:.1} ({peak:.0})")
    });
    [name.to_owned()].into_iter().chain(cells).collect()
}

pub fn report() {
    let rows = [
        row("Tournament, total", 0, Tournament::new, |book, key| {
            _ = book.prepare(&name_of(key), 1, 1)
        }),
        row("Cache, overhead with 8-byte values", 16, Cache::new, |cache, key| {
            _ = cache.put(key, key)
        }),
        row("Cache, overhead with 4,096-byte values", 4104, Cache::new, |cache, key| {
            _ = cache.put(key, [0_u8; 4096])
        }),
        row(
            "LearningCache, overhead with 8-byte values",
            16,
            |capacity| LearningCache::new(capacity as u64),
            |cache, key| _ = cache.put(key, key),
        ),
    ];
    let header = ["bytes per entry (peak)".to_owned()].into_iter().chain(CAPACITIES.map(count));
    println!("{}", Grid::new(header, rows).markdown());
}
