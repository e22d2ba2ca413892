//! The duty of drops, which is judged when a script has ended.

use std::time::{Duration, Instant};

use grimoire_common::words::count;

use crate::judge::census::Census;
use crate::judge::live::{LiveCache, Start};
use crate::judge::problem::{Kind, Problem};
use crate::models::model::Model;
use crate::script::{Call, Verbs};

const FREES_ALL: &str =
    "Once a cache is settled and dropped, no Tracked that it was given is alive.";
const FREES_ONCE: &str = "Nothing is dropped twice, or used after its drop.";
const LEVELS_OFF: &str =
    "While a cache lives, the number of keys and values that it keeps alive levels off.";

/// A settled cache may keep this many alive, and so many more for each entry that it may hold. That
/// leaves room for ghosts, and for garbage that is freed in batches.
const SPARE: usize = 8192;
const FOR_EACH_ENTRY: usize = 16;

/// Settles and drops the cache that has played `calls`. What is still alive gets `patience` to go.
pub(crate) fn judge(
    model: &Model,
    (start, mut cache): (&Start, Box<dyn LiveCache>),
    calls: &[Call],
    census: &Census,
    patience: Duration,
) -> Result<(), Problem> {
    census.close();
    // Some caches share their garbage, and free it only while one of them is at work.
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
        let how =
            format!("Once it was settled, {alive} Tracked were alive, at capacity {capacity}");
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
    Err(Kind::Drops(FREES_ALL).saying(format!("Once it was dropped, {which} still alive")))
}

/// The part of the duty that holds even after a panic. The cache has been dropped.
pub(crate) fn judge_misuse(census: &Census) -> Result<(), Problem> {
    let (number, misuse) = match (census.dropped_twice(), census.used_after_drop()) {
        (Some(number), _) => (number, "dropped twice"),
        (_, Some(number)) => (number, "used after its drop"),
        _ => return Ok(()),
    };
    let how = format!("By the time the cache was dropped, Tracked({number}) was {misuse}");
    Err(Kind::Drops(FREES_ONCE).saying(how))
}
