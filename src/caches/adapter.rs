//! The `adapter!` macro, which implements the checker's and the benchmark's traits for a cache from one
//! expression per call. `published/` includes this file too, so it must not import anything from the lab.

use std::borrow::Borrow;
use std::hash::Hash;

use grimoire_check::{LabHasher, NotOffered, weight_of};

/// Every cache that takes a hasher gets this one.
pub const HASHER: LabHasher = LabHasher::with_seed(0);

pub type Offered<T> = Result<T, NotOffered>;

pub trait Key: Hash + Ord + Clone + Send + Sync + 'static {}

impl<K: Hash + Ord + Clone + Send + Sync + 'static> Key for K {}

/// The calls that a benchmark makes, on keys of any type. `PlainCache` takes only numbers as keys.
pub trait Keyed<K>: 'static {
    fn with_capacity(capacity: usize) -> Self;

    fn store(&mut self, key: K, value: u64);

    fn fetch(&mut self, key: &K) -> Option<u64>;

    fn take(&mut self, key: &K) -> Option<u64>;

    /// Lets an LRU cache count down charges, so that it can run Grimoire workloads that have only one
    /// power.
    fn get_mut(&mut self, _: &str) -> Option<&mut u64>
    where
        K: Borrow<str>,
        str: PartialEq<K>,
    {
        None
    }
}

/// How an entry's weight follows from its value.
pub trait WeightRule: Clone + Default + Send + Sync + 'static {
    const IS_WEIGHTED: bool = true;

    fn weight(value: u64) -> u64;
}

/// Every entry weighs 1, so the capacity is a number of entries.
#[derive(Clone, Default)]
pub struct Counted;

/// The value is the weight. It is for benchmarks with a capacity in bytes.
#[derive(Clone, Default)]
pub struct BySize;

/// The low bits of the value are the weight. It is for checks, where values must also tell puts apart.
#[derive(Clone, Default)]
pub struct ByLowBits;

impl WeightRule for Counted {
    const IS_WEIGHTED: bool = false;

    fn weight(_: u64) -> u64 {
        1
    }
}

impl WeightRule for BySize {
    fn weight(value: u64) -> u64 {
        value
    }
}

impl WeightRule for ByLowBits {
    fn weight(value: u64) -> u64 {
        weight_of(value).into()
    }
}

/// What the registry says of a cache.
pub struct Listing {
    pub name: &'static str,
    pub about: &'static str,
    pub type_path: &'static str,
    /// Whether `pick` includes the cache by default only when the capacity is in bytes.
    pub is_for_bytes: bool,
    /// The arguments to `cargo add` that install the cache.
    pub package: &'static str,
}

