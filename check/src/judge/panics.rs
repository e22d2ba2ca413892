//! Catches a panic in the cache under test, and turns it into a message.

use std::cell::{Cell, RefCell};
use std::io::Write;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

static IS_ECHOING: AtomicBool = AtomicBool::new(false);

/// For a forked process that runs one script, and may crash before it can report.
#[cfg_attr(any(not(unix), miri), allow(dead_code))]
pub(crate) fn start_echoing() {
    IS_ECHOING.store(true, Ordering::Relaxed);
}

/// In such a process, writes the line to standard error, bypassing the test harness's capture.
pub(crate) fn echo(line: std::fmt::Arguments<'_>) {
    if IS_ECHOING.load(Ordering::Relaxed) {
        _ = std::io::stderr().write_all(format!("\n{line}\n").as_bytes());
    }
}

/// Runs `work`, and turns a panic into its message. The panic hook is not called: the default hook would print
/// at every step of shrinking, and libFuzzer's hook would abort.
pub fn catching_panics<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    thread_local! {
        static CATCHING: Cell<bool> = const { Cell::new(false) };
        static MESSAGE: RefCell<String> = const { RefCell::new(String::new()) };
    }
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            echo(format_args!("{info}"));
            if CATCHING.get() { MESSAGE.set(info.to_string()) } else { previous(info) }
        }));
    });
    let outer = CATCHING.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    CATCHING.set(outer);
    outcome.map_err(|_| format!("it {}", MESSAGE.take().replace(":\n", ": ")))
}
