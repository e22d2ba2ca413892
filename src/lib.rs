//! Checks and measures implementations of [`grimoire_cache::Grimoire`].
//!
//! Most people want the `grimoire` command. This library is for entering an implementation of
//! your own beside the lab's contenders, with `run_with`. To test or fuzz one, `grimoire-check` is
//! enough and builds faster; its items are also here.

// What the hidden modules hand to our own benchmarks is no part of the API.
#![allow(missing_docs)]

pub use grimoire_check::{
    Colliding, Contender, Coverage, Finding, LabHasher, Plan, check, check_script, fuzz,
};

#[cfg(feature = "command")]
pub use crate::{cli::run_with, measure::heap::CountingAllocator};

#[cfg(feature = "command")]
#[doc(hidden)]
pub mod bench_support;
#[cfg(feature = "command")]
mod cli;
#[cfg(feature = "command")]
mod duel;
#[cfg(feature = "command")]
mod exec;
#[cfg(feature = "command")]
mod files;
#[cfg(feature = "command")]
#[doc(hidden)]
pub mod fuzz_targets;
#[cfg(feature = "command")]
mod hunt;
#[cfg(feature = "command")]
mod measure;
#[cfg(feature = "command")]
mod peers;
#[cfg(feature = "command")]
mod pick;
#[cfg(feature = "command")]
mod report;
#[cfg(feature = "command")]
mod results;
#[cfg(feature = "command")]
mod stats;
#[cfg(feature = "command")]
mod trace;
#[cfg(feature = "command")]
mod verdict;
#[cfg(feature = "command")]
mod workload;

#[cfg(all(test, feature = "command"))]
#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../docs/cache.md")]
struct CachePage;
