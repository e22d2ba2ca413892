//! The script line `steady_use`, which checks that keys that are read often survive a scan.
//!
//! A stream of keys that are put once flows through a new cache. Once the cache is full, 32 other keys arrive,
//! and are read again and again. Half of them are put only once, so that only their hits can keep them cached.
//! The other half are put many times, so that even a strict admission policy lets them in.

use super::calls::{PlainVerb, put};
use crate::judge::clock::Span;
use crate::script::Call;

/// They are the keys from 0. One of them is read for each key of the stream.
const STEADY_KEYS: usize = 32;
const FIRST_OF_THE_STREAM: usize = 1000;
/// In keys of the stream.
const BETWEEN_ARRIVALS: usize = 16;
const BETWEEN_SETTLINGS: usize = 64;
/// How often a key of the second half is put again.
const MORE_PUTS: usize = 16;
/// In each half, at least one key in this many must remain. A cache that counts hits keeps nearly all.
const ONE_IN: usize = 4;

fn is_put_again(key: usize) -> bool {
    key % 2 == 1
}

/// The calls that `steady_use` expands to. They end with a lookup of each steady key, and `len`.
pub(super) fn spell_out(capacity: usize) -> impl Iterator<Item = Call> {
    let arrival = move |key: usize| 2 * capacity + key * BETWEEN_ARRIVALS;
    let (get, put) = (|key| PlainVerb::Get.on(key as u64), |key| put((key as u64).into()));
    let step = move |at: usize| {
        let mut calls = vec![put(FIRST_OF_THE_STREAM + at)];
        if let Some(key) = (0..STEADY_KEYS).find(|&key| arrival(key) == at) {
            calls.extend([get(key), put(key), get(key), get(key)]);
        }
        let key = at % STEADY_KEYS;
        if let Some(age) = at.checked_sub(arrival(key)) {
            calls.push(get(key));
            if is_put_again(key) && age < MORE_PUTS * STEADY_KEYS {
                calls.extend([put(key), get(key)]);
            }
        }
        calls.extend(at.is_multiple_of(BETWEEN_SETTLINGS).then(|| PlainVerb::Settle.bare()));
        calls
    };
    let steps = arrival(STEADY_KEYS) + MORE_PUTS * STEADY_KEYS + 4 * capacity;
    let [begin, settle, end] =
        [PlainVerb::SteadyUse, PlainVerb::Settle, PlainVerb::Len].map(|verb| [verb.bare()]);
    let census = settle.clone().into_iter().chain((0..STEADY_KEYS).map(get));
    begin.into_iter().chain((0..steps).flat_map(step)).chain(census).chain(settle).chain(end)
}

/// What became of the steady keys.
pub(super) struct Survivors {
    pub(super) began: Span,
    was_found: [bool; STEADY_KEYS],
    is_found: [bool; STEADY_KEYS],
}

impl Survivors {
    pub(super) fn new(began: Span) -> Self {
        Self { began, was_found: [false; STEADY_KEYS], is_found: [false; STEADY_KEYS] }
    }

    pub(super) fn note(&mut self, key: u64, is_found: bool) {
        if key < STEADY_KEYS as u64 {
            self.was_found[key as usize] |= is_found;
            self.is_found[key as usize] = is_found;
        }
    }

    /// Describes the failure, if too few keys remain. A key that was put once counts only if it was admitted.
    pub(super) fn shortfall(&self) -> Option<String> {
        [(false, "once"), (true, "many times")].into_iter().find_map(|(again, times)| {
            let half = (0..STEADY_KEYS).filter(|&key| is_put_again(key) == again);
            let due = half.clone().filter(|&key| again || self.was_found[key]).count();
            let kept = half.filter(|&key| self.is_found[key]).count();
            (due >= 2 * ONE_IN && kept * ONE_IN < due).then(|| {
                format!("only {kept} of {due} keys that were put {times} and then read often are still cached")
            })
        })
    }
}
