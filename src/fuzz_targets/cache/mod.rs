//! Holds `Cache` and `WeightedCache` against a plain model, on every method that changes anything.

mod model;

use std::cell::Cell;
use std::hash::BuildHasher;

use arbitrary::{Result, Unstructured};
use grimoire_cache::cache::{Evicted, Inserted, Reason};
use grimoire_cache::{Cache, WeightedCache};
use grimoire_check::{Colliding, LabHasher};
use serde::{Deserialize, Serialize};

use self::model::{Entry, Gone, Model};

const PRIORITIES: [u64; 8] = [0, 0, 0, 1, 2, 3, u64::MAX - 1, u64::MAX];
const CAPACITIES: [u64; 12] = [2, 0, 1, 3, 4, 7, 8, 15, 33, 100, 300, u64::MAX];
const WEIGHTS: [u64; 8] = [1, 1, 0, 2, 5, 40, u64::MAX / 2, u64::MAX];

thread_local!(static ALIVE: Cell<usize> = const { Cell::new(0) });

/// A number that is counted while it lives.
#[derive(Debug, Serialize, Deserialize)]
#[serde(from = "u32")]
struct Value(u32);

impl From<u32> for Value {
    fn from(number: u32) -> Self {
        ALIVE.set(ALIVE.get() + 1);
        Self(number)
    }
}

impl Clone for Value {
    fn clone(&self) -> Self {
        self.0.into()
    }
}

impl Drop for Value {
    fn drop(&mut self) {
        ALIVE.set(ALIVE.get() - 1);
    }
}

/// Both caches answer as the model does, and drop each value exactly once.
pub fn cache(input: &[u8]) {
    let mut input = Unstructured::new(input);
    match input.arbitrary().unwrap_or(0_u8) {
        255 => counted(&mut input, Colliding::default()),
        seed if seed % 3 == 1 => weighted(&mut input, LabHasher::with_seed(seed.into())),
        seed => counted(&mut input, LabHasher::with_seed(seed.into())),
    }
    .expect("spent input yields zeros, not errors");
    assert_eq!(ALIVE.get(), 0);
}

/// A verb for a run of entries, so that few bytes can fill a large cache.
struct Step {
    verb: u8,
    entries: Vec<Entry>,
    limit: u64,
}

fn step(input: &mut Unstructured<'_>, last_key: u16, weights: &[u64]) -> Result<Step> {
    let (verb, first) = (input.int_in_range(0..=47)?, input.int_in_range(0..=last_key)?);
    let (priority, weight) = (*input.choose(&PRIORITIES)?, *input.choose(weights)?);
    let run = if verb < 38 && input.ratio(1, 8)? { input.int_in_range(1..=64)? } else { 1 };
    // No two entries get the same value.
    let entries = (0..run).map(|at| {
        let (key, value) = ((first + at) % (last_key + 1), 64 * input.len() as u32 + u32::from(at));
        Entry { key, value, priority, pinned: false, weight }
    });
    Ok(Step { verb, entries: entries.collect(), limit: CAPACITIES[usize::from(first) % 12] })
}

fn gone(evicted: impl IntoIterator<Item = Evicted<u16, Value>>) -> Vec<Gone> {
    evicted.into_iter().map(|old| (old.key, old.value.0, old.priority)).collect()
}

