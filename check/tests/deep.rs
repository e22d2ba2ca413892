//! Tests that the check finds bugs that the five required calls do not show: in an equivalent method, in
//! internal state, in scan resistance, after a long run, after a panic, and in unsafe code.

#![allow(unsafe_code, reason = "the faults are those of unsafe code")]

use std::process::Command;
use std::ptr;
use std::sync::atomic::{AtomicU64, Ordering};

use grimoire_check::{
    NotOffered, PlainCache, Plan, Policy, SharedCache, Tracked, check_plain_script, via,
};

const PLAN: Plan = Plan::new().calls(150_000);

const SOUND: u8 = 0;
const GET_MUT_IS_NO_USE: u8 = 1;
const SECOND_CHOICE_MATTERS: u8 = 2;
const HIDDEN_COUNT_DRIFTS: u8 = 3;
const NO_GET_IS_A_USE: u8 = 4;
const FREEZES_ONCE_FULL: u8 = 5;
const TIRES_OF_PUT_AND_REMOVE: u8 = 6;
const MISSES_SPOIL_THE_VALUE: u8 = 7;
const CLEAR_DROPS_BEFORE_IT_FORGETS: u8 = 8;
const LOAD_RESERVES_A_VALUE: u8 = 9;
const EVICTION_LOOKS_BACK: u8 = 10;
const POP_FOLLOWS_A_WILD_POINTER: u8 = 11;
const RESIZE_RECURSES: u8 = 12;
const CLEAR_FREES_TWICE: u8 = 13;
const A_PANIC_LEAVES_A_LOAD_PENDING: u8 = 14;
const CLEAR_MISSES_A_NEW_TABLE: u8 = 15;
const RESIZE_HANGS: u8 = 16;
const SPOILS_A_VALUE_BY_CHANCE: u8 = 17;
const ABORTS_ONLY_ONCE: u8 = 18;

static TOYS_MADE: AtomicU64 = AtomicU64::new(0);

/// The oldest entry first.
struct Toy<const FAULT: u8, const IS_LRU: bool = true> {
    entries: Vec<(Tracked, Tracked)>,
    capacity: usize,
    hidden_count: usize,
    is_loading: bool,
    is_unlucky: bool,
    /// The key of the latest calls that missed or removed, and how many those were.
    run: (u64, usize),
}

type Any<const FAULT: u8> = Toy<FAULT, false>;

impl<const FAULT: u8, const IS_LRU: bool> Toy<FAULT, IS_LRU> {
    fn find(&self, key: u64) -> Option<usize> {
        self.entries.iter().rposition(|entry| entry.0.get() == key)
    }

    fn follow_run(&mut self, key: u64) {
        self.run = (key, if self.run.0 == key { self.run.1 + 1 } else { 1 });
    }

    fn depth(&self) -> usize {
        let frame = std::hint::black_box([self.capacity; 64]);
        if self.entries.len() > self.capacity { 1 + self.depth() + frame[1] } else { 0 }
    }
}

impl<const FAULT: u8, const IS_LRU: bool> PlainCache for Toy<FAULT, IS_LRU> {
    const POLICY: Policy = if IS_LRU { Policy::Lru } else { Policy::Any };

    fn new(capacity: usize) -> Self {
        if FAULT == ABORTS_ONLY_ONCE && std::env::var_os("GRIMOIRE_ISOLATE").is_none() {
            std::process::abort();
        }
        let is_unlucky = FAULT == SPOILS_A_VALUE_BY_CHANCE
            && TOYS_MADE.fetch_add(1, Ordering::Relaxed).is_multiple_of(7);
        Self {
            entries: Vec::new(),
            capacity,
            hidden_count: 0,
            is_loading: false,
            is_unlucky,
            run: (0, 0),
        }
    }

