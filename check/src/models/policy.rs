//! The policies that a plain cache may promise.

use crate::model::Model;

macro_rules! policies {
    ($($(#[$doc:meta])* $policy:ident, $word:literal => $model:expr;)*) => {
        /// What a [`PlainCache`](crate::PlainCache) promises about which entries it keeps.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Policy { $($(#[$doc])* $policy),* }

        /// Each with its word on the command line.
        pub const POLICIES: &[(&str, Policy)] = &[$(($word, Policy::$policy)),*];

        pub fn plain_model(policy: Policy, least_capacity: usize) -> Model {
            Model { least_capacity, ..match policy { $(Policy::$policy => $model),* } }
        }
    };
}

policies! {
    /// It stores every `put`, and when full evicts the entry that was used longest ago.
    Lru, "lru" => super::lru::LRU;
    /// It stores every `put`. A hit, or a `put` of a held key, sets the entry's bit. To evict, a hand
    /// moves from old entries to new ones, clears bits, wraps around, and takes the first entry without
    /// one. If the hand's entry is removed, it moves to the next newer.
    Sieve, "sieve" => super::sieve::SIEVE;
    /// It may evict any entry at any time, and decline a `put`. It still gives no value but the last
    /// one put and none after a removal, stays within its capacity, has a `len` that agrees with
    /// what can be found, and keeps something.
    Any, "any" => super::any::ANY;
}
