//! Reproduces the slow calls that `grimoire hunt` found in these crates, without using any of the lab's code.

use std::hint::black_box;
use std::num::NonZero;
use std::time::{Duration, Instant};

/// Fills a cache, inserts the same number of new keys again, and returns the time of the slowest of
/// those inserts.
fn longest_put<T>(capacity: usize, mut put: impl FnMut(usize) -> T) -> Duration {
    (0..capacity).for_each(|key| drop(put(key)));
    let timed = |key| {
        let start = Instant::now();
        black_box(put(key));
        start.elapsed()
    };
    (capacity..2 * capacity).map(timed).max().unwrap_or_default()
}

fn main() {
    for capacity in [220, 112_395] {
        let mut lru = lru::LruCache::new(NonZero::new(capacity).unwrap());
        let mut hashlink = hashlink::LruCache::new(capacity);
        let mut quick = quick_cache::unsync::Cache::new(capacity);
        println!(
            "the slowest put at capacity {capacity}: lru {:.1?}, hashlink {:.1?}, quick_cache {:.1?}",
            longest_put(capacity, |key| lru.put(key, key)),
            longest_put(capacity, |key| hashlink.insert(key, key)),
            longest_put(capacity, |key| quick.insert(key, key)),
        );

        let mut timed = lru_time_cache::LruCache::with_capacity(capacity);
        (0..capacity).for_each(|key| _ = timed.insert(key, key));
        let start = Instant::now();
        (0..1000).for_each(|_| _ = black_box(timed.get(&0)));
        println!("mean get at capacity {capacity}: lru_time_cache {:.1?}", start.elapsed() / 1000);
    }
}
