//! Checks and measures caches: any [`PlainCache`], and implementations of
//! [`grimoire_cache::Grimoire`].
//!
//! Most people want the `grimoire` command. This library is for entering an implementation of
//! your own beside the lab's contenders, with `run_with` or `bench_with`. To test or fuzz one,
//! `grimoire-check` is enough and builds faster; its items are also here.
//!
//! The feature `bench` adds `bench_with`. The default features are `logs`, for `replay` and
//! `pick --trace`; `compression`, for files in gzip, zstd and xz; and `moka`, which adds that crate
//! to the caches that are compared.

// What `internals` hands to our own benchmarks is no part of the API.
#![allow(missing_docs)]

#[cfg(feature = "bench")]
mod bench;
mod caches;
mod cli;
mod clock;
mod duel;
mod entrant;
mod exec;
mod files;
mod heap;
mod hunt;
mod pick;
mod race;
mod replay;
mod report;
mod results;
mod stats;
mod verdict;
mod workload;

#[doc(hidden)]
pub mod internals;

pub use grimoire_check::{
    Colliding, Contender, Coverage, Expiry, Finding, LabHasher, NotOffered, Number, PlainCache,
    Plan, Policy, SharedCache, Tracked, check, check_plain, check_plain_script, check_same,
    check_same_script, check_script, check_shared, check_shared_script, fuzz, fuzz_plain, via,
    weight_of,
};

#[cfg(feature = "bench")]
pub use crate::bench::bench_with;
pub use crate::cli::run_with;
pub use crate::heap::CountingAllocator;

#[cfg(test)]
#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../docs/cache.md")]
struct CachePage;
