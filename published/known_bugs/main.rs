//! Checks one cache from the crate version that this program was built with, and exits with status 1 if
//! it finds a bug.
//!
//! Usage: known-bugs CACHE SCRIPT [SEED [SECONDS]]. With a seed, the program searches for a bug and
//! writes the failing calls to the file SCRIPT. Without SECONDS, the search uses the default plan for
//! the build profile. Without a seed, the program replays the calls in SCRIPT.

#![allow(dead_code, unused_imports, unused_macros, reason = "one cache is built at a time")]

#[path = "../../src/caches/adapter.rs"]
mod adapter;
#[cfg(feature = "cached")]
#[path = "../../published/adapters/cached.rs"]
mod cached_crate;
#[cfg(feature = "caches")]
#[path = "../../published/adapters/caches.rs"]
mod caches_crate;
mod drops;
#[cfg(feature = "foyer-memory")]
#[path = "../../published/adapters/foyer.rs"]
mod foyer_crate;
#[cfg(feature = "hashlink")]
#[path = "../../src/caches/hashlink.rs"]
mod hashlink_crate;
#[cfg(feature = "mini-moka")]
#[path = "../../published/adapters/mini_moka.rs"]
mod mini_moka_crate;
#[cfg(feature = "moka")]
#[path = "../../published/adapters/moka.rs"]
mod moka_crate;
mod plain;
#[cfg(feature = "quick_cache")]
#[path = "../../published/adapters/quick_cache.rs"]
mod quick_cache_crate;
mod races;
#[path = "../../published/adapters/setup.rs"]
mod setup;

use std::error::Error;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use grimoire_check::{Coverage, Finding, Plan, Tracked, check_plain_script, check_shared_script};

use self::setup::{FEWER_CALLS, TIME_TO_IDLE, TIME_TO_LIVE};

type Check = fn(&Plan) -> Result<Coverage, Finding>;
type Replay = fn(&str) -> Result<(), Box<dyn Error + Send + Sync>>;

/// A bug that depends on a race or on a random hasher shows only in some runs, so a script is repeated
/// for this long.
const TIME_FOR_A_SCRIPT: Duration = Duration::from_secs(2);

macro_rules! checks {
    ($check:ident, $replay:ident: $($feature:literal $name:literal => $cache:ty;)*) => {
        &[$(#[cfg(feature = $feature)] ($name, Plan::$check::<$cache>, $replay::<$cache>)),*]
    };
}

const ON_ONE_THREAD: &[(&str, Check, Replay)] = checks! {
    check_plain, check_plain_script:
    "cached" "cached-ttl" => cached_crate::Ttl;
    "cached0" "cached-sized" => plain::SizedCache;
    "caches" "caches-adaptive" => caches_crate::Adaptive;
    "caches" "caches-raw" => caches_crate::RawLru;
    "foyer-memory" "foyer" => foyer_crate::Foyer<FEWER_CALLS>;
    "foyer-memory" "foyer-clear" => foyer_crate::Foyer<0>;
    "hashlink" "hashlink" => hashlink_crate::Hashlink;
    "lfu_cache" "lfu" => plain::Lfu;
    "lfu_cache" "lfu-resize" => plain::ResizedLfu;
    "lru" "lru" => plain::Lru;
    "lru" "lru-keys" => drops::Lru<Tracked>;
    "lru" "lru-values" => drops::Lru<u64>;
    "mini-moka" "mini-moka-ttl" => mini_moka_crate::MiniMoka<{ FEWER_CALLS | TIME_TO_LIVE }>;
    "moka" "moka" => moka_crate::Moka<FEWER_CALLS>;
    "moka" "moka-idle" => moka_crate::Moka<{ FEWER_CALLS | TIME_TO_IDLE | moka_crate::UNBOUNDED }>;
    "moka9" "moka-drop" => drops::Moka;
    "quick_cache" "quick_cache" => quick_cache_crate::QuickCache<FEWER_CALLS>;
    "quick_cache" "quick_cache-load" => quick_cache_crate::QuickCache<0>;
};

const ON_THREADS: &[(&str, Check, Replay)] = checks! {
    check_shared, check_shared_script:
    "moka-future" "moka-update" => races::Future;
    "moka9" "moka-load" => races::Loading;
    "quick_cache" "quick_cache-waiter" => quick_cache_crate::QuickCache<{ quick_cache_crate::FROM_TWO }>;
};

fn main() -> ExitCode {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [name, script, plan @ ..] = &arguments[..] else { panic!("expected CACHE SCRIPT") };
    let mut checks = ON_ONE_THREAD.iter().chain(ON_THREADS);
    let (_, check, replay) = checks.find(|it| it.0 == name).expect("it is built with that cache");
    let finding = if let [seed, seconds @ ..] = plan {
        let time = seconds.iter().map(|it| Duration::from_secs_f64(it.parse().unwrap()));
        let finding = check(&time.fold(Plan::new().seed(seed.parse().unwrap()), Plan::time)).err();
        finding.inspect(|it| std::fs::write(script, it.script()).unwrap()).map(Into::into)
    } else {
        let (script, start) = (std::fs::read_to_string(script).unwrap(), Instant::now());
        (0..)
            .take_while(|_| start.elapsed() < TIME_FOR_A_SCRIPT)
            .find_map(|_| replay(&script).err())
    };
    finding.inspect(|it| println!("{it}")).map_or(ExitCode::SUCCESS, |_| ExitCode::FAILURE)
}
