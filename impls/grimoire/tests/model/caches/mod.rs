//! Compares `Cache` and `WeightedCache` with a reference model, on every mutating method and with
//! priorities and pins. The lab's checker covers drops, and long call sequences at a single priority.

mod model;
mod step;

use std::hash::{BuildHasher, BuildHasherDefault, Hasher};

use arbitrary::{Result, Unstructured};
use foldhash::fast::FixedState;
use grimoire_cache::cache::{Evicted, Inserted, Priority, Reason, Weight};
use grimoire_cache::{Cache, WeightedCache};

use self::model::{Entry, Gone, Model};
use self::step::{CAPACITIES, Step, Verb, WEIGHTS, step};

/// Hashes all keys to three values, so that the index's groups overflow.
#[derive(Default)]
struct Colliding(u64);

impl Hasher for Colliding {
    fn write(&mut self, bytes: &[u8]) {
        self.0 += bytes.iter().copied().map(u64::from).sum::<u64>();
    }

    fn finish(&self) -> u64 {
        self.0 % 3
    }
}

/// Decodes `input` into calls on one of the two caches, and panics if a result differs from the model's.
pub fn agree_with_model(input: &[u8]) {
    let mut input = Unstructured::new(input);
    match input.arbitrary().unwrap_or(0_u8) {
        208..224 => weighted(&mut input, BuildHasherDefault::<Colliding>::default()),
        224.. => counted(&mut input, BuildHasherDefault::<Colliding>::default()),
        seed if seed % 3 == 1 => weighted(&mut input, FixedState::with_seed(seed.into())),
        seed => counted(&mut input, FixedState::with_seed(seed.into())),
    }
    .expect("spent input yields zeros, not errors");
}

fn gone(evicted: impl IntoIterator<Item = Evicted<u16, u32>>) -> Vec<Gone> {
    evicted.into_iter().map(|old| (old.key, old.value, old.priority)).collect()
}

/// Makes a call that both caches offer. This is a macro because the two types share no trait.
macro_rules! common_verbs {
    ($cache:ident, $model:ident, $verb:expr, $new:ident, $limit:expr) => {{
        let Entry { key, value, priority, .. } = $new;
        let swap = |held: &mut u32| std::mem::replace(held, value);
        match $verb {
            Verb::Get => {
                assert_eq!($cache.get(&key).copied(), $model.get(key).map(|e| e.value))
            }
            Verb::GetMut => assert_eq!(
                $cache.get_mut(&key).map(swap),
                $model.get(key).map(|held| swap(&mut held.value))
            ),
            Verb::Pin => {
                assert_eq!($cache.pin(&key), $model.peek(key).map(|e| e.pinned = true).is_some())
            }
            Verb::Unpin => {
                assert_eq!($cache.unpin(&key), $model.peek(key).map(|e| e.pinned = false).is_some())
            }
            Verb::SetPriority => assert_eq!(
                $cache.set_priority(&key, priority),
                $model.peek(key).map(|held| held.priority = priority).is_some()
            ),
            Verb::Remove => {
                assert_eq!($cache.remove(&key), $model.remove(key).map(|e| e.value))
            }
            Verb::PopCandidate => {
                assert_eq!(gone($cache.pop_candidate()), Vec::from_iter($model.pop_candidate()))
            }
            Verb::Resize => assert_eq!(gone($cache.resize($limit as _)), $model.resize($limit)),
            Verb::Retain => {
                let keep = |held: u16, value: &mut u32| {
                    *value += 1;
                    held % 7 != key % 7
                };
                $cache.retain(|&key, held| keep(key, held));
                $model.entries.retain_mut(|held| keep(held.key, &mut held.value));
            }
            Verb::PeekMut => assert_eq!(
                $cache.peek_mut(&key).map(swap),
                $model.peek(key).map(|held| swap(&mut held.value))
            ),
            Verb::RemoveEntry => assert_eq!(
                $cache.remove_entry(&key),
                $model.remove(key).map(|held| (key, held.value))
            ),
            Verb::IterMut => {
                $cache.iter_mut().for_each(|(&key, held)| *held += u32::from(key));
                $model.entries.iter_mut().for_each(|held| held.value += u32::from(held.key));
            }
            // The drain is dropped before it is finished.
            Verb::Drain if key < 3 => {
                for (key, held) in $cache.drain().take(key.into()) {
                    assert_eq!(Some(held), $model.remove(key).map(|held| held.value));
                }
                $model.entries.clear();
            }
            Verb::Clone => $cache = $cache.clone(),
            Verb::SaveAndRestore => {
                $cache = serde_json::from_slice(&serde_json::to_vec(&$cache).unwrap()).unwrap()
            }
            Verb::Reserve => $cache.reserve(key.into()),
            Verb::ShrinkToFit => $cache.shrink_to_fit(),
            Verb::Clear if key == 0 => _ = ($cache.clear(), $model.entries.clear()),
            _ => {}
        }
    }};
}

/// Compares everything that can be read from a cache without changing it.
macro_rules! assert_same_state {
    ($cache:ident, $model:ident) => {{
        let len = $model.entries.len();
        assert_eq!($cache.check_invariants(), Ok(()));
        assert_eq!(($cache.len(), $cache.iter().len(), $cache.is_empty()), (len, len, len == 0));
        for Entry { key, value, priority, pinned, .. } in &$model.entries {
            assert_eq!($cache.peek(key), Some(value));
            assert_eq!($cache.priority(key), Some(*priority));
            assert_eq!($cache.is_pinned(key), Some(*pinned));
        }
        let order = $model.eviction_order();
        assert_eq!($cache.peek_candidate().map(|(key, _)| key), order.first());
        assert_eq!(Vec::from_iter($cache.eviction_order().map(|(&key, _)| key)), order);
    }};
}