    fn put(&mut self, key: u64, mut value: u64) {
        let choices = [via(&["put", "put # anew"]), via(&["put", "put # anew"])];
        let is_spoilt = FAULT == MISSES_SPOIL_THE_VALUE && self.run.0 == key && self.run.1 > 3000;
        value ^= u64::from(
            is_spoilt
                || self.is_unlucky
                || (FAULT == SECOND_CHOICE_MATTERS && choices == ["put", "put # anew"]),
        );
        match self.find(key) {
            Some(at) => drop(self.entries.remove(at)),
            None if FAULT == FREEZES_ONCE_FULL && self.len() == self.capacity => return,
            None => {}
        }
        self.entries.push((Tracked::new(key), Tracked::new(value)));
        if self.len() > self.capacity {
            let victim = std::mem::ManuallyDrop::new(unsafe { ptr::read(&self.entries[0].0) });
            self.entries.remove(0);
            _ = (FAULT == EVICTION_LOOKS_BACK).then(|| victim.get());
        }
    }

    fn get(&mut self, key: u64) -> Option<u64> {
        let is_use = match via(&["get", "get_key_value", "get_mut"]) {
            "get_mut" => FAULT != GET_MUT_IS_NO_USE,
            _ => true,
        };
        let Some(at) = self.find(key) else {
            self.follow_run(key);
            return None;
        };
        let value = self.entries[at].1.get();
        if is_use && FAULT != NO_GET_IS_A_USE {
            self.entries[at..].rotate_left(1);
        }
        Some(value)
    }

    fn remove(&mut self, key: u64) -> Option<u64> {
        let at = self.find(key)?;
        self.hidden_count += usize::from(FAULT == HIDDEN_COUNT_DRIFTS && self.len() == 20);
        if FAULT == TIRES_OF_PUT_AND_REMOVE && self.capacity < 16 {
            self.follow_run(key);
            self.capacity -= usize::from(self.run.1 == 50_000);
        }
        Some(self.entries.remove(at).1.get())
    }

    fn len(&self) -> usize {
        self.entries.len()
    }

    fn invariants(&self) -> Result<(), String> {
        if self.hidden_count == 0 { Ok(()) } else { Err("the count has drifted".to_owned()) }
    }

    fn pop_oldest(&mut self) -> Result<Option<(u64, u64)>, NotOffered> {
        if via(&["pop", "pop_last"]) != "pop"
            && FAULT == POP_FOLLOWS_A_WILD_POINTER
            && self.len() == 2
        {
            unsafe { ptr::without_provenance_mut::<u64>(8).write_volatile(1) };
        }
        let oldest = (self.len() > 0).then(|| self.entries.remove(0));
        Ok(oldest.map(|(key, value)| (key.get(), value.get())))
    }

    fn resize(&mut self, capacity: usize) -> Result<(), NotOffered> {
        if FAULT == RESIZE_HANGS {
            std::thread::park();
        }
        self.capacity = capacity;
        let depth = if FAULT == RESIZE_RECURSES { self.depth() } else { 0 };
        self.entries.drain(..depth + self.len().saturating_sub(capacity));
        Ok(())
    }

    fn clear(&mut self) -> Result<(), NotOffered> {
        if FAULT == CLEAR_DROPS_BEFORE_IT_FORGETS {
            self.entries.iter_mut().for_each(|entry| unsafe { ptr::drop_in_place(entry) });
            unsafe { self.entries.set_len(0) };
        } else if FAULT == CLEAR_FREES_TWICE && self.len() == 3 {
            self.entries.clear();
            drop(std::hint::black_box(unsafe { ptr::read(&self.entries) }));
        }
        let has_just_grown = self.len() == 129 && self.entries.capacity() == 256;
        self.entries.truncate(usize::from(FAULT == CLEAR_MISSES_A_NEW_TABLE && has_just_grown));
        Ok(())
    }

    fn get_or_load(
        &mut self,
        key: u64,
        load: &mut dyn FnMut() -> Option<u64>,
    ) -> Result<Option<u64>, NotOffered> {
        if let Some(value) = self.get(key) {
            return Ok(Some(value));
        }
        let reserved =
            (FAULT == LOAD_RESERVES_A_VALUE).then(|| (Tracked::new(key), Tracked::new(999)));
        let len = self.len();
        self.entries.extend(reserved);
        if std::mem::replace(&mut self.is_loading, true) && FAULT == A_PANIC_LEAVES_A_LOAD_PENDING {
            std::thread::sleep(std::time::Duration::MAX);
        }
        let loaded = load();
        self.is_loading = false;
        self.entries.truncate(len);
        Ok(loaded.inspect(|&value| self.put(key, value)))
    }
}