/// The cache's type may use the key type `K` and the weight rule `W`. The key is owned in `put` and `load`,
/// and borrowed elsewhere. In `load`, the value is a loader function that returns a `Result`.
macro_rules! adapter {
    (
        $name:ident: $type:ty, $policy:ident from $least:literal,
        |$cache:ident, $key:ident, $value:ident, $capacity:ident|
        new => $new:expr; put => $put:expr; get => $get:expr; remove => $remove:expr; len => $len:expr;
        $(get_mut => $get_mut:expr;)? $(peek => $peek:expr;)? $(contains => $contains:expr;)?
        $(pop_oldest => $pop:expr;)? $(resize => $resize:expr;)? $(clear => $clear:expr;)?
        $(keys => $keys:expr;)? $(duplicate => $duplicate:expr;)? $(load => $load:expr;)?
        $(settle => $settle:expr;)? $(most_held => $most_held:expr;)? $(invariants => $invariants:expr;)?
    ) => {
        pub struct $name<K: Key = u64, W: WeightRule = Counted>($type, W);

        impl<K: Key, W: WeightRule> Keyed<K> for $name<K, W> {
            fn with_capacity($capacity: usize) -> Self {
                Self($new, W::default())
            }

            #[inline(always)]
            fn store(&mut self, $key: K, $value: u64) {
                let Self($cache, _) = self;
                let _ = $put;
            }

            #[inline(always)]
            fn fetch(&mut self, $key: &K) -> Option<u64> {
                let Self($cache, _) = self;
                $get.copied()
            }

            fn take(&mut self, $key: &K) -> Option<u64> {
                let Self($cache, _) = self;
                $remove
            }

            $(#[inline(always)]
            fn get_mut(&mut self, $key: &str) -> Option<&mut u64>
            where K: std::borrow::Borrow<str>, str: PartialEq<K> {
                let Self($cache, _) = self;
                $get_mut
            })?
        }

        impl<K: grimoire_check::Number, W: WeightRule> grimoire_check::PlainCache for $name<K, W> {
            const POLICY: grimoire_check::Policy = grimoire_check::Policy::$policy;
            const LEAST_CAPACITY: usize = $least;
            const WEIGHTED: bool = W::IS_WEIGHTED;

            fn new(capacity: usize) -> Self {
                Self::with_capacity(capacity)
            }

            fn put(&mut self, key: u64, value: u64) {
                self.store(K::new(key), value);
            }

            fn get(&mut self, key: u64) -> Option<u64> {
                self.fetch(&K::new(key))
            }

            fn remove(&mut self, key: u64) -> Option<u64> {
                self.take(&K::new(key))
            }

            fn len(&self) -> usize {
                let Self($cache, _) = self;
                $len
            }

            $(fn peek(&mut self, key: u64) -> Offered<Option<u64>> {
                let (Self($cache, _), $key) = (self, &key);
                Ok($peek.copied())
            })?

            $(fn contains(&mut self, key: u64) -> Offered<bool> {
                let (Self($cache, _), $key) = (self, &key);
                Ok($contains)
            })?

            $(fn pop_oldest(&mut self) -> Offered<Option<(u64, u64)>> {
                let Self($cache, _) = self;
                Ok($pop.map(|(key, value)| (key.get(), value)))
            })?

            $(fn resize(&mut self, $capacity: usize) -> Offered<()> {
                let Self($cache, _) = self;
                let _ = $resize;
                Ok(())
            })?

            $(fn clear(&mut self) -> Offered<()> {
                let Self($cache, _) = self;
                let _ = $clear;
                Ok(())
            })?

            $(fn keys_oldest_first(&mut self) -> Offered<Vec<u64>> {
                let Self($cache, _) = self;
                Ok($keys.map(|key| K::get(&key)).collect())
            })?

            $(fn duplicate(&self) -> Offered<Self> {
                let Self($cache, _) = self;
                Ok(Self($duplicate, W::default()))
            })?

            $(fn get_or_load(&mut self, key: u64, load: &mut dyn FnMut() -> Option<u64>) -> Offered<Option<u64>> {
                let (Self($cache, _), $key, $value) = (self, K::new(key), || load().ok_or(()));
                Ok($load)
            })?

            $(fn settle(&mut self) {
                let Self($cache, _) = self;
                $settle
            })?

            $(fn invariants(&self) -> Result<(), String> {
                let Self($cache, _) = self;
                $invariants.map_err(str::to_owned)
            })?

            $(fn most_held($capacity: usize) -> usize {
                $most_held
            })?
        }
    };
}
pub(crate) use adapter;

/// Implements `SharedCache` for an `adapter!` on a type whose clones are handles to the same cache.
macro_rules! shared {
    ($name:ident) => {
        impl<K: grimoire_check::Number, W: WeightRule> grimoire_check::SharedCache for $name<K, W> {
            fn handle(&self) -> Self {
                Self(self.0.clone(), W::default())
            }
        }
    };
}
pub(crate) use shared;

/// Holds the code with which a cache fills in the template `module.rs.in`. It expands to nothing:
/// `build/modules.rs` reads the block as text, and documents its parts.
macro_rules! module {
    ($($parts:tt)*) => {};
}
pub(crate) use module;
