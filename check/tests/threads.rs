//! Tests that the check finds each kind of race in a shared cache, with no false alarms on a correct one.

mod busy;

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use grimoire_cache::Cache;
use grimoire_check::{
    Contender, NotOffered, PlainCache, Plan, Policy, SharedCache, Tracked, check_plain_script,
    check_shared_script,
};

const SOUND: u8 = 0;
// Habits.
/// A put may come between the two halves of an update, and a load gives way to it.
const PUTS_CUT_IN: u8 = 1;
/// It declines every other new key, loaded or not.
const IS_CHOOSY: u8 = 2;
// Faults.
const UPDATE_TAKES_NO_TURN: u8 = 3;
const FIRST_UPDATE_TAKES_NO_TURN: u8 = 4;
const LOAD_DOES_NOT_LOOK_AGAIN: u8 = 5;
const GET_PUTS_BACK: u8 = 6;
const REMOVE_IN_TWO_STEPS: u8 = 7;
const COUNTS_OUTSIDE_THE_LOCK: u8 = 8;
const LOSES_ROOM_IF_CONTENDED: u8 = 9;
const UNHEARD_IF_CONTENDED: u8 = 10;
const LEAKS_IF_CONTENDED: u8 = 11;
const LOCKS_IN_TWO_ORDERS: u8 = 12;
const PANICS_WITH_TWO_WAITERS: u8 = 13;
const MISCOUNTS_AT_ANY_POLICY: u8 = 14;

struct Toy<const IS: u8>(Arc<Inner>);

struct Inner {
    entries: Mutex<Cache<Tracked, Tracked>>,
    /// Loads and updates take turns.
    turn: Mutex<()>,
    waiting: AtomicUsize,
    count: AtomicUsize,
    seen: Mutex<HashSet<u64>>,
    heard: Mutex<Vec<(u64, u64)>>,
}

impl<const IS: u8> Toy<IS> {
    fn entries(&self) -> MutexGuard<'_, Cache<Tracked, Tracked>> {
        self.0.entries.lock().unwrap()
    }

    fn take_turn(&self) -> MutexGuard<'_, ()> {
        let waiting = self.0.waiting.fetch_add(1, Relaxed);
        let turn = self.0.turn.lock().unwrap();
        assert!(
            IS != PANICS_WITH_TWO_WAITERS || waiting < 1 || self.0.waiting.load(Relaxed) < 2,
            "a crowd"
        );
        self.0.waiting.fetch_sub(1, Relaxed);
        turn
    }

    fn find(&self, key: u64) -> Option<u64> {
        self.entries().get(&key).map(Tracked::get)
    }

    fn store(&self, key: u64, value: u64) {
        let is_contended = self.0.entries.try_lock().is_err();
        let is_new = !self.entries().contains_key(&key);
        let mut entries = self.entries();
        let is_first_sight = IS == IS_CHOOSY && self.0.seen.lock().unwrap().insert(key);
        if is_first_sight && key % 8 == 1 {
            return;
        }
        let gone = entries.push(Tracked::new(key), Tracked::new(value));
        let evicted = gone.filter(|(old, _)| old.get() != key);
        self.0.count.fetch_add(usize::from(is_new && evicted.is_none()), Relaxed);
        let Some((key, value)) = evicted else { return };
        if !(IS == UNHEARD_IF_CONTENDED && is_contended) {
            self.0.heard.lock().unwrap().push((key.get(), value.get()));
        }
        if IS == LEAKS_IF_CONTENDED && is_contended {
            std::mem::forget(value);
        }
        if IS == LOSES_ROOM_IF_CONTENDED && is_contended {
            let less = entries.capacity() / 2;
            let gone = entries.resize(less).into_iter().map(|it| (it.key.get(), it.value.get()));
            self.0.heard.lock().unwrap().extend(gone);
        }
    }
}

impl<const IS: u8> PlainCache for Toy<IS> {
    const POLICY: Policy = match IS {
        IS_CHOOSY | LOAD_DOES_NOT_LOOK_AGAIN | LOSES_ROOM_IF_CONTENDED => Policy::Any,
        MISCOUNTS_AT_ANY_POLICY => Policy::Any,
        _ => Policy::Lru,
    };

    fn new(capacity: usize) -> Self {
        let (turn, waiting, count, seen, heard) = Default::default();
        let entries = Mutex::new(Cache::new(capacity));
        Self(Arc::new(Inner { entries, turn, waiting, count, seen, heard }))
    }

