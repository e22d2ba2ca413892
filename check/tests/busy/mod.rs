//! Makes the machine busy, to test that load causes no false alarm.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Runs `work` while `per_core` threads spin on each core.
pub fn with_spinning_threads<T>(per_core: usize, work: impl FnOnce() -> T) -> T {
    let is_done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        for _ in 0..per_core * std::thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                while !is_done.load(Relaxed) {
                    std::hint::spin_loop()
                }
            });
        }
        let outcome = work();
        is_done.store(true, Relaxed);
        outcome
    })
}