/// The methods that both caches have alike.
macro_rules! common_verbs {
    ($cache:ident, $model:ident, $verb:expr, $new:ident, $limit:expr) => {{
        let Entry { key, value, priority, .. } = $new;
        let swap = |held: &mut u32| std::mem::replace(held, value);
        match $verb {
            20..23 => assert_eq!($cache.get(&key).map(|v| v.0), $model.get(key).map(|e| e.value)),
            23..26 => assert_eq!(
                $cache.get_mut(&key).map(|held| swap(&mut held.0)),
                $model.get(key).map(|held| swap(&mut held.value))
            ),
            26..29 => {
                assert_eq!($cache.pin(&key), $model.peek(key).map(|e| e.pinned = true).is_some())
            }
            29..32 => {
                assert_eq!($cache.unpin(&key), $model.peek(key).map(|e| e.pinned = false).is_some())
            }
            32..35 => assert_eq!(
                $cache.set_priority(&key, priority),
                $model.peek(key).map(|held| held.priority = priority).is_some()
            ),
            35 | 36 => {
                assert_eq!($cache.remove(&key).map(|v| v.0), $model.remove(key).map(|e| e.value))
            }
            37 => assert_eq!(gone($cache.pop_candidate()), Vec::from_iter($model.pop_candidate())),
            38 => assert_eq!(gone($cache.resize($limit as _)), $model.resize($limit)),
            39 => {
                let keep = |held: u16, value: &mut u32| {
                    *value += 1;
                    held % 7 != key % 7
                };
                $cache.retain(|&key, held| keep(key, &mut held.0));
                $model.entries.retain_mut(|held| keep(held.key, &mut held.value));
            }
            40 => $cache = $cache.clone(),
            41 => $cache = serde_json::from_slice(&serde_json::to_vec(&$cache).unwrap()).unwrap(),
            42 => $cache.reserve(key.into()),
            43 => $cache.shrink_to_fit(),
            44 if key == 0 => _ = ($cache.clear(), $model.entries.clear()),
            _ => assert_eq!($cache.contains_key(&key), $model.peek(key).is_some()),
        }
    }};
}

macro_rules! assert_same_state {
    ($cache:ident, $model:ident, $weight:expr) => {{
        assert_eq!(($cache.check_invariants(), $cache.len()), (Ok(()), $model.entries.len()));
        assert_eq!(($cache.iter().len(), ALIVE.get()), ($cache.len(), $cache.len()));
        assert_eq!($cache.is_empty(), $model.entries.is_empty());
        for &Entry { key, value, priority, pinned, weight } in &$model.entries {
            let held =
                ($cache.peek(&key).map(|v| v.0), $cache.priority(&key), $cache.is_pinned(&key));
            assert_eq!(
                (held, $weight(key)),
                ((Some(value), Some(priority), Some(pinned)), Some(weight))
            );
        }
        let order = $model.eviction_order();
        assert_eq!($cache.peek_candidate().map(|(key, _)| key), order.first());
        assert_eq!(Vec::from_iter($cache.eviction_order().map(|(&key, _)| key)), order);
    }};
}

fn counted(input: &mut Unstructured<'_>, hasher: impl BuildHasher + Clone + Default) -> Result<()> {
    let limit = *input.choose(&CAPACITIES)?;
    let last_key = limit.min(300) as u16 + input.int_in_range(0..=40)?;
    let mut cache: Cache<u16, Value, _> = Cache::with_hasher(limit as usize, hasher);
    let mut model = Model { entries: Vec::new(), limit };
    while !input.is_empty() {
        let Step { verb, entries, limit } = step(input, last_key, &[1])?;
        for new @ Entry { key, value, .. } in entries {
            match verb {
                0..18 => store(&mut cache, &mut model, verb, new),
                18 => assert_eq!(
                    cache.peek_mut(&key).map(|held| std::mem::replace(&mut held.0, value)),
                    model.peek(key).map(|held| std::mem::replace(&mut held.value, value))
                ),
                19 => assert_eq!(
                    cache.remove_entry(&key).map(|(key, held)| (key, held.0)),
                    model.remove(key).map(|held| (key, held.value))
                ),
                45 => {
                    cache.iter_mut().for_each(|(&key, held)| held.0 += u32::from(key));
                    model.entries.iter_mut().for_each(|held| held.value += u32::from(held.key));
                }
                // A drain that is left half done.
                46 if key < 3 => {
                    for (key, held) in cache.drain().take(key.into()) {
                        assert_eq!(Some(held.0), model.remove(key).map(|held| held.value));
                    }
                    model.entries.clear();
                }
                _ => common_verbs!(cache, model, verb, new, limit),
            }
        }
        assert_eq!(cache.capacity(), model.limit as usize);
        assert_same_state!(cache, model, |_| Some(1));
    }
    Ok(())
}

