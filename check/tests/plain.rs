//! Tests that wrong caches are caught and explained, and that caches that only differ in design pass.

use std::hash::{BuildHasher, RandomState};

use grimoire_check::{
    NotOffered, PlainCache, Plan, Policy, check_plain_script, check_same_script, fuzz_plain,
};

const PLAN: Plan = Plan::new().calls(150_000);

const NONE: u8 = 0;
const CONTAINS_IS_A_USE: u8 = 1;
const PUT_AGAIN_KEEPS_VALUE: u8 = 2;
const KEYS_OF_32_BITS: u8 = 3;
const RESIZE_LOOPS: u8 = 4;
const CLONE_SHUFFLES: u8 = 5;
const KEEPS_NOTHING: u8 = 6;
const ONE_TOO_MANY: u8 = 7;
const LEN_FORGETS_REMOVALS: u8 = 8;
const LEN_STOPS_AT_5: u8 = 9;
const REMOVE_ONLY_LOOKS: u8 = 10;
const PANICS_ON_THE_300TH_EVICTION: u8 = 11;
const KEEPS_NOTHING_ONCE_FULL: u8 = 12;
const REMOVE_RETURNS_NOTHING: u8 = 13;
// These are no faults under `Policy::Any`.
const FIRST_IN_FIRST_OUT: u8 = 14;
const ADMITS_BY_CHANCE: u8 = 15;
const EVICTS_ON_A_MISS: u8 = 16;

/// The oldest entry first.
#[derive(Clone)]
struct Toy<const QUIRK: u8, const IS_LRU: bool> {
    entries: Vec<(u64, u64)>,
    capacity: usize,
    removals: usize,
    evictions: usize,
}

type Lru<const QUIRK: u8> = Toy<QUIRK, true>;
type Any<const QUIRK: u8> = Toy<QUIRK, false>;

impl<const QUIRK: u8, const IS_LRU: bool> Toy<QUIRK, IS_LRU> {
    fn find(&self, key: u64) -> Option<usize> {
        let mask = if QUIRK == KEYS_OF_32_BITS { u32::MAX.into() } else { u64::MAX };
        self.entries.iter().position(|entry| entry.0 & mask == key & mask)
    }
}

impl<const QUIRK: u8, const IS_LRU: bool> PlainCache for Toy<QUIRK, IS_LRU> {
    const POLICY: Policy = if IS_LRU { Policy::Lru } else { Policy::Any };
    const LEAST_CAPACITY: usize = 2;
    const USES_COUNT: bool = QUIRK != FIRST_IN_FIRST_OUT;

    fn new(capacity: usize) -> Self {
        assert!(capacity >= 2);
        Self { entries: Vec::with_capacity(capacity), capacity, removals: 0, evictions: 0 }
    }

    fn put(&mut self, key: u64, mut value: u64) {
        if let Some(at) = self.find(key) {
            let (_, old) = self.entries.remove(at);
            value = if QUIRK == PUT_AGAIN_KEEPS_VALUE { old } else { value };
        } else if QUIRK == KEEPS_NOTHING
            || (QUIRK == KEEPS_NOTHING_ONCE_FULL && self.evictions > 0)
            || (QUIRK == ADMITS_BY_CHANCE && !RandomState::new().hash_one(key).is_multiple_of(8))
        {
            return;
        }
        self.entries.push((key, value));
        if self.entries.len() > self.capacity + usize::from(QUIRK == ONE_TOO_MANY) {
            self.entries.remove(0);
            self.evictions += 1;
            assert!(QUIRK != PANICS_ON_THE_300TH_EVICTION || self.evictions < 300, "worn out");
        }
    }

    fn get(&mut self, key: u64) -> Option<u64> {
        let Some(at) = self.find(key) else {
            self.entries
                .truncate(self.entries.len().saturating_sub((QUIRK == EVICTS_ON_A_MISS).into()));
            return None;
        };
        let value = self.entries[at].1;
        if QUIRK != FIRST_IN_FIRST_OUT {
            self.entries[at..].rotate_left(1);
        }
        Some(value)
    }

