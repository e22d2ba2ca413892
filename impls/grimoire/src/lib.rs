//! A bounded cache that forgets its weakest, least recently used entry, with pinning.
//!
//! A [`Grimoire`] holds spells: a name, a power, and charges that each cast spends.
//! [`Recommended`] is the implementation that measures best.
//!
//! ```
//! use grimoire_cache::{Grimoire, Recommended};
//!
//! let mut book = Recommended::new(2);
//! book.prepare("frost", 2, 3);
//! book.prepare("gale", 2, 2);
//! assert_eq!(book.cast("frost"), Some(2));
//!
//! // Of the two weakest spells, gale was used longer ago.
//! assert!(book.prepare("blaze", 5, 1));
//! assert_eq!(book.held(), ["blaze", "frost"]);
//! ```
//!
//! For keys and values of your own, use [`Cache`], the engine inside [`Tournament`], or
//! [`WeightedCache`] for a budget in bytes. The `serde` feature saves and restores both.
//! [`LearningCache`] gets the most hits, in entries or in bytes.
//!
//! # Costs
//! For `n` spells of `p` different powers. A hash lookup counts as O(1). The costs of `BTree` and
//! `Slab` are amortised. Those of `Tournament` are for the worst case, and
//! are O(1) while all spells have one power and none is bound.
//!
//! | | `cast` | `prepare` | `bind` | `unbind` | `peek` |
//! |---|---|---|---|---|---|
//! | [`Linear`] | O(n) | O(n) | O(n) | O(n) | O(n) |
//! | [`BTree`] | O(log n) | O(log n) | O(log n) | O(log n) | O(1) |
//! | [`Slab`] | O(1) | O(log p) | O(1) | O(log n) | O(1) |
//! | [`Tournament`] | O(log n) | O(log n) | O(log n) | O(log n) | O(1) |
//!
//! Memory follows the most spells ever held, never the capacity.
//!
//! The crate is `no_std`, needs `alloc`, and has no `unsafe` code. Before you take keys from
//! strangers, read [`DefaultHashBuilder`].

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

/// The implementation that wins the lab's reference run. A later release may name another.
pub type Recommended = Tournament;
