//! Tests that the check and the fuzzer enforce the rules on weights, expiry, drops, listeners and loading, with
//! no false alarms.

#[path = "../busy/mod.rs"]
mod busy;
mod toy;

use std::panic::catch_unwind;

use grimoire_check::{PlainCache, Plan, check_plain_script, fuzz_plain};
use toy::*;

const LIVELY: u32 = WEIGHS | EXPIRES | RENEWS;

fn inputs(count: u64) -> impl Iterator<Item = Vec<u8>> {
    let byte = |at: u64| (at.pow(2).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as u8;
    (0..count).map(move |at| (at * 60..at * 60 + at % 60).map(byte).collect())
}

#[track_caller]
fn passes<C: PlainCache>() {
    Plan::new().calls(60_000).check_plain::<C>().unwrap();
    inputs(200).for_each(|input| fuzz_plain::<C>(&input));
}

/// Returns the finding's text.
#[track_caller]
fn is_found<C: PlainCache>(most_calls: usize, part: &str) -> String {
    let finding = Plan::new().calls(12_000_000).check_plain::<C>().unwrap_err();
    let (text, script) = (finding.to_string(), finding.script());
    assert!(script.lines().count() <= most_calls && text.contains(part), "{text}");
    assert!(text.contains("#[test]"), "{text}");
    text
}

#[track_caller]
fn is_caught<C: PlainCache>(most_calls: usize, part: &str) {
    is_found::<C>(most_calls, part);
    let is_fuzzed = |input: Vec<u8>| catch_unwind(|| fuzz_plain::<C>(&input)).is_err();
    assert!(inputs(20_000).any(is_fuzzed), "the fuzzer misses it");
}

#[test]
fn no_way_to_expire_is_accused() {
    passes::<Toy<EXPIRES>>();
    passes::<Toy<{ EXPIRES | PURGES_AT_ONCE | SERVES_AT_THE_INSTANT }>>();
    passes::<Toy<{ EXPIRES | NEVER_PURGES | HEARS_EVERYTHING }>>();
    passes::<Toy<{ LIVELY | NEVER_PURGES }>>();
    passes::<Toy<{ LIVELY | PURGES_AT_ONCE | ANY_WHEN_FULL }>>();
    passes::<Toy<{ LIVELY | REAL_CLOCK }>>();
}

#[test]
fn no_way_to_evict_or_to_drop_is_accused() {
    passes::<Toy<{ WEIGHS | HEARS_EVERYTHING | DROPS_IN_BATCHES }>>();
    passes::<Toy<{ ANY_WHEN_FULL | EVICTS_LATE }>>();
    passes::<Toy<{ ANY_WHEN_FULL | EVICTS_LATE | LIVELY | HEARS_EVERYTHING }>>();
    passes::<Toy<{ ANY | ROUNDS_UP | EVICTS_LATE }>>();
}

#[test]
fn a_short_lifetime_is_not_accused_on_a_busy_machine() {
    let script = "new 2\nput 1 1\nget 1\nwait_ms 1\nget 1\nput 2 2\nlen\nwait_ms 1\nget 2\nget 1\noverfill\ndepartures\n";
    let check = || check_plain_script::<Toy<{ EXPIRES | REAL_CLOCK }>>(&script.repeat(100));
    busy::with_spinning_threads(2, check).unwrap();
}

#[test]
fn room_is_owed_after_any_history() {
    is_caught::<Toy<ANY, HOLDS_ONE>>(2, "only 1 key can be found, at capacity 2");
    is_caught::<Toy<ANY, CLEAR_KEEPS_WEIGHT>>(4, "clear\n    overfill");
    is_caught::<Toy<{ ANY | EXPIRES }, EXPIRY_KEEPS_WEIGHT>>(6, "has room for 75%");
}

#[test]
fn nothing_is_lost_while_all_fits() {
    is_caught::<Toy<ANY_WHEN_FULL, REMOVE_TAKES_A_NEIGHBOUR>>(6, "declare Policy::Any");
    passes::<Toy<ANY, REMOVE_TAKES_A_NEIGHBOUR>>();
}

#[test]
fn weights_stay_within_the_budget_and_evict_no_more_than_they_must() {
    is_caught::<Toy<WEIGHS, COUNTS_THE_OLD_VALUE_TOO>>(4, "evicts nothing");
    is_caught::<Toy<{ WEIGHS | ANY }, PUT_AGAIN_KEEPS_WEIGHT>>(8, "never holds more");
    is_caught::<Toy<WEIGHS, TOO_HEAVY_KEEPS_OLD_VALUE>>(4, "remove the key instead");
    let refusal = check_plain_script::<Toy<WEIGHS>>("new 2\nput 1 4294967296").unwrap_err();
    assert!(refusal.to_string().contains("weight 0"));
}

#[test]
fn an_entry_is_served_until_its_time_and_no_longer() {
    is_caught::<Toy<{ EXPIRES | ANY }, GET_RENEWS>>(6, "after its TTL has passed");
    is_caught::<Toy<EXPIRES, PUT_AGAIN_DOES_NOT_RENEW>>(6, "stays cached until it expires");
    is_caught::<Toy<EXPIRES, PEEK_IGNORES_TIME>>(5, "wait_ms");
    is_caught::<Toy<EXPIRES, EVICTS_THE_NEWEST_AFTER_AN_EXPIRY>>(10, "wait_ms");
    is_caught::<Toy<{ EXPIRES | REAL_CLOCK }, PEEK_IGNORES_TIME>>(8, "wait_ms");
}

#[test]
fn every_tracked_is_dropped() {
    is_caught::<Toy<0, CLEAR_LEAKS>>(3, "Tracked(1) was still alive");
    let text = is_found::<Toy<ANY, FAILED_LOAD_KEEPS_KEY>>(8300, "without bound");
    assert!(text.contains("fail_to_load 1  # and so on") && text.lines().count() < 30, "{text}");
}

#[test]
fn nothing_is_dropped_twice() {
    is_caught::<Toy<0, REMOVE_DROPS_TWICE>>(3, "Tracked(1) was dropped twice");
}

#[test]
fn the_listener_hears_each_departure_once() {
    is_caught::<Toy<EXPIRES, EXPIRY_IS_UNHEARD>>(8, "was not told");
    is_caught::<Toy<ANY, RESIZE_IS_UNHEARD>>(8, "was not told");
    is_caught::<Toy<EXPIRES, FAILED_LOAD_IS_HEARD>>(6, "more often than that entry left");
    is_caught::<Toy<0, HEARS_THE_NEWCOMER>>(4, "must still be cached");
}

#[test]
fn a_loader_runs_on_a_miss_only_and_its_value_is_stored() {
    is_caught::<Toy<ANY, HIT_LOADS>>(3, "runs no loader");
    is_caught::<Toy<ANY, FAILED_LOAD_STORES>>(3, "fail_to_load");
    is_caught::<Toy<0, LOAD_STORES_NOTHING>>(3, "get_or_load");
    is_found::<Toy<ANY, LOAD_STORES_NOTHING>>(202, "get_or_load 1 1  # 201 times");
}

#[test]
fn what_was_not_declared_is_told_how_to_be() {
    is_found::<Toy<{ ANY | EVICTS_LATE }, DECLARES_NOTHING>>(5, "once `settle` has finished");
    is_found::<Toy<{ ANY | ROUNDS_UP }, DECLARES_NOTHING>>(5, "its true limit in `most_held`");
    let finding = Plan::new().check_plain::<Toy<{ EXPIRES | REAL_CLOCK }, DECLARES_NOTHING>>();
    assert!(finding.unwrap_err().to_string().contains("declare EXPIRY"));
}

#[test]
fn a_pass_says_what_was_not_checked() {
    let text = Plan::new().calls(5000).check_plain::<Toy<EXPIRES>>().unwrap().to_string();
    assert!(text.contains("waits for entries") && text.contains("every Tracked"), "{text}");
    let text = Plan::new().calls(0).check_plain::<Toy<EXPIRES>>().unwrap().to_string();
    assert!(text.contains("expiry is not checked"), "{text}");
}