    fn remove(&mut self, key: u64) -> Option<u64> {
        let at = self.find(key)?;
        self.removals += 1;
        Some(if QUIRK == REMOVE_ONLY_LOOKS { self.entries[at] } else { self.entries.remove(at) }.1)
            .filter(|_| QUIRK != REMOVE_RETURNS_NOTHING)
    }

    fn len(&self) -> usize {
        match QUIRK {
            LEN_FORGETS_REMOVALS => self.capacity.min(self.entries.len() + self.removals),
            LEN_STOPS_AT_5 => self.entries.len().min(5),
            _ => self.entries.len(),
        }
    }

    fn contains(&mut self, key: u64) -> Result<bool, NotOffered> {
        Ok(if QUIRK == CONTAINS_IS_A_USE {
            self.get(key).is_some()
        } else {
            self.find(key).is_some()
        })
    }

    fn resize(&mut self, capacity: usize) -> Result<(), NotOffered> {
        assert!(capacity >= 2);
        while self.entries.len() > capacity {
            if QUIRK == RESIZE_LOOPS { std::thread::park() } else { _ = self.entries.remove(0) }
        }
        self.capacity = capacity;
        Ok(())
    }

    fn keys_oldest_first(&mut self) -> Result<Vec<u64>, NotOffered> {
        Ok(self.entries.iter().map(|entry| entry.0).collect())
    }

    fn duplicate(&self) -> Result<Self, NotOffered> {
        let (mut clone, hasher) = (self.clone(), RandomState::new());
        if QUIRK == CLONE_SHUFFLES {
            clone.entries.sort_by_key(|entry| hasher.hash_one(entry));
        }
        Ok(clone)
    }
}

#[track_caller]
fn is_caught<C: PlainCache>(most_calls: usize, parts: &[&str]) {
    let finding = PLAN.check_plain::<C>().unwrap_err();
    let text = finding.to_string();
    assert!(finding.script().lines().count() <= most_calls, "{text}");
    parts.iter().for_each(|part| assert!(text.contains(part), "{part}\n{text}"));
}

#[test]
fn an_lru_is_held_to_the_exact_order() {
    is_caught::<Lru<CONTAINS_IS_A_USE>>(
        6,
        &[
            "Rule: contains does not change the LRU order.",
            "leave that call out of the adapter",
            "PlainCache::put(&mut cache, 1, 1);",
        ],
    );
    is_caught::<Lru<PUT_AGAIN_KEEPS_VALUE>>(4, &["A put of a cached key replaces its value"]);
    is_caught::<Lru<KEYS_OF_32_BITS>>(4, &[]);
    is_caught::<Lru<CLONE_SHUFFLES>>(8, &["A clone behaves exactly"]);
    is_caught::<Lru<FIRST_IN_FIRST_OUT>>(6, &["A get that hits makes", "declare Policy::Any"]);
    is_caught::<Lru<PANICS_ON_THE_300TH_EVICTION>>(400, &["worn out"]);
}

#[test]
fn any_cache_is_held_to_its_duties() {
    is_caught::<Any<PUT_AGAIN_KEEPS_VALUE>>(
        4,
        &["any value but the last one put", "check_plain_script"],
    );
    is_caught::<Any<REMOVE_ONLY_LOOKS>>(4, &[]);
    is_caught::<Any<KEYS_OF_32_BITS>>(4, &[]);
    is_caught::<Any<ONE_TOO_MANY>>(7, &["never holds more than its capacity", "in `most_held`"]);
    is_caught::<Any<LEN_FORGETS_REMOVALS>>(4, &["len is 1, but at most 0 keys can be found"]);
    is_caught::<Any<LEN_STOPS_AT_5>>(14, &["6 keys since len answered 5"]);
    is_caught::<Any<KEEPS_NOTHING>>(2, &["only 0 keys can be found"]);
    is_caught::<Any<KEEPS_NOTHING_ONCE_FULL>>(10, &["has room for 75%"]);
    is_caught::<Any<REMOVE_RETURNS_NOTHING>>(202, &["must keep a key"]);
}