    fn put(&mut self, key: u64, value: u64) {
        let _turn = (IS == SOUND).then(|| self.take_turn());
        self.store(key, value);
    }

    fn get(&mut self, key: u64) -> Option<u64> {
        let value = self.find(key)?;
        if IS == GET_PUTS_BACK {
            drop(Tracked::new(value));
            self.store(key, value);
        }
        Some(value)
    }

    fn remove(&mut self, key: u64) -> Option<u64> {
        let before = self.entries().peek(&key).cloned();
        let before = before.map(|value| value.get());
        let mut entries = self.entries();
        let _turn = (IS == LOCKS_IN_TWO_ORDERS).then(|| self.take_turn());
        let value = entries.remove(&key).map(|value| value.get());
        self.0.count.fetch_sub(usize::from(value.is_some()), Relaxed);
        if IS == REMOVE_IN_TWO_STEPS { before } else { value }
    }

    fn len(&self) -> usize {
        if IS == COUNTS_OUTSIDE_THE_LOCK || IS == MISCOUNTS_AT_ANY_POLICY {
            self.0.count.load(Relaxed)
        } else {
            self.entries().len()
        }
    }

    fn pop_oldest(&mut self) -> Result<Option<(u64, u64)>, NotOffered> {
        let popped = (IS == SOUND).then(|| self.entries().pop_candidate()).ok_or(NotOffered)?;
        Ok(popped.map(|old| (old.key.get(), old.value.get())))
    }

    fn clear(&mut self) -> Result<(), NotOffered> {
        (IS == SOUND).then(|| self.entries().clear()).ok_or(NotOffered)
    }

    fn get_or_load(
        &mut self,
        key: u64,
        load: &mut dyn FnMut() -> Option<u64>,
    ) -> Result<Option<u64>, NotOffered> {
        if let found @ Some(_) = self.find(key) {
            return Ok(found);
        }
        let _turn = self.take_turn();
        if let found @ Some(_) = self.find(key).filter(|_| IS != LOAD_DOES_NOT_LOOK_AGAIN) {
            return Ok(found);
        }
        let loaded = load();
        let put_meanwhile = self.find(key).filter(|_| IS == PUTS_CUT_IN);
        loaded.filter(|_| put_meanwhile.is_none()).into_iter().for_each(|it| self.store(key, it));
        Ok(loaded)
    }

    fn update(
        &mut self,
        key: u64,
        change: &mut dyn FnMut(Option<u64>) -> u64,
    ) -> Result<(), NotOffered> {
        if IS == FIRST_UPDATE_TAKES_NO_TURN && self.find(key).is_none() {
            let value = change(None);
            let _turn = self.take_turn();
            self.store(key, value);
            return Ok(());
        }
        let _turn = (IS != UPDATE_TAKES_NO_TURN).then(|| self.take_turn());
        self.store(key, change(self.find(key)));
        Ok(())
    }

    fn departures(&mut self) -> Result<Vec<(u64, u64)>, NotOffered> {
        let heard = std::mem::take(&mut *self.0.heard.lock().unwrap());
        // An entry that is put back is heard twice, which would hide the fault itself.
        (IS != GET_PUTS_BACK).then_some(heard).ok_or(NotOffered)
    }
}

impl<const IS: u8> SharedCache for Toy<IS> {
    const LOADS_ONCE: bool = true;