struct Shared<const FAULT: u8>(std::sync::Arc<std::sync::Mutex<Any<FAULT>>>);

impl<const FAULT: u8> PlainCache for Shared<FAULT> {
    const POLICY: Policy = Policy::Any;

    fn new(capacity: usize) -> Self {
        Self(std::sync::Arc::new(Toy::new(capacity).into()))
    }

    fn put(&mut self, key: u64, value: u64) {
        self.0.lock().unwrap().put(key, value);
    }

    fn get(&mut self, key: u64) -> Option<u64> {
        self.0.lock().unwrap().get(key)
    }

    fn remove(&mut self, key: u64) -> Option<u64> {
        self.0.lock().unwrap().remove(key)
    }

    fn len(&self) -> usize {
        self.0.lock().unwrap().len()
    }
}

impl<const FAULT: u8> SharedCache for Shared<FAULT> {
    fn handle(&self) -> Self {
        Self(self.0.clone())
    }
}

/// Its script must fail again, and pass on the sound cache. It returns the finding's text.
#[track_caller]
fn is_found<const FAULT: u8, const IS_LRU: bool>(
    plan: Plan,
    most_calls: usize,
    part: &str,
) -> String {
    let finding = plan.check_plain::<Toy<FAULT, IS_LRU>>().unwrap_err();
    let (text, script) = (finding.to_string(), finding.script());
    assert!(script.lines().count() <= most_calls && text.contains(part), "{text}");
    assert!(check_plain_script::<Toy<FAULT, IS_LRU>>(&script).is_err(), "{text}");
    check_plain_script::<Toy<SOUND, IS_LRU>>(&script).unwrap();
    text
}

#[test]
fn a_sound_cache_passes_even_if_a_panic_poisons_its_lock() {
    let text = PLAN.check_plain::<Toy<SOUND>>().unwrap().to_string();
    assert!(text.contains("invariants held in") && text.contains("a loader panic"), "{text}");
    let text = PLAN.check_plain::<Shared<SOUND>>().unwrap().to_string();
    assert!(text.contains("no `invariants`") && text.contains("a loader panic"), "{text}");
    PLAN.check_same::<Toy<SECOND_CHOICE_MATTERS>, Toy<SECOND_CHOICE_MATTERS>>().unwrap();
}

#[test]
fn a_hang_after_a_panic_is_told_and_is_no_finding() {
    let text = PLAN.check_plain::<Toy<A_PANIC_LEAVES_A_LOAD_PENDING>>().unwrap().to_string();
    assert!(text.contains("a call hung after") && !text.contains("large script"), "{text}");
}

#[test]
fn a_planted_panic_that_never_came_excuses_no_hang() {
    let script = "new 1\npanic_in_clone 1\nlen\nresize 2";
    let text = check_plain_script::<Toy<RESIZE_HANGS>>(script).unwrap_err().to_string();
    assert!(text.contains("did not return"), "{text}");
}

#[test]
fn a_finding_keeps_only_the_choices_that_it_needs() {
    let text = is_found::<GET_MUT_IS_NO_USE, true>(PLAN, 6, "get 1 via get_mut\\n");
    assert!(text.matches("via").count() == 2 && !text.contains("\nIf "), "{text}");
    is_found::<SECOND_CHOICE_MATTERS, true>(PLAN, 3, " via put via put___anew\n");
    let race = Plan::new().calls(20_000).shrink_time(std::time::Duration::ZERO);
    let script = race.check_shared::<Shared<SECOND_CHOICE_MATTERS>>().unwrap_err().script();
    assert!(script.contains("via put via put___anew"), "{script}");
}

#[test]
fn a_change_that_passes_by_luck_is_not_suggested() {
    let text = PLAN.check_plain::<Toy<SPOILS_A_VALUE_BY_CHANCE>>().unwrap_err().to_string();
    assert!(!text.contains("The script then passes"), "{text}");
}