#[test]
fn no_remedy_is_named_unless_the_script_passes_with_it() {
    for finding in [
        PLAN.check_plain::<Lru<PUT_AGAIN_KEEPS_VALUE>>(),
        PLAN.check_plain::<Lru<REMOVE_ONLY_LOOKS>>(),
        PLAN.check_plain::<Lru<KEEPS_NOTHING>>(),
        PLAN.check_plain::<Any<LEN_FORGETS_REMOVALS>>(),
        PLAN.check_plain::<Any<LEN_STOPS_AT_5>>(),
    ] {
        let text = finding.unwrap_err().to_string();
        assert!(!text.contains("\nIf "), "{text}");
    }
}

#[test]
fn an_endless_loop_is_a_finding() {
    is_caught::<Lru<RESIZE_LOOPS>>(5, &["resize 2\n", "did not return", "check_plain_script"]);
}

#[test]
fn a_legitimate_difference_passes_and_the_missing_calls_are_named() {
    PLAN.check_plain::<Any<FIRST_IN_FIRST_OUT>>().unwrap();
    PLAN.check_plain::<Any<ADMITS_BY_CHANCE>>().unwrap();
    PLAN.check_plain::<Any<EVICTS_ON_A_MISS>>().unwrap();
    let coverage = PLAN.check_plain::<Lru<NONE>>().unwrap();
    assert!(coverage.not_offered().eq([
        "peek",
        "pop_oldest",
        "clear",
        "get_or_load",
        "fail_to_load",
        "update",
        "departures"
    ]));
    let text = coverage.to_string();
    assert!(
        text.contains("not checked: peek, pop_oldest, clear")
            && text.contains("drops are not checked")
            && text.contains("32,768 or more entries: not reached")
    );
}

#[test]
fn a_cache_is_held_to_the_answers_of_another() {
    PLAN.check_same::<Any<FIRST_IN_FIRST_OUT>, Lru<FIRST_IN_FIRST_OUT>>().unwrap();
    let finding = PLAN.check_same::<Any<CONTAINS_IS_A_USE>, Any<NONE>>().unwrap_err();
    let (text, script) = (finding.to_string(), finding.script());
    assert!(script.lines().count() <= 6 && script.contains("contains"), "{text}");
    assert!(text.contains("check_same_script::<Toy<1, false>, Toy<0, false>>(script)"), "{text}");
    assert!(check_same_script::<Any<CONTAINS_IS_A_USE>, Any<NONE>>(&script).is_err());
    assert!(check_same_script::<Any<NONE>, Any<NONE>>(&script).is_ok());
}

#[test]
fn a_cache_that_differs_from_itself_is_told_to_fix_its_hasher() {
    for finding in [
        PLAN.check_same::<Any<ADMITS_BY_CHANCE>, Any<NONE>>(),
        PLAN.check_same::<Any<NONE>, Any<ADMITS_BY_CHANCE>>(),
    ] {
        let text = finding.unwrap_err().to_string();
        assert!(text.contains("needs a fixed hasher") && text.contains("Toy<15, false>, Toy<15"));
    }
}

#[test]
fn a_saved_script_is_played_again() {
    let script = "new 2\nput 1 1\nremove 1\nget 1";
    assert!(check_plain_script::<Any<NONE>>(script).is_ok());
    let error = check_plain_script::<Any<REMOVE_ONLY_LOOKS>>(script).unwrap_err();
    assert!(error.to_string().contains("stays absent"));
    assert!(
        check_plain_script::<Any<REMOVE_ONLY_LOOKS>>("new 2\nput 1 1\nremove 1\nremove 1").is_err()
    );
    for (script, cause) in
        [("new 1\nlen", "below the cache's least capacity, 2"), ("new 2\nheld", "for a Grimoire")]
    {
        assert!(check_plain_script::<Any<NONE>>(script).unwrap_err().to_string().contains(cause));
    }
}

#[test]
fn fuzzing_passes_the_sound_and_catches_the_faulty() {
    let byte = |at: u64| (at.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as u8;
    let inputs = || (0..300).map(|at| Vec::from_iter((at * 40..at * 40 + at % 40).map(byte)));
    inputs().for_each(|input| fuzz_plain::<Lru<NONE>>(&input));
    inputs().for_each(|input| fuzz_plain::<Any<ADMITS_BY_CHANCE>>(&input));
    let faulty = || inputs().for_each(|input| fuzz_plain::<Lru<CONTAINS_IS_A_USE>>(&input));
    assert!(std::panic::catch_unwind(faulty).is_err());
}
