//! Checks the versions that the package pins, and prints a row of the table for each cache.

#[allow(dead_code, reason = "nothing is raced here")]
#[path = "../../src/caches/adapter.rs"]
mod adapter;
mod adapters;
#[cfg(feature = "unmended")]
#[allow(dead_code, reason = "not all of its caches have known bugs")]
#[path = "../caches_crate.rs"]
mod caches_crate;
#[allow(dead_code, reason = "nothing is raced here")]
#[path = "../../src/caches/hashlink.rs"]
mod hashlink_crate;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use grimoire_check::{PlainCache, Plan};

const SEEDS: usize = 10;
/// For each seed, about two seconds of calls on a cache that passes.
const CALLS: u64 = 1_000_000;
const LOCK_FILE: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.lock"));
const HAS_BUGS: bool = cfg!(feature = "unmended");

/// The earliest in the lock file, where a crate is there twice.
fn version(package: &str) -> &'static str {
    let (_, rest) = LOCK_FILE.split_once(&format!("name = \"{package}\"")).expect("it is locked");
    rest.split('"').nth(1).expect("the version follows the name")
}

/// Prints the row, and tells whether every seed turned out as it should.
fn row<C: PlainCache>(package: &str, cache: &str) -> bool {
    let (mut lengths, mut slowest) = (Vec::new(), Duration::ZERO);
    for seed in 1..=SEEDS {
        let start = Instant::now();
        if let Err(finding) = Plan::new().seed(seed as u64).calls(CALLS).check_plain::<C>() {
            slowest = slowest.max(start.elapsed());
            if lengths.is_empty() && std::env::args().any(|argument| argument == "--findings") {
                eprintln!("{finding}");
            }
            lengths.push(finding.script().lines().count());
        }
    }
    let (version, found) = (version(package), lengths.len());
    let effort =
        lengths.iter().max().map(|calls| format!("{:.2} | {calls}", slowest.as_secs_f64()));
    println!(
        "| {package} | {cache} | {version} | {found} of {SEEDS} | {} |",
        effort.unwrap_or("|".into())
    );
    found == if HAS_BUGS { SEEDS } else { 0 }
}

fn main() -> ExitCode {
    let rows = [
        row::<adapters::SizedCache>("cached", "SizedCache"),
        row::<hashlink_crate::Hashlink>("hashlink", "LruCache"),
        row::<adapters::Lru>("lru", "LruCache"),
        #[cfg(feature = "unmended")]
        row::<caches_crate::Adaptive>("caches", "AdaptiveCache"),
        #[cfg(feature = "unmended")]
        row::<caches_crate::RawLru>("caches", "RawLRU"),
        row::<adapters::Lfu>("lfu_cache", "LfuCache"),
        // Last, since its endless loops leave threads running.
        row::<adapters::ResizedLfu>("lfu_cache", "LfuCache, resized"),
    ];
    if rows.contains(&false) { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}
