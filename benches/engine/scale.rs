//! A refusal by weight, whose cost must not grow with the number of entries. The hunt has no weights.

use grimoire_cache::WeightedCache;
use grimoire_cache::cache::{Priority, Weight};
use grimoire_common::words::count;
use grimoire_lab::internals::{Grid, time};

const SIZES: [u64; 3] = [10_000, 100_000, 1_000_000];
const CALLS: u64 = 1000;

fn nanos_each(mut call: impl FnMut(u64)) -> String {
    let ((), time) = time(|| (0..CALLS).for_each(&mut call));
    format!("{} ns", time.as_nanos() as u64 / CALLS)
}

/// All the light entries together are one short of the room that the newcomer needs.
fn refusal(len: u64) -> String {
    let mut cache = WeightedCache::new(2 * len);
    assert!((0..len).all(|key| cache.offer(key, (), Weight(1), Priority(key % 7)).is_ok()));
    assert!(cache.offer(len, (), Weight(len), Priority(9)).is_ok());
    nanos_each(|step| {
        assert!(cache.offer(len + 1 + step, (), Weight(len + 1), Priority(8)).is_err())
    })
}

pub fn report() {
    let rows =
        [["WeightedCache, a refusal".to_owned()].into_iter().chain(SIZES.map(refusal)).collect()];
    let header = ["entries".to_owned()].into_iter().chain(SIZES.map(count));
    println!("{}", Grid::new(header, rows).markdown());
}
