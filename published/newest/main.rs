//! The `grimoire` command, with the newest versions of more published caches on its roster.

#[allow(dead_code, reason = "a guest is raced as a `PlainCache`")]
#[path = "../../src/caches/adapter.rs"]
mod adapter;
#[path = "../caches_crate.rs"]
mod caches_crate;
mod lru_policy;
mod other_policies;

use std::process::ExitCode;

use grimoire_lab::{Contender, CountingAllocator};

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

fn main() -> ExitCode {
    grimoire_lab::run_with([
        Contender::plain::<lru_policy::Cached>("cached", "LRU"),
        Contender::plain::<caches_crate::RawLru>("caches-raw", "LRU"),
        Contender::plain::<caches_crate::Adaptive>("caches-adaptive", "ARC"),
        Contender::plain::<caches_crate::TwoQueue>("caches-two-queue", "2Q"),
        Contender::plain::<caches_crate::Segmented>("caches-segmented", "segmented LRU"),
        Contender::plain::<lru_policy::Intrusive>("intrusive-lru-cache", "LRU"),
        Contender::plain::<other_policies::Lfu>("lfu_cache", "LFU"),
        Contender::plain::<lru_policy::LruCache>("lru-cache", "LRU"),
        Contender::plain::<lru_policy::LruTimeCache>("lru_time_cache", "LRU"),
        Contender::plain::<other_policies::MiniMoka>("mini-moka", "TinyLFU"),
        Contender::plain::<other_policies::SieveCache>("sieve-cache", "SIEVE"),
    ])
}
