//! Bounded caches with priorities and pinning, and a cache that learns its own eviction policy.
//!
//! A [`Grimoire`] is a bounded cache of *spells*. A spell has a name (its key), a power (its priority)
//! and a number of charges, of which each cast (lookup) spends one. A full grimoire evicts the spell of
//! lowest power, and the least recently used among equals. A *bound* spell is pinned, and is never
//! evicted. [`Recommended`] is the implementation that is fastest in our benchmarks.
//!
//! ```
//! use grimoire_cache::{Grimoire, Recommended};
//!
//! let mut book = Recommended::new(2);
//! book.prepare("frost", 2, 3);
//! book.prepare("gale", 2, 2);
//! assert_eq!(book.cast("frost"), Some(2));
//!
//! // Both spells have the same power, so gale, the less recently used, is evicted.
//! assert!(book.prepare("blaze", 5, 1));
//! assert_eq!(book.held(), ["blaze", "frost"]);
//! ```
//!
//! For keys and values of your own types, use [`Cache`], on which [`Tournament`] is built, or
//! [`WeightedCache`] for a capacity in bytes. The `serde` feature can save and restore those two.
//! [`LearningCache`] has the highest hit ratio, with a capacity in entries or in bytes.
//!
//! # Costs
//! The table gives the time of each call for `n` spells that have `p` different powers. A hash lookup
//! counts as O(1). The times of `BTree` and `Slab` are amortised. The times of `Tournament` are for the
//! worst case, and fall to O(1) while all spells have the same power and no spell is bound.
//!
//! | | `cast` | `prepare` | `bind` | `unbind` | `peek` |
//! |---|---|---|---|---|---|
//! | [`Linear`] | O(n) | O(n) | O(n) | O(n) | O(n) |
//! | [`BTree`] | O(log n) | O(log n) | O(log n) | O(log n) | O(1) |
//! | [`Slab`] | O(1) | O(log p) | O(1) | O(log n) | O(1) |
//! | [`Tournament`] | O(log n) | O(log n) | O(log n) | O(log n) | O(1) |
//!
//! Memory use depends on the largest number of spells ever stored, and not on the capacity.
//!
//! The crate is `no_std`, needs `alloc`, and has no `unsafe` code. If untrusted users can choose your
//! keys, read about hash flooding at [`DefaultHashBuilder`].

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod btree;
pub mod cache;
mod grimoire;
mod hasher;
mod invariant;
mod linear;
mod methods;
mod name;
mod slab;
mod tournament;

pub use btree::BTree;
pub use cache::{Cache, GdsfCache, LearningCache, WeightedCache};
pub use grimoire::{Grimoire, Prepared, Refusal, Spell};
pub use hasher::DefaultHashBuilder;
pub use linear::Linear;
pub use name::Name;
pub use slab::Slab;
pub use tournament::Tournament;

/// The [`Grimoire`] that is fastest in our published benchmark run. A later release may choose another type.
pub type Recommended = Tournament;
