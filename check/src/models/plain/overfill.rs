//! The script line `overfill`, which checks that a cache can still be filled to most of its capacity.

use super::calls::{PlainVerb, put, stored_keys};
use crate::script::Call;

/// The share of its capacity that an overfilled cache must hold.
const LEAST_PERCENT: u64 = 75;
/// Far above the keys of a shrunk script, so that the two do not mix.
const FIRST_NEW_KEY: u64 = 1_000_001;

/// Ten times the capacity, plus enough that a small sharded cache does not fail by bad luck.
fn new_keys(capacity: usize) -> usize {
    10 * capacity + 200
}

pub(super) fn least_found(capacity: usize) -> u64 {
    (capacity as u64 * LEAST_PERCENT).div_ceil(100)
}

/// The calls that the last line, an `overfill`, expands to. They put each new key and get it twice, settle,
/// look up every key that was ever stored, and end with `len`.
pub(super) fn spell_out(calls: &[Call]) -> impl Iterator<Item = Call> + use<> {
    let (mut capacity, mut earlier, mut own) = (0, 0, 0);
    for call in calls {
        capacity = call.capacity().unwrap_or(capacity);
        if PlainVerb::of(call) == PlainVerb::Overfill {
            (earlier, own) = (earlier + own, new_keys(capacity));
        }
    }
    let scripted = stored_keys(calls);
    let unused = (FIRST_NEW_KEY..).filter(|key| !scripted.contains(key));
    let new = Vec::from_iter(unused.take(earlier + own));
    let get = |key| PlainVerb::Get.on(key);
    let own_keys = new[earlier..].to_vec();
    let fill = own_keys.into_iter().flat_map(move |key| [put(key.into()), get(key), get(key)]);
    // Look up the newest keys first, so that misses do not disturb the cache before the hits are counted.
    let census = scripted.into_iter().chain(new).rev().map(get);
    let [begin, settle, end] =
        [PlainVerb::Overfill, PlainVerb::Settle, PlainVerb::Len].map(|verb| [verb.bare()]);
    begin.into_iter().chain(fill).chain(settle).chain(census).chain(end)
}
