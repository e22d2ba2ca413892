//! The panics that a script plants in the code that a cache calls: its keys, values and loaders.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Code of a user's that a cache runs.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Callback {
    Hash,
    Comparison,
    Clone,
    Drop,
    Loader,
}

#[derive(Clone, Copy)]
enum Fuse {
    None,
    /// For the next call, in which this callback panics when it runs for the nth time.
    Planned(Callback, u64),
    Lit(Callback, u64),
    Fired,
}

thread_local! {
    static FUSE: Cell<Fuse> = const { Cell::new(Fuse::None) };
    static HAS_FIRED: RefCell<Arc<AtomicBool>> = RefCell::default();
}

/// The flag tells another thread of a panic on this one, even if this one then hangs.
pub(crate) fn report_to(has_fired: &Arc<AtomicBool>) {
    HAS_FIRED.set(Arc::clone(has_fired));
}

pub(crate) fn plan(callback: Callback, nth: u64) {
    FUSE.set(Fuse::Planned(callback, nth));
}

pub(crate) fn is_planned() -> bool {
    matches!(FUSE.get(), Fuse::Planned(..))
}

/// Does `work`, which must catch its panics, and tells whether the planned one came.
pub(crate) fn during<T>(work: impl FnOnce() -> T) -> (T, bool) {
    let Fuse::Planned(callback, nth) = FUSE.get() else { return (work(), false) };
    FUSE.set(Fuse::Lit(callback, nth));
    let outcome = work();
    match FUSE.replace(Fuse::None) {
        next @ Fuse::Planned(..) => FUSE.set(next),
        Fuse::Fired => return (outcome, true),
        Fuse::None | Fuse::Lit(..) => {}
    }
    (outcome, false)
}

/// For the start of a callback. It never panics during a panic, which would abort.
pub(crate) fn enter(running: Callback) {
    match FUSE.get() {
        Fuse::Lit(callback, _) if callback != running || std::thread::panicking() => {}
        Fuse::Lit(callback, nth @ 2..) => FUSE.set(Fuse::Lit(callback, nth - 1)),
        Fuse::Lit(..) => {
            FUSE.set(Fuse::Fired);
            HAS_FIRED.with_borrow(|it| it.store(true, Ordering::Relaxed));
            std::panic::resume_unwind(Box::new("a panic that the script asked for"));
        }
        _ => {}
    }
}