fn counted(input: &mut Unstructured<'_>, hasher: impl BuildHasher + Clone + Default) -> Result<()> {
    let limit = *input.choose(&CAPACITIES)?;
    let last_key = limit.min(300) as u16 + input.int_in_range(0..=40)?;
    let mut cache: Cache<u16, u32, _> = Cache::with_hasher(limit as usize, hasher);
    let mut model = Model { entries: Vec::new(), limit };
    while !input.is_empty() {
        let Step { verb, entries, limit } = step(input, last_key, &[1])?;
        for new in entries {
            match verb {
                Verb::Offer
                | Verb::Put
                | Verb::Push
                | Verb::Extend
                | Verb::FailToFill
                | Verb::Fill
                | Verb::FillByRef => store(&mut cache, &mut model, verb, new),
                _ => common_verbs!(cache, model, verb, new, limit),
            }
        }
        assert_eq!(cache.capacity(), model.limit as usize);
        assert_same_state!(cache, model);
    }
    Ok(())
}

/// Calls one of the insert methods of `Cache`, and compares the result with the model's.
fn store(cache: &mut Cache<u16, u32, impl BuildHasher>, model: &mut Model, verb: Verb, new: Entry) {
    let Entry { key, value, priority, .. } = new;
    // At capacity 0, the model reports `TooHeavy` where `Cache` reports `AllPinned`.
    let as_counted = |reason| if reason == Reason::TooHeavy { Reason::AllPinned } else { reason };
    match verb {
        Verb::Offer => {
            let displaced =
                cache.offer(key, value, Priority(priority)).map(|inserted| match inserted {
                    Inserted::Replaced(old) => (Some(old), Vec::new()),
                    Inserted::Evicted(old) => (None, gone([old])),
                    _ => (None, Vec::new()),
                });
            assert_eq!(
                displaced.map_err(|refused| (refused.key, refused.value, refused.reason)),
                model.insert(new).map_err(|reason| (key, value, as_counted(reason)))
            );
        }
        Verb::Put => {
            assert_eq!(cache.put(key, value), model.put(new).ok().and_then(|(old, _)| old))
        }
        Verb::Push => {
            let expected = model.put(new).map_or(Some((key, value)), |(old, evicted)| {
                old.map(|old| (key, old)).or(evicted.first().map(|&(key, value, _)| (key, value)))
            });
            assert_eq!(cache.push(key, value), expected);
        }
        Verb::Extend => _ = (cache.extend([(key, value)]), model.put(new)),
        Verb::FailToFill => assert_eq!(
            cache.try_get_or_insert_with(key, priority, || Err(())).map(|held| *held.unwrap()),
            model.get(key).map(|held| held.value).ok_or(())
        ),
        _ => {
            let filled = match verb {
                Verb::Fill => cache.get_or_insert_with(key, priority, || value),
                _ => cache.get_or_insert_ref_with(&key, priority, || value),
            };
            let expected = model.fill(new).map_err(|reason| (value, as_counted(reason)));
            assert_eq!(filled.copied().map_err(|r| (r.value, r.reason)), expected);
        }
    }
}

fn weighted(
    input: &mut Unstructured<'_>,
    hasher: impl BuildHasher + Clone + Default,
) -> Result<()> {
    let limit = *input.choose(&CAPACITIES)?;
    let last_key = input.int_in_range(0..=100)?;
    let mut cache: WeightedCache<u16, u32, _> = WeightedCache::with_hasher(limit, hasher);
    let mut model = Model { entries: Vec::new(), limit };
    while !input.is_empty() {
        let Step { verb, entries, limit } = step(input, last_key, &WEIGHTS)?;
        for new @ Entry { key, value, priority, weight, .. } in entries {
            // A verb that `WeightedCache` lacks is mapped to one of its insert methods.
            match verb {
                Verb::Offer | Verb::Push | Verb::FailToFill => {
                    let outcome = cache.offer(key, value, Weight(weight), Priority(priority));
                    let expected = model.offer(new);
                    let outcome = outcome.map(|it| (it.replaced, gone(it.evicted)));
                    assert_eq!(
                        outcome.map_err(|refused| (refused.key, refused.value, refused.reason)),
                        expected.map_err(|reason| (key, value, reason))
                    );
                }
                Verb::Put | Verb::Extend => {
                    assert_eq!(
                        cache.put_weighted(key, value, Weight(weight)),
                        model.put(new).is_ok()
                    )
                }
                Verb::Fill | Verb::FillByRef => {
                    let filled = cache
                        .get_or_insert_with(key, Priority(priority), || (value, Weight(weight)));
                    assert_eq!(filled.copied().map_err(|it| it.reason), model.fill(new));
                }
                _ => common_verbs!(cache, model, verb, new, limit),
            }
        }
        let total = model.entries.iter().map(|entry| entry.weight).sum();
        assert_eq!((cache.budget(), cache.total_weight()), (model.limit, total));
        assert!(model.entries.iter().all(|entry| cache.weight(&entry.key) == Some(entry.weight)));
        assert_same_state!(cache, model);
    }
    Ok(())
}
