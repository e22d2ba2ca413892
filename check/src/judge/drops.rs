//! Checks, when a script has ended, that the cache dropped every key and value exactly once.

use std::time::{Duration, Instant};

use grimoire_common::words::count;

use crate::judge::census::Census;
use crate::judge::live::{LiveCache, Start};
use crate::judge::problem::{Kind, Problem};
use crate::models::model::Model;
use crate::script::{Call, Verbs};

const FREES_ALL: &str =
    "A cache must not leak: after `settle` and the cache's drop, no Tracked key or value is alive.";
const FREES_ONCE: &str = "No key or value is dropped twice, or used after its drop.";
const LEVELS_OFF: &str =
    "The number of keys and values that a cache keeps alive must not grow without bound.";

/// After `settle`, a cache may keep `SPARE` objects alive, plus `FOR_EACH_ENTRY` for each entry that it may
/// hold. That allows for ghost entries, and for garbage that is freed in batches.
const SPARE: usize = 8192;
const FOR_EACH_ENTRY: usize = 16;

/// Settles and drops the cache that has run `calls`. It waits up to `patience` for late drops.
pub(crate) fn judge(
    model: &Model,
    (start, mut cache): (&Start, Box<dyn LiveCache>),
    calls: &[Call],
    census: &Census,
    patience: Duration,
) -> Result<(), Problem> {
    census.close();
    // Some caches share a garbage collector, which runs only while some instance is in use.
    let stir = || {
        let (mut other, store) = (start(), Verbs::all(model.table).store());
        let calls = [calls[0].clone(), Call::on(store, model.keys.plainest(0))];
        calls.into_iter().chain(model.tidying()).for_each(|call| drop(other.answer(&call)));
    };
    let stays_above = |most: usize, tidy: &mut dyn FnMut()| {
        let (deadline, mut nap) = (Instant::now() + patience, Duration::ZERO);
        while census.alive() > most && Instant::now() < deadline {
            std::thread::sleep(nap);
            nap = (2 * nap).clamp(Duration::from_micros(10), patience / 8);
            tidy();
            stir();
        }
        Some(census.alive()).filter(|&alive| alive > most).map(count)
    };

    let mut tidy = || model.tidying().for_each(|call| drop(cache.answer(&call)));
    tidy();
    let capacity = calls.iter().filter_map(Call::capacity).max().unwrap_or(0);
    let entries = (model.promises.most_held)(capacity);
    let most = entries.saturating_mul(FOR_EACH_ENTRY).saturating_add(SPARE);
    if let Some(alive) = stays_above(most, &mut tidy) {
        let how = format!("After `settle`, {alive} Tracked were alive, at capacity {capacity}");
        return Err(Kind::Drops(LEVELS_OFF).saying(how));
    }
    drop(cache);
    judge_misuse(census)?;
    let which = match stays_above(0, &mut || ()).zip(census.oldest()) {
        Some((alive, oldest)) if alive == "1" => format!("Tracked({oldest}) was"),
        Some((alive, oldest)) => {
            format!("{alive} Tracked, the first of them Tracked({oldest}), were")
        }
        // What was freed late may have been freed twice.
        None => return judge_misuse(census),
    };
    Err(Kind::Drops(FREES_ALL).saying(format!("After the cache's drop, {which} still alive")))
}

/// The part of the check that applies even after a panic. The cache has been dropped.
pub(crate) fn judge_misuse(census: &Census) -> Result<(), Problem> {
    let (number, misuse) = match (census.dropped_twice(), census.used_after_drop()) {
        (Some(number), _) => (number, "dropped twice"),
        (_, Some(number)) => (number, "used after its drop"),
        _ => return Ok(()),
    };
    let how = format!("By the time the cache was dropped, Tracked({number}) was {misuse}");
    Err(Kind::Drops(FREES_ONCE).saying(how))
}