/// Every way into a `Cache`.
fn store(cache: &mut Cache<u16, Value, impl BuildHasher>, model: &mut Model, verb: u8, new: Entry) {
    let Entry { key, value, priority, .. } = new;
    // At capacity 0, an entry is too heavy for the model.
    let as_counted = |reason| if reason == Reason::TooHeavy { Reason::AllPinned } else { reason };
    match verb {
        0..8 => {
            let displaced =
                cache.insert(key, value.into(), priority).map(|inserted| match inserted {
                    Inserted::Replaced(old) => (Some(old.0), Vec::new()),
                    Inserted::Evicted(old) => (None, gone([old])),
                    _ => (None, Vec::new()),
                });
            assert_eq!(
                displaced.map_err(|refused| (refused.key, refused.value.0, refused.reason)),
                model.insert(new).map_err(|reason| (key, value, as_counted(reason)))
            );
        }
        8 | 9 => assert_eq!(
            cache.put(key, value.into()).map(|old| old.0),
            model.put(new).ok().and_then(|(old, _)| old)
        ),
        10 | 11 => {
            let expected = model.put(new).map_or(Some((key, value)), |(old, evicted)| {
                old.map(|old| (key, old)).or(evicted.first().map(|&(key, value, _)| (key, value)))
            });
            assert_eq!(cache.push(key, value.into()).map(|(key, old)| (key, old.0)), expected);
        }
        12 => _ = (cache.extend([(key, value.into())]), model.put(new)),
        13 => assert_eq!(
            cache.try_get_or_insert_with(key, priority, || Err(())).map(|held| held.unwrap().0),
            model.get(key).map(|held| held.value).ok_or(())
        ),
        _ => {
            let filled = match verb {
                14 | 15 => cache.get_or_insert_with(key, priority, || value.into()),
                _ => cache.get_or_insert_ref_with(&key, priority, || value.into()),
            };
            let expected = match model.get(key) {
                Some(held) => Ok(held.value),
                None => {
                    model.insert(new).map(|_| value).map_err(|reason| (value, as_counted(reason)))
                }
            };
            assert_eq!(filled.map(|held| held.0).map_err(|r| (r.value.0, r.reason)), expected);
        }
    }
}

fn weighted(input: &mut Unstructured<'_>, hasher: LabHasher) -> Result<()> {
    let limit = *input.choose(&CAPACITIES)?;
    let last_key = input.int_in_range(0..=100)?;
    let mut cache: WeightedCache<u16, Value, _> = WeightedCache::with_hasher(limit, hasher);
    let mut model = Model { entries: Vec::new(), limit };
    while !input.is_empty() {
        let Step { verb, entries, limit } = step(input, last_key, &WEIGHTS)?;
        for new @ Entry { key, value, priority, weight, .. } in entries {
            match verb {
                0..16 => assert_eq!(
                    (cache.insert(key, value.into(), weight, priority))
                        .map(|displaced| (
                            displaced.replaced.map(|old| old.0),
                            gone(displaced.evicted)
                        ))
                        .map_err(|refused| (refused.key, refused.value.0, refused.reason)),
                    model.insert(new).map_err(|reason| (key, value, reason))
                ),
                16..20 => assert_eq!(cache.put(key, value.into(), weight), model.put(new).is_ok()),
                _ => common_verbs!(cache, model, verb, new, limit),
            }
        }
        let total = model.entries.iter().map(|entry| entry.weight).sum();
        assert_eq!((cache.budget(), cache.total_weight()), (model.limit, total));
        assert_same_state!(cache, model, |key| cache.weight(&key));
    }
    Ok(())
}
