//! Measures how long `WeightedCache` takes to refuse an insert, which must not grow with the number of
//! entries. `grimoire hunt` cannot measure this, since it uses no weights.

use grimoire_cache::WeightedCache;
use grimoire_cache::cache::{Priority, Weight};
use grimoire_common::words::count;
use grimoire_lab::internals::{Grid, time};

const SIZES: [u64; 3] = [10_000, 100_000, 1_000_000];
const CALLS: u64 = 1000;

/// Evicting all the light entries would free one unit of weight less than the new entry needs.
fn refusal(len: u64) -> String {
    let mut cache = WeightedCache::new(2 * len);
    assert!((0..len).all(|key| cache.offer(key, (), Weight(1), Priority(key % 7)).is_ok()));
    assert!(cache.offer(len, (), Weight(len), Priority(9)).is_ok());
    let refuse = |key| assert!(cache.offer(key, (), Weight(len + 1), Priority(8)).is_err());
    let ((), time) = time(|| (len + 1..len + 1 + CALLS).for_each(refuse));
    format!("{} ns", time.as_nanos() as u64 / CALLS)
}

pub fn report() {
    let rows =
        [["time per refused insert".to_owned()].into_iter().chain(SIZES.map(refusal)).collect()];
    let header = ["WeightedCache entries".to_owned()].into_iter().chain(SIZES.map(count));
    println!("{}", Grid::new(header, rows).markdown());
}
