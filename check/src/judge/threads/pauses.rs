//! The logical clock that threads share, and the random pauses that provoke races between them.

use std::cell::{Cell, RefCell};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use crate::search::dice::Dice;

/// A logical clock, which counts events. If one call ends before another begins, all that the first wrote is
/// visible to the second, which no reading of a real clock would prove.
static TICKS: AtomicU64 = AtomicU64::new(0);

/// How one thread pauses during one run.
struct Pauses {
    dice: Dice,
    /// The thread pauses at one opportunity in this many.
    rarity: usize,
}

thread_local! {
    static PAUSES: RefCell<Option<Pauses>> = const { RefCell::new(None) };
    static CLOSURE_BEGAN: Cell<Option<u64>> = const { Cell::new(None) };
}

/// Returns a later time than every earlier call did.
pub(crate) fn now() -> u64 {
    TICKS.fetch_add(1, Ordering::SeqCst)
}

/// Makes this thread pause at random while it does `work`, which must not panic.
pub(crate) fn with_pauses(work: impl FnOnce()) {
    let mut dice = Dice::new(now(), 0);
    let rarity = dice.pick(&[8, 32, 256, usize::MAX]);
    PAUSES.set(Some(Pauses { dice, rarity }));
    work();
    PAUSES.set(None);
}

/// Call this from code that a cache runs in the middle of an operation, such as the hashing of a key.
pub(crate) fn pause_by_chance() {
    PAUSES.with_borrow_mut(|pauses| {
        if let Some(Pauses { dice, rarity }) = pauses
            && dice.one_in(*rarity)
        {
            pause(dice);
        }
    });
}

/// For the start of a loader, or of the closure of an `update`.
pub(crate) fn enter_closure() {
    CLOSURE_BEGAN.set(Some(now()));
    PAUSES.with_borrow_mut(|pauses| pauses.iter_mut().for_each(|it| pause(&mut it.dice)));
}

/// When this thread last entered a closure, if it has since it was last asked.
pub(crate) fn take_closure_began() -> Option<u64> {
    CLOSURE_BEGAN.take()
}

fn pause(dice: &mut Dice) {
    match dice.below(64) {
        0 => std::thread::sleep(Duration::from_micros(20)),
        1..24 => std::thread::yield_now(),
        _ => (0..dice.size(300)).for_each(|_| std::hint::spin_loop()),
    }
}
