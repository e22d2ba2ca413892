//! `Policy`: the eviction policies that an adapter may declare, and the model of each.

use crate::models::model::Model;
use crate::models::promises::Promises;

macro_rules! policies {
    ($($(#[$doc:meta])* $policy:ident, $word:literal => $model:expr;)*) => {
        /// The eviction policy that a [`PlainCache`](crate::PlainCache) is checked against.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Policy { $($(#[$doc])* $policy),* }

        /// Each with its word on the command line.
        pub const POLICIES: &[(&str, Policy)] = &[$(($word, Policy::$policy)),*];

        fn model_of(policy: Policy) -> Model {
            match policy { $(Policy::$policy => $model),* }
        }
    };
}

pub fn plain_model(policy: Policy, least_capacity: usize, promises: Promises) -> Model {
    let (model, expires) =
        (super::any::with_explanations(model_of(policy)), promises.lifetime().is_some());
    // Once entries expire, no policy fixes every answer.
    let keeps_lru_order = model.keeps_lru_order && !expires;
    let may_hide_lost_room = model.may_hide_lost_room || expires;
    Model { least_capacity, promises, keeps_lru_order, may_hide_lost_room, ..model }
}

/// The model for a cache whose threads have ended. A lookup of each key puts an LRU cache back in a known
/// order. Any other cache is then checked as `Policy::Any`.
pub(crate) fn after_threads(model: &Model) -> Model {
    let answer_check =
        if model.keeps_lru_order { model.answer_check } else { super::any::ANY.answer_check };
    let keeps_count = model.promises.sharing.is_some_and(|sharing| sharing.keeps_count);
    Model { answer_check, promises: Promises { keeps_count, ..model.promises }, ..*model }
}

policies! {
    /// Exact LRU. The cache stores every `put`, and when full evicts the least recently used entry.
    Lru, "lru" => super::lru::LRU;
    /// Exact SIEVE. The cache stores every `put`. A hit, or a `put` of a cached key, sets the entry's visited
    /// bit. To evict, a hand moves from old entries to new ones, wrapping around. It clears each set bit, and
    /// evicts the first entry whose bit is clear. If the entry under the hand is removed, the hand moves to the
    /// next newer entry.
    Sieve, "sieve" => super::sieve::SIEVE;
    /// The cache may evict any entry when it is full, but must not evict or decline a `put` while all entries
    /// fit. The rules of [`Any`](Self::Any) apply too.
    AnyWhenFull, "any-when-full" => super::any::ANY_WHEN_FULL;
    /// The cache may evict any entry at any time, and may decline a `put`. It must still never return a stale
    /// or removed value, stay within its capacity, have a `len` that agrees with its lookups, be able to fill
    /// 75% of its capacity, and keep the keys that are read often.
    Any, "any" => super::any::ANY;
}
