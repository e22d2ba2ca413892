//! The `grimoire` command, with the newest versions of published caches on its roster.

#[path = "../adapter.rs"]
mod adapter;
mod any_policy;
#[path = "../caches_crate.rs"]
mod caches_crate;
#[path = "../hashlink_crate.rs"]
mod hashlink_crate;
mod lru_policy;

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
        Contender::plain::<lru_policy::Clru>("clru", "LRU"),
        Contender::plain::<hashlink_crate::Hashlink>("hashlink", "LRU"),
        Contender::plain::<lru_policy::Intrusive>("intrusive-lru-cache", "LRU"),
        Contender::plain::<any_policy::Lfu>("lfu_cache", "LFU"),
        Contender::plain::<lru_policy::Lru>("lru", "LRU"),
        Contender::plain::<lru_policy::LruCache>("lru-cache", "LRU"),
        Contender::plain::<lru_policy::LruTimeCache>("lru_time_cache", "LRU"),
        Contender::plain::<any_policy::MiniMoka>("mini-moka", "TinyLFU"),
        Contender::plain::<any_policy::QuickCache>("quick_cache-unsync", "CLOCK-Pro"),
        Contender::plain::<lru_policy::Schnellru>("schnellru", "LRU"),
        Contender::plain::<any_policy::Sieve>("sieve-cache", "SIEVE"),
    ])
}
