//! Injects the panics that a script asks for into keys, values and loaders, while the cache is calling them.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// The kinds of user code that a cache calls.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Callback {
    Hash,
    Comparison,
    Clone,
    Drop,
    Loader,
}

#[derive(Clone, Copy)]
enum Injection {
    None,
    /// In the next call, this callback will panic when it runs for the nth time.
    Planned(Callback, u64),
    Armed(Callback, u64),
    Fired,
}

thread_local! {
    static INJECTION: Cell<Injection> = const { Cell::new(Injection::None) };
    static HAS_FIRED: RefCell<Arc<AtomicBool>> = RefCell::default();
}

/// The flag tells the watching thread of a panic on this thread, even if this thread then hangs.
pub(crate) fn report_to(has_fired: &Arc<AtomicBool>) {
    HAS_FIRED.set(Arc::clone(has_fired));
}

pub(crate) fn plan(callback: Callback, nth: u64) {
    INJECTION.set(Injection::Planned(callback, nth));
}

pub(crate) fn is_planned() -> bool {
    matches!(INJECTION.get(), Injection::Planned(..))
}

/// Does `work`, which must catch its panics, and returns whether the planned panic happened.
pub(crate) fn during<T>(work: impl FnOnce() -> T) -> (T, bool) {
    let Injection::Planned(callback, nth) = INJECTION.get() else { return (work(), false) };
    INJECTION.set(Injection::Armed(callback, nth));
    let outcome = work();
    match INJECTION.replace(Injection::None) {
        next @ Injection::Planned(..) => INJECTION.set(next),
        Injection::Fired => return (outcome, true),
        Injection::None | Injection::Armed(..) => {}
    }
    (outcome, false)
}

/// Call this at the start of a callback. It never panics during another panic, which would abort.
pub(crate) fn enter(running: Callback) {
    match INJECTION.get() {
        Injection::Armed(callback, _) if callback != running || std::thread::panicking() => {}
        Injection::Armed(callback, nth @ 2..) => INJECTION.set(Injection::Armed(callback, nth - 1)),
        Injection::Armed(..) => {
            INJECTION.set(Injection::Fired);
            HAS_FIRED.with_borrow(|it| it.store(true, Ordering::Relaxed));
            std::panic::resume_unwind(Box::new("a panic that the script asked for"));
        }
        _ => {}
    }
}