    fn handle(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

/// Every check must find the bug. A race can break several rules, so a few checks may be needed to
/// see the finding that holds `part`.
#[track_caller]
fn is_found<const IS: u8>(part: &str) -> String {
    let mut others = String::new();
    for seed in 1..=3 {
        let plan = Plan::new().seed(seed).calls(20_000_000).shrink_time(Duration::from_millis(500));
        let text = plan.check_shared::<Toy<IS>>().unwrap_err().to_string();
        if text.contains(part) && text.contains("failed again in") {
            return text;
        }
        others += &text;
    }
    panic!("{others}")
}

#[test]
fn no_habit_is_accused_on_a_quiet_machine_or_a_busy_one() {
    let all_pass = |calls| {
        let plan = Plan::new().calls(calls);
        let checks = [
            Plan::check_shared::<Toy<SOUND>>,
            Plan::check_shared::<Toy<PUTS_CUT_IN>>,
            Plan::check_shared::<Toy<IS_CHOOSY>>,
        ];
        checks.iter().try_for_each(|check| check(&plan).map(drop))
    };
    all_pass(150_000).unwrap();
    busy::with_spinning_threads(1, || all_pass(20_000)).unwrap();
}

#[test]
fn a_lost_update_is_shown_in_columns_with_a_test_that_loops() {
    let text = is_found::<UPDATE_TAKES_NO_TURN>("No update is lost");
    for part in [
        "    thread ",
        "→ saw ",
        "… its closure begins",
        "    for _ in 0..",
        "check_shared_script::<Toy<3>>",
    ] {
        assert!(text.contains(part), "{text}");
    }
    is_found::<FIRST_UPDATE_TAKES_NO_TURN>("saw no value");
}

#[test]
fn a_second_load_is_found_whatever_the_policy() {
    is_found::<LOAD_DOES_NOT_LOOK_AGAIN>("only one loader runs");
}

#[test]
fn calls_that_have_no_order_are_found() {
    is_found::<GET_PUTS_BACK>("No sequential order explains");
    is_found::<REMOVE_IN_TWO_STEPS>("No sequential order explains");
}

#[test]
fn damage_that_shows_only_later_is_found() {
    is_found::<COUNTS_OUTSIDE_THE_LOCK>("Once the threads have ended");
    is_found::<LOSES_ROOM_IF_CONTENDED>("has room for 75%");
    is_found::<UNHEARD_IF_CONTENDED>("never told of");
    is_found::<LEAKS_IF_CONTENDED>("still alive");
}

#[test]
fn a_wrong_count_can_be_waived_and_lost_room_is_then_still_found() {
    fn check<const IS: u8>(keeps_count: bool, calls: u64) -> Option<bool> {
        let mut contender = Contender::shared::<Toy<IS>>("toy", "");
        contender.model.promises.sharing.as_mut().unwrap().keeps_count = keeps_count;
        let plan = Plan::new().smaller_world().calls(calls).shrink_time(Duration::ZERO);
        plan.check_contender(&contender).err().map(|it| it.is_miscount_after_threads())
    }
    assert_eq!(check::<MISCOUNTS_AT_ANY_POLICY>(true, 4_000_000), Some(true));
    assert_eq!(check::<MISCOUNTS_AT_ANY_POLICY>(false, 300_000), None);
    assert_eq!(check::<LOSES_ROOM_IF_CONTENDED>(false, 4_000_000), Some(false));
}

#[test]
fn a_deadlock_and_a_panic_are_findings() {
    is_found::<LOCKS_IN_TWO_ORDERS>("deadlock: thread ");
    is_found::<PANICS_WITH_TWO_WAITERS>("In thread ");
}

#[test]
fn a_script_with_threads_is_played_as_it_is_printed_or_refused_with_the_cause() {
    let script = "new 2\nput 1 1\nthread\nupdate 1 2\nthread\nupdate 1 3\njoin\noverfill";
    check_shared_script::<Toy<SOUND>>(script).unwrap();
    assert!(
        (0..100_000).any(|_| check_shared_script::<Toy<UPDATE_TAKES_NO_TURN>>(script).is_err())
    );
    let refusal = check_plain_script::<Toy<SOUND>>(script).unwrap_err();
    assert!(refusal.to_string().contains("for a cache that threads share"));
    for (script, cause) in [
        ("new 1\nthread\nput 1 1", "needs `join`"),
        ("new 1\nthread\nput 1 1\nthread\nput 2 1\njoin", "1 is stored twice"),
        ("new 1\nthread\nwait_ms 1\njoin", "cannot come before"),
        ("new 1\nthread\nget 1\njoin\nthread\njoin", "cannot come after"),
        ("new 1\nthread\npeek 1\njoin", "not offered"),
    ] {
        let refusal = check_shared_script::<Toy<SOUND>>(script).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn a_shared_contender_is_checked_on_one_thread_and_on_several() {
    let plan = Plan::new().calls(4_000_000);
    let racy = Contender::shared::<Toy<UPDATE_TAKES_NO_TURN>>("racy", "");
    assert!(plan.check_contender(&racy).unwrap_err().script().contains("thread\n"));
    let sound = Contender::shared::<Toy<SOUND>>("sound", "");
    let text = plan.calls(5000).check_contender(&sound).unwrap().to_string();
    assert!(text.contains("random scripts") && text.contains("for 2 to 4 threads"), "{text}");
}