#[test]
fn a_choice_that_is_not_offered_is_no_pass() {
    assert_eq!(via(&["first", "second"]), "first");
    let error = check_plain_script::<Toy<SOUND>>("new 1\nget 1 via get_nut").unwrap_err();
    assert!(error.to_string().contains("get via get_nut, which is not offered"), "{error}");
}

#[test]
fn the_validator_is_heard() {
    is_found::<HIDDEN_COUNT_DRIFTS, true>(PLAN, 22, "its `invariants` fail: the count has drifted");
}

#[test]
fn uses_must_count_under_any_policy() {
    is_found::<NO_GET_IS_A_USE, false>(PLAN, 2, "set USES_COUNT to false");
    is_found::<FREEZES_ONCE_FULL, false>(PLAN, 2, "16 keys that were put many times");
    is_found::<GET_MUT_IS_NO_USE, false>(PLAN.calls(600_000), 2, "steady_use via get_mut\n");
}

#[test]
fn long_runs_on_one_key_are_reached() {
    let plan = Plan::new().calls(30_000_000).shrink_time(std::time::Duration::ZERO);
    is_found::<MISSES_SPOIL_THE_VALUE, true>(plan, usize::MAX, "expected: 0\n  actual:   1");
    is_found::<TIRES_OF_PUT_AND_REMOVE, true>(plan, usize::MAX, "");
}

#[test]
fn the_whole_cache_is_called_on_just_after_it_has_grown() {
    let plan = Plan::new().calls(2_000_000).shrink_time(std::time::Duration::ZERO);
    is_found::<CLEAR_MISSES_A_NEW_TABLE, true>(plan, usize::MAX, "");
}

#[test]
fn after_a_panic_nothing_is_dropped_twice_or_served_wrongly() {
    let text =
        is_found::<CLEAR_DROPS_BEFORE_IT_FORGETS, true>(PLAN, 4, "panic_in_drop 1\n    clear");
    assert!(text.contains("was dropped twice"), "{text}");
    is_found::<LOAD_RESERVES_A_VALUE, true>(PLAN, 4, "has the value 999");
    is_found::<EVICTION_LOOKS_BACK, true>(PLAN, 3, "Tracked(1) was used after its drop");
}

/// `a_crash_leaves_a_script_and_a_test` runs each of these in a process of its own.
mod crashing {
    use super::*;

    #[test]
    #[ignore = "it crashes"]
    fn wild_pointer() {
        PLAN.check_plain::<Toy<POP_FOLLOWS_A_WILD_POINTER>>().unwrap();
    }

    #[test]
    #[ignore = "it crashes"]
    fn recursion() {
        PLAN.check_plain::<Toy<RESIZE_RECURSES>>().unwrap();
    }

    #[test]
    #[ignore = "it crashes"]
    fn double_free() {
        PLAN.check_plain::<Toy<CLEAR_FREES_TWICE>>().unwrap();
    }

    #[test]
    #[ignore = "it crashes"]
    fn only_once() {
        check_plain_script::<Toy<ABORTS_ONLY_ONCE>>("new 1").unwrap();
    }
}

#[cfg(unix)]
#[test]
fn a_crash_leaves_a_script_and_a_test() {
    for (test, parts) in [
        ("wild_pointer", &["shrunk to 4 calls", "pop_oldest via pop_last\\n", "SIGSEGV"][..]),
        ("recursion", &["shrunk to 4 calls", "overflowed its stack", "check_plain_script::<"]),
        (
            "double_free",
            &["shrunk to 5 calls", "crashed its process", "set GLIBC_TUNABLES=", "#[test]"],
        ),
        ("only_once", &["no script crashed it"]),
    ] {
        let mut command = Command::new(std::env::current_exe().unwrap());
        let output = command.args(["--ignored", test]).output().unwrap();
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert!(matches!(output.status.code(), Some(1 | 101)), "{text}");
        assert!(parts.iter().all(|part| text.contains(part)), "{text}");
    }
}
