//! Calls whose cost must not grow with the number of entries.

use grimoire_cache::cache::{Priority, Weight};
use grimoire_cache::{Cache, WeightedCache};
use grimoire_common::words::count;
use grimoire_lab::internals::{Grid, time};

const SIZES: [u64; 3] = [10_000, 100_000, 1_000_000];
const CALLS: u64 = 1000;

fn nanos_each(mut call: impl FnMut(u64)) -> String {
    let ((), time) = time(|| (0..CALLS).for_each(&mut call));
    format!("{} ns", time.as_nanos() as u64 / CALLS)
}

fn resize_down(len: u64) -> String {
    let mut cache = Cache::new(len as usize);
    cache.extend((0..len).map(|key| (key, key)));
    nanos_each(|step| assert_eq!(cache.resize((len - step - 1) as usize).len(), 1))
}

/// The first of these steps grows the storage, and is not timed.
fn resize_up(len: u64) -> String {
    let mut cache = Cache::new(len as usize);
    cache.extend((0..len).map(|key| (key, key)));
    let mut step_up = |key: u64| _ = (cache.resize(key as usize + 1), cache.put(key, key));
    step_up(len);
    nanos_each(|step| step_up(len + 1 + step))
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
    let row = |name: &str, cost: fn(u64) -> String| {
        [name.to_owned()].into_iter().chain(SIZES.map(cost)).collect()
    };
    let rows = [
        row("Cache, a resize down by one", resize_down),
        row("Cache, a resize up by one and a put", resize_up),
        row("WeightedCache, a refusal", refusal),
    ];
    let header = ["entries".to_owned()].into_iter().chain(SIZES.map(count));
    println!("{}", Grid::new(header, rows).markdown());
}
