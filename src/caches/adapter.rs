//! Adapts a cache from one expression for each call. `published/` uses this file too, so it needs
//! nothing of the lab.

use std::borrow::Borrow;
use std::hash::Hash;

use grimoire_check::{LabHasher, NotOffered, PlainCache};

/// Every cache that takes a hasher gets this one.
pub const HASHER: LabHasher = LabHasher::with_seed(0);

pub type Offered<T> = Result<T, NotOffered>;

pub trait Key: Hash + Ord + Clone + 'static {}

impl<K: Hash + Ord + Clone + 'static> Key for K {}

/// The calls that a race makes, on keys of any type. `PlainCache` takes only numbers.
pub trait Keyed<K>: 'static {
    const HAS_GET_MUT: bool = false;

    fn with_capacity(capacity: usize) -> Self;

    fn store(&mut self, key: K, value: u64);

    fn fetch(&mut self, key: &K) -> Option<u64>;

    fn take(&mut self, key: &K) -> Option<u64>;

    /// With this, an LRU cache can count charges, and so play a Grimoire's work of one power.
    fn get_mut(&mut self, _: &str) -> Option<&mut u64>
    where
        K: Borrow<str>,
        str: PartialEq<K>,
    {
        None
    }
}

/// One cache in all its forms. With `BY_SIZE` an entry weighs its value, and else 1.
pub trait Adapter: PlainCache {
    type On<K: Key, const BY_SIZE: bool>: Keyed<K>;
}

/// What the registry says of a cache.
pub struct Listing {
    pub name: &'static str,
    pub about: &'static str,
    pub type_path: &'static str,
    pub bound: Bound,
    /// As `cargo add` takes it.
    pub package: &'static str,
    /// The lines that make one, for a capacity in entries or in bytes.
    pub adoption: fn(capacity: u64, in_bytes: bool) -> String,
}

/// The capacities that a cache is raced at unasked.
#[derive(Clone, Copy, PartialEq)]
pub enum Bound {
    Entries,
    Bytes,
    Either,
}

/// The type may name `K` and `BY_SIZE`. A key is owned in `put`, and borrowed elsewhere.
macro_rules! adapter {
    (
        $name:ident: $type:ty, $policy:ident from $least:literal,
        |$cache:ident, $key:ident, $value:ident, $capacity:ident|
        new => $new:expr; put => $put:expr; get => $get:expr; remove => $remove:expr; len => $len:expr;
        $(get_mut => $get_mut:expr;)? $(peek => $peek:expr;)? $(contains => $contains:expr;)?
        $(pop_oldest => $pop:expr;)? $(resize => $resize:expr;)? $(clear => $clear:expr;)?
        $(keys => $keys:expr;)? $(duplicate => $duplicate:expr;)?
    ) => {
        pub struct $name<K: Key = u64, const BY_SIZE: bool = false>($type);

        impl Adapter for $name {
            type On<K: Key, const BY_SIZE: bool> = $name<K, BY_SIZE>;
        }

        impl<K: Key, const BY_SIZE: bool> Keyed<K> for $name<K, BY_SIZE> {
            fn with_capacity($capacity: usize) -> Self {
                Self($new)
            }

            #[inline(always)]
            fn store(&mut self, $key: K, $value: u64) {
                let Self($cache) = self;
                let _ = $put;
            }

            #[inline(always)]
            fn fetch(&mut self, $key: &K) -> Option<u64> {
                let Self($cache) = self;
                $get.copied()
            }

            fn take(&mut self, $key: &K) -> Option<u64> {
                let Self($cache) = self;
                $remove
            }

            $(const HAS_GET_MUT: bool = true;

            #[inline(always)]
            fn get_mut(&mut self, $key: &str) -> Option<&mut u64>
            where K: std::borrow::Borrow<str>, str: PartialEq<K> {
                let Self($cache) = self;
                $get_mut
            })?
        }

        impl grimoire_check::PlainCache for $name {
            const POLICY: grimoire_check::Policy = grimoire_check::Policy::$policy;
            const LEAST_CAPACITY: usize = $least;

            fn new(capacity: usize) -> Self {
                Self::with_capacity(capacity)
            }

            fn put(&mut self, key: u64, value: u64) {
                self.store(key, value);
            }

            fn get(&mut self, key: u64) -> Option<u64> {
                self.fetch(&key)
            }

            fn remove(&mut self, key: u64) -> Option<u64> {
                self.take(&key)
            }

            fn len(&self) -> usize {
                let Self($cache) = self;
                $len
            }

            $(fn peek(&mut self, key: u64) -> Offered<Option<u64>> {
                let (Self($cache), $key) = (self, &key);
                Ok($peek.copied())
            })?

            $(fn contains(&mut self, key: u64) -> Offered<bool> {
                let (Self($cache), $key) = (self, &key);
                Ok($contains)
            })?

            $(fn pop_oldest(&mut self) -> Offered<Option<(u64, u64)>> {
                let Self($cache) = self;
                Ok($pop)
            })?

            $(fn resize(&mut self, $capacity: usize) -> Offered<()> {
                let Self($cache) = self;
                let _ = $resize;
                Ok(())
            })?

            $(fn clear(&mut self) -> Offered<()> {
                let Self($cache) = self;
                let _ = $clear;
                Ok(())
            })?

            $(fn keys_oldest_first(&mut self) -> Offered<Vec<u64>> {
                let Self($cache) = self;
                Ok($keys.collect())
            })?

            $(fn duplicate(&self) -> Offered<Self> {
                let Self($cache) = self;
                Ok(Self($duplicate))
            })?
        }
    };
}
pub(crate) use adapter;
