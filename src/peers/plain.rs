//! Plain LRU caches: our two, and three published ones. None of them allocates ahead.

use std::hash::Hash;
use std::num::NonZeroUsize;

use compact_str::CompactString;
use grimoire_cache::{Cache, WeightedCache};
use grimoire_check::player::{Access, fold};
use grimoire_check::roster::Role;
use grimoire_check::script::Call;
use grimoire_check::{Contender, LabHasher, NotOffered, PlainCache};

use crate::entrant::{Entrant, described};

const HASHER: LabHasher = LabHasher::with_seed(0);

type Offered<T> = Result<T, NotOffered>;

/// Makes a module for one cache. Its `PlainCache` is what is checked, hunted, and timed on numbers.
/// That trait takes only `u64` keys, so the races on text call the same four methods directly.
macro_rules! plain_lru {
    (
        mod $module:ident: $name:literal, $role:ident, $about:expr, $path:literal;
        type $cache:ty;
        new $new:expr;
        calls $get:ident, $put:expr, $remove:ident;
        $($optional:tt)*
    ) => {
        // Not every cache is raced in every way.
        #[allow(dead_code)]
        pub mod $module {
            use super::*;

            fn new<K: Hash + Eq>(capacity: usize) -> $cache {
                ($new)(capacity)
            }

            #[inline(always)]
            fn put<K: Hash + Eq>(cache: &mut $cache, key: K, value: u64) {
                ($put)(cache, key, value);
            }

            type Keyed<K> = $cache;

            struct Adapter(Keyed<u64>);

            impl PlainCache for Adapter {
                fn new(capacity: usize) -> Self {
                    Self(new(capacity))
                }

                #[inline(always)]
                fn put(&mut self, key: u64, value: u64) {
                    put(&mut self.0, key, value);
                }

                #[inline(always)]
                fn get(&mut self, key: u64) -> Option<u64> {
                    self.0.$get(&key).copied()
                }

                fn remove(&mut self, key: u64) -> Option<u64> {
                    self.0.$remove(&key)
                }

                fn len(&self) -> usize {
                    self.0.len()
                }

                $($optional)*
            }

            pub fn contender() -> Contender {
                Contender::plain::<Adapter>($name, $about).with_role(Role::$role).adopted_as($path)
            }

            /// As `Player::serve`, on keys of any type.
            pub fn on_texts<K: Hash + Eq + Clone + 'static>() -> Entrant<Access<K>> {
                Entrant::new(described(&contender()), |capacity| {
                    let mut cache = new::<K>(capacity);
                    move |accesses: &[Access<K>]| {
                        accesses.iter().fold(0, |checksum, access| {
                            let found = if let Access::Read(key) = access { cache.$get(key).copied() } else { None };
                            match access {
                                Access::Read(key) | Access::Write(key) if found.is_none() => put(&mut cache, key.clone(), 1),
                                Access::Delete(key) => _ = cache.$remove(key),
                                _ => {}
                            }
                            fold(checksum, found.unwrap_or(0))
                        })
                    }
                })
            }

            /// As `Player::play`, for scripts of one power that only cast and prepare. Unlike a
            /// Grimoire, it is not asked to validate a name.
            pub fn on_calls() -> Entrant<Call> {
                Entrant::new(described(&contender()), |capacity| {
                    let mut cache = new::<CompactString>(capacity);
                    move |calls: &[Call]| calls.iter().fold(0, |checksum, call| fold(checksum, answer(&mut cache, call)))
                })
            }

            #[inline(always)]
            fn answer(cache: &mut Keyed<CompactString>, call: &Call) -> u64 {
                match call {
                    Call::Cast(name) => {
                        let Some(charges) = cache.$get(name.as_str()) else { return u64::MAX };
                        *charges -= 1;
                        let left = *charges;
                        if left == 0 {
                            cache.$remove(name);
                        }
                        left
                    }
                    Call::Prepare { name, charges, .. } => {
                        put(cache, name.clone(), *charges);
                        1
                    }
                    Call::New(capacity) => {
                        *cache = new(*capacity);
                        0
                    }
                    _ => unreachable!("plain work has no {call}"),
                }
            }
        }
    };
}

/// The optional calls of `Cache` and `WeightedCache`, which have the same names in both.
macro_rules! our_optional_calls {
    () => {
        const LEAST_CAPACITY: usize = 0;

        fn peek(&mut self, key: u64) -> Offered<Option<u64>> {
            Ok(self.0.peek(&key).copied())
        }

        fn contains(&mut self, key: u64) -> Offered<bool> {
            Ok(self.0.contains_key(&key))
        }

        fn pop_oldest(&mut self) -> Offered<Option<(u64, u64)>> {
            Ok(self.0.pop_candidate().map(|old| (old.key, old.value)))
        }

        fn resize(&mut self, capacity: usize) -> Offered<()> {
            self.0.resize(capacity as _);
            Ok(())
        }

        fn clear(&mut self) -> Offered<()> {
            self.0.clear();
            Ok(())
        }

        fn keys_oldest_first(&mut self) -> Offered<Vec<u64>> {
            Ok(self.0.eviction_order().map(|(&key, _)| key).collect())
        }

        fn duplicate(&self) -> Offered<Self> {
            Ok(Self(self.0.clone()))
        }
    };
}

const PUBLISHED: &str = "a published LRU crate";

plain_lru! {
    mod ours: "Cache", Other, "our cache, at one priority", "grimoire_cache::Cache";
    type Cache<K, u64, LabHasher>;
    new |capacity| Cache::with_hasher(capacity, HASHER);
    calls get_mut, Cache::put, remove;
    our_optional_calls!();
}

plain_lru! {
    mod weighted: "WeightedCache", Other, "our cache with weights, each of them 1", "grimoire_cache::WeightedCache";
    type WeightedCache<K, u64, LabHasher>;
    new |capacity| WeightedCache::with_hasher(capacity as u64, HASHER);
    calls get_mut, |cache, key, value| WeightedCache::put(cache, key, value, 1), remove;
    our_optional_calls!();
}

plain_lru! {
    mod lru: "lru", Published, PUBLISHED, "lru::LruCache";
    type ::lru::LruCache<K, u64, LabHasher>;
    new |capacity| {
        let mut cache = ::lru::LruCache::unbounded_with_hasher(HASHER);
        cache.resize(NonZeroUsize::new(capacity).unwrap_or(NonZeroUsize::MIN));
        cache
    };
    calls get_mut, ::lru::LruCache::put, pop;
}

plain_lru! {
    mod schnellru: "schnellru", Published, PUBLISHED, "schnellru::LruMap";
    type ::schnellru::LruMap<K, u64, ::schnellru::ByLength, LabHasher>;
    new |capacity: usize| {
        let limit = ::schnellru::ByLength::new(capacity.try_into().unwrap_or(u32::MAX));
        ::schnellru::LruMap::with_hasher(limit, HASHER)
    };
    calls get, ::schnellru::LruMap::insert, remove;
}

plain_lru! {
    mod hashlink: "hashlink", Published, PUBLISHED, "hashlink::LruCache";
    type ::hashlink::LruCache<K, u64, LabHasher>;
    new |capacity| ::hashlink::LruCache::with_hasher(capacity, HASHER);
    calls get_mut, ::hashlink::LruCache::insert, remove;
}
