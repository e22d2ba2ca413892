//! The policies that a plain cache may promise.

use crate::models::model::Model;
use crate::models::promises::Promises;

macro_rules! policies {
    ($($(#[$doc:meta])* $policy:ident, $word:literal => $model:expr;)*) => {
        /// What a [`PlainCache`](crate::PlainCache) promises about which entries it keeps.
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
        (super::any::with_bridges(model_of(policy)), promises.lifetime().is_some());
    // Once entries expire, no policy fixes every answer.
    let keeps_lru_order = model.keeps_lru_order && !expires;
    let may_hide_lost_room = model.may_hide_lost_room || expires;
    Model { least_capacity, promises, keeps_lru_order, may_hide_lost_room, ..model }
}

/// What a cache is held to once its threads have ended. A lookup of each key puts an LRU cache in a
/// known order, and no other.
pub(crate) fn after_threads(model: &Model) -> Model {
    let standard = if model.keeps_lru_order { model.standard } else { super::any::ANY.standard };
    let keeps_count = model.promises.sharing.is_some_and(|sharing| sharing.keeps_count);
    Model { standard, promises: Promises { keeps_count, ..model.promises }, ..*model }
}

policies! {
    /// It stores every `put`, and when full evicts the entry that was used longest ago.
    Lru, "lru" => super::lru::LRU;
    /// It stores every `put`. A hit, or a `put` of a held key, sets the entry's bit. To evict, a hand
    /// moves from old entries to new ones, clears bits, wraps around, and takes the first entry without
    /// one. If the hand's entry is removed, it moves to the next newer.
    Sieve, "sieve" => super::sieve::SIEVE;
    /// It may choose any victim, but loses and declines nothing while all that it may hold fits. It
    /// owes the same as [`Any`](Self::Any) besides.
    AnyWhenFull, "any-when-full" => super::any::ANY_WHEN_FULL;
    /// It may evict any entry at any time, and decline a `put`. It still gives no value but the last
    /// one put and none after a removal, stays within its capacity, has a `len` that agrees with
    /// what can be found, has room for 75% of its capacity, and keeps the keys that are in steady use.
    Any, "any" => super::any::ANY;
}
