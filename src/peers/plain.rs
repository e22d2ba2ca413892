//! Plain LRU caches behind one trait: three published ones, and our `Cache`.

use std::borrow::Borrow;
use std::hash::Hash;
use std::num::NonZeroUsize;

use compact_str::CompactString;
use grimoire_cache::Cache;
use grimoire_check::LabHasher;
use grimoire_check::player::fold;
use grimoire_check::roster::Role;
use grimoire_check::script::Call;

use crate::entrant::Entrant;
use crate::results::Described;
use grimoire_trace::Op;

/// A line of a trace, with its own key.
pub type Access<K> = (Op, K);

/// The capacity is 1 or more. None of them allocates ahead.
trait Plain<K>: 'static {
    const NAME: &str;
    const TYPE: &str;
    const ROLE: Role;

    fn new(capacity: usize) -> Self;
    fn get<Q: Hash + Eq + PartialEq<K> + ?Sized>(&mut self, key: &Q) -> Option<&mut u64>
    where
        K: Borrow<Q>;
    fn put(&mut self, key: K, value: u64);
    fn remove(&mut self, key: &K);
}

macro_rules! plain {
    ($name:literal, $role:ident, $path:literal, $type:ty, |$capacity:ident| $new:expr, $get:ident, $put:ident, $remove:ident) => {
        impl<K: Hash + Eq + 'static> Plain<K> for $type {
            const NAME: &str = $name;
            const TYPE: &str = $path;
            const ROLE: Role = Role::$role;

            fn new($capacity: usize) -> Self {
                $new
            }

            #[inline(always)]
            fn get<Q: Hash + Eq + PartialEq<K> + ?Sized>(&mut self, key: &Q) -> Option<&mut u64>
            where
                K: Borrow<Q>,
            {
                <$type>::$get(self, key)
            }

            #[inline(always)]
            fn put(&mut self, key: K, value: u64) {
                <$type>::$put(self, key, value);
            }

            fn remove(&mut self, key: &K) {
                <$type>::$remove(self, key);
            }
        }
    };
}

type Ours<K> = Cache<K, u64, LabHasher>;
type Lru<K> = lru::LruCache<K, u64, LabHasher>;
type Schnellru<K> = schnellru::LruMap<K, u64, schnellru::ByLength, LabHasher>;
type Hashlink<K> = hashlink::LruCache<K, u64, LabHasher>;

const HASHER: LabHasher = LabHasher::with_seed(0);

plain!(
    "Cache",
    Other,
    "grimoire_cache::Cache",
    Ours<K>,
    |n| Self::with_hasher(n, HASHER),
    get_mut,
    put,
    remove
);
plain!(
    "hashlink",
    Published,
    "hashlink::LruCache",
    Hashlink<K>,
    |n| Self::with_hasher(n, HASHER),
    get_mut,
    insert,
    remove
);
plain!(
    "lru",
    Published,
    "lru::LruCache",
    Lru<K>,
    |n| {
        let mut cache = Self::unbounded_with_hasher(HASHER);
        cache.resize(NonZeroUsize::new(n).unwrap_or(NonZeroUsize::MIN));
        cache
    },
    get_mut,
    put,
    pop
);
plain!(
    "schnellru",
    Published,
    "schnellru::LruMap",
    Schnellru<K>,
    |n| Self::with_hasher(schnellru::ByLength::new(n.try_into().unwrap_or(u32::MAX)), HASHER),
    get,
    insert,
    remove
);

fn described<K, P: Plain<K>>() -> Described {
    let published = P::ROLE == Role::Published;
    let about = if published { "a published LRU crate" } else { "our cache, at one priority" };
    Described { type_path: Some(P::TYPE.to_owned()), published, ..Described::new(P::NAME, about) }
}

/// The published caches, for scripts of one power that only cast and prepare. Unlike a Grimoire,
/// none is asked to validate a name.
pub fn on_calls() -> Vec<Entrant<Call>> {
    fn entrant<P: Plain<CompactString>>() -> Entrant<Call> {
        Entrant::new(described::<_, P>(), |capacity| {
            let mut cache = P::new(capacity);
            move |calls: &[Call]| {
                calls.iter().fold(0, |sum, call| fold(sum, answer(&mut cache, call)))
            }
        })
    }
    vec![entrant::<Lru<_>>(), entrant::<Schnellru<_>>(), entrant::<Hashlink<_>>()]
}

/// As a `Player` folds it.
#[inline(always)]
fn answer<P: Plain<CompactString>>(cache: &mut P, call: &Call) -> u64 {
    match call {
        Call::Cast(name) => {
            let Some(charges) = cache.get(name.as_str()) else { return u64::MAX };
            *charges -= 1;
            let left = *charges;
            if left == 0 {
                cache.remove(name);
            }
            left
        }
        Call::Prepare { name, charges, .. } => {
            cache.put(name.clone(), *charges);
            1
        }
        Call::New(capacity) => {
            *cache = P::new(*capacity);
            0
        }
        _ => unreachable!("plain work has no {call}"),
    }
}

/// `Cache` and then the published caches, each as a service would use it on its own keys.
pub fn on_keys<K: Hash + Eq + Clone + 'static>() -> Vec<Entrant<Access<K>>> {
    fn entrant<K: Hash + Eq + Clone + 'static, P: Plain<K>>() -> Entrant<Access<K>> {
        Entrant::new(described::<K, P>(), |capacity| {
            let mut cache = P::new(capacity);
            move |accesses: &[Access<K>]| {
                accesses.iter().fold(0, |sum, (op, key)| {
                    let found = if *op == Op::Read { cache.get(key).map_or(0, |v| *v) } else { 0 };
                    match op {
                        Op::Delete => cache.remove(key),
                        _ if found == 0 => cache.put(key.clone(), 1),
                        _ => {}
                    }
                    fold(sum, found)
                })
            }
        })
    }
    vec![
        entrant::<K, Ours<K>>(),
        entrant::<K, Lru<K>>(),
        entrant::<K, Schnellru<K>>(),
        entrant::<K, Hashlink<K>>(),
    ]
}
