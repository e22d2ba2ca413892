//! The `grimoire` command, with the newest versions of more published caches added as contenders.

#[allow(unused, reason = "these contenders use only the `PlainCache` part")]
#[path = "../../src/caches/adapter.rs"]
mod adapter;
#[path = "../adapters/cached.rs"]
mod cached_crate;
#[path = "../adapters/caches.rs"]
mod caches_crate;
#[path = "../adapters/foyer.rs"]
mod foyer_crate;
mod lru_policy;
#[path = "../adapters/mini_moka.rs"]
mod mini_moka_crate;
mod mini_moka_sync;
#[path = "../adapters/moka.rs"]
mod moka_crate;
mod other_policies;
#[path = "../adapters/quick_cache.rs"]
mod quick_cache_crate;
#[path = "../adapters/setup.rs"]
mod setup;
#[path = "size_lru.rs"]
mod size_lru_crate;
#[path = "tinyufo.rs"]
mod tinyufo_crate;

use std::process::ExitCode;

use grimoire_lab::{Contender, CountingAllocator};

use self::setup::{FEWER_CALLS, TIME_TO_IDLE, TIME_TO_LIVE, WEIGHTED};

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

fn main() -> ExitCode {
    grimoire_lab::run_with([
        Contender::plain::<lru_policy::Cached>("cached", "LRU"),
        Contender::plain::<cached_crate::Ttl>("cached-ttl", "a TTL, and no capacity limit"),
        Contender::plain::<caches_crate::RawLru>("caches-raw", "LRU"),
        Contender::plain::<caches_crate::Adaptive>("caches-adaptive", "ARC"),
        Contender::plain::<caches_crate::TwoQueue>("caches-two-queue", "2Q"),
        Contender::plain::<caches_crate::Segmented>("caches-segmented", "segmented LRU"),
        Contender::shared::<foyer_crate::Foyer<0>>("foyer", "sharded LRU"),
        Contender::shared::<foyer_crate::Foyer<FEWER_CALLS>>(
            "foyer-uncleared",
            "sharded LRU, never cleared",
        ),
        Contender::plain::<lru_policy::Intrusive>("intrusive-lru-cache", "LRU"),
        Contender::plain::<other_policies::Lfu>("lfu_cache", "LFU"),
        Contender::plain::<lru_policy::LruCache>("lru-cache", "LRU"),
        Contender::plain::<lru_policy::LruTimeCache>("lru_time_cache", "LRU"),
        Contender::plain::<mini_moka_crate::MiniMoka<0>>("mini-moka", "TinyLFU, on one thread"),
        Contender::shared::<mini_moka_sync::MiniMoka>("mini-moka-sync", "TinyLFU"),
        Contender::shared::<moka_crate::Moka<0>>(
            "moka-full",
            "TinyLFU, with a listener and loading",
        ),
        Contender::plain::<moka_crate::Moka<TIME_TO_IDLE>>(
            "moka-idle",
            "TinyLFU, with a time to idle",
        ),
        Contender::plain::<moka_crate::Moka<TIME_TO_LIVE>>("moka-ttl", "TinyLFU, with a TTL"),
        Contender::plain::<moka_crate::Moka<WEIGHTED>>("moka-weighted", "TinyLFU, with weights"),
        Contender::shared::<quick_cache_crate::QuickCache<0>>(
            "quick_cache-full",
            "sharded, with loading",
        ),
        Contender::plain::<other_policies::SieveCache>("sieve-cache", "SIEVE"),
        Contender::plain::<size_lru_crate::SizeLru>("size_lru", "LHD, with weights"),
        Contender::shared::<tinyufo_crate::TinyUfo>("tinyufo", "S3-FIFO with TinyLFU"),
    ])
}
