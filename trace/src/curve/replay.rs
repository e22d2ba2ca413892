//! Plays a trace on a real cache, and counts.

use compact_str::ToCompactString;
use grimoire_cache::cache::Inserted;
use grimoire_cache::{Cache, WeightedCache};
use grimoire_check::player::Player;
use grimoire_check::script::{Answer, Call};
use grimoire_check::{Contender, LabHasher};
use quick_cache::Weighter;
use quick_cache::unsync::DefaultLifecycle;

use super::{Capacity, Point};
use crate::{Event, Op, Trace};

/// What a replay needs of a cache.
trait Replayed {
    /// Whether the key is held.
    fn read(&mut self, key: u32) -> bool;
    /// How many entries it evicted, or `None` if it refused.
    fn write(&mut self, event: Event) -> Option<usize>;
    fn delete(&mut self, key: u32);
}

/// A value is its charges.
macro_rules! ours {
    ($type:ident, |$cache:ident, $event:ident| $write:expr) => {
        impl Replayed for $type<u32, u64, LabHasher> {
            fn read(&mut self, key: u32) -> bool {
                let Some(charges) = self.get_mut(&key) else { return false };
                *charges -= 1;
                if *charges == 0 {
                    self.remove(&key);
                }
                true
            }

            fn write(&mut self, $event: Event) -> Option<usize> {
                let $cache = self;
                $write
            }

            fn delete(&mut self, key: u32) {
                self.remove(&key);
            }
        }
    };
}

ours!(Cache, |cache, event| {
    let inserted = cache.insert(event.key, event.charges, event.power).ok()?;
    Some(matches!(inserted, Inserted::Evicted(_)).into())
});
ours!(WeightedCache, |cache, event| {
    let displaced = cache.insert(event.key, event.charges, event.size.unwrap_or(0), event.power);
    Some(displaced.ok()?.evicted.len())
});

/// A value is its weight. With the flag off, every entry weighs 1.
struct Quick(quick_cache::unsync::Cache<u32, u64, ByValue, LabHasher>, bool);

#[derive(Clone)]
struct ByValue;

impl Weighter<u32, u64> for ByValue {
    fn weight(&self, _: &u32, weight: &u64) -> u64 {
        *weight
    }
}

impl Replayed for Quick {
    fn read(&mut self, key: u32) -> bool {
        self.0.get(&key).is_some()
    }

    fn write(&mut self, event: Event) -> Option<usize> {
        // quick_cache never evicts an entry that weighs nothing.
        let weight = event.size.filter(|_| self.1).unwrap_or(1).clamp(1, 1 << 40);
        self.0.insert(event.key, weight);
        Some(0)
    }

    fn delete(&mut self, key: u32) {
        self.0.remove(&key);
    }
}

impl Replayed for Box<dyn Player> {
    fn read(&mut self, key: u32) -> bool {
        self.answer(&Call::Get(key.to_compact_string())) != Some(Answer::Value(None))
    }

    fn write(&mut self, event: Event) -> Option<usize> {
        self.answer(&Call::Put { key: event.key.to_compact_string(), value: 1 });
        Some(0)
    }

    fn delete(&mut self, key: u32) {
        self.answer(&Call::Remove(key.to_compact_string()));
    }
}

pub(super) fn plain_hits(
    trace: &Trace,
    contender: &Contender,
    capacity: usize,
    warm_up: usize,
) -> u64 {
    let mut player = contender.start();
    player.answer(&Call::New(capacity));
    play(trace, player, warm_up).hits
}

pub(super) fn ours(trace: &Trace, capacity: Capacity, warm_up: usize) -> Point {
    let hasher = LabHasher::default();
    let point = match capacity {
        Capacity::Entries(entries) => play(
            trace,
            Cache::with_hasher(entries.try_into().unwrap_or(usize::MAX), hasher),
            warm_up,
        ),
        Capacity::Bytes(bytes) => play(trace, WeightedCache::with_hasher(bytes, hasher), warm_up),
    };
    let (capacity, in_bytes) = capacity.parts();
    Point { capacity, in_bytes, ..point }
}

pub(super) fn quick_cache_hits(trace: &Trace, capacity: Capacity, warm_up: usize) -> u64 {
    let (limit, in_bytes) = capacity.parts();
    let cache = quick_cache::unsync::Cache::with(
        limit.min(1 << 60),
        ByValue,
        LabHasher::default(),
        DefaultLifecycle::default(),
    );
    play(trace, Quick(cache, in_bytes), warm_up).hits
}

fn play(trace: &Trace, mut cache: impl Replayed, warm_up: usize) -> Point {
    let (mut point, mut reads) = (Point::default(), 0);
    let (mut bytes, mut hit_bytes) = (0_u64, 0_u64);
    for event in trace.events() {
        let counts = reads >= warm_up;
        let is_hit = event.op == Op::Read && cache.read(event.key);
        if event.op == Op::Delete {
            cache.delete(event.key);
        } else if !is_hit {
            match cache.write(event) {
                Some(evicted) => point.evictions += evicted as u64 * u64::from(counts),
                None => {
                    point.refusals += u64::from(counts);
                    // The key's old value, if it has one, is out of date.
                    cache.delete(event.key);
                }
            }
        }
        reads += usize::from(event.op == Op::Read);
        if event.op == Op::Read && counts {
            let size = event.size.unwrap_or(0);
            (point.requests, point.hits) = (point.requests + 1, point.hits + u64::from(is_hit));
            bytes = bytes.saturating_add(size);
            hit_bytes = hit_bytes.saturating_add(if is_hit { size } else { 0 });
        }
    }
    let has_sizes = trace.has_sizes();
    Point { bytes: has_sizes.then_some(bytes), hit_bytes: has_sizes.then_some(hit_bytes), ..point }
}
