//! The timer for batches of calls. On Linux, it leaves out time that other processes took.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

/// How long `work` takes. On Linux, time for which other processes had the core is left out,
/// unless the work itself slept or waited.
pub fn time<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let (before, start) = (thread_usage(), Instant::now());
    let result = work();
    let (elapsed, after) = (start.elapsed(), thread_usage());
    match before.zip(after) {
        Some(((waits, cpu), (waits_after, cpu_after))) if waits == waits_after => {
            (result, elapsed.min(cpu_after.saturating_sub(cpu)))
        }
        _ => (result, elapsed),
    }
}

/// Nanoseconds that count up while this thread is not running. Only Linux tells; elsewhere it is 0.
pub fn time_off_core() -> i64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    thread_usage().map_or(0, |(_, cpu)| START.elapsed().as_nanos() as i64 - cpu.as_nanos() as i64)
}

/// How often this thread has given up the core, and how long it has run.
#[cfg(target_os = "linux")]
fn thread_usage() -> Option<(std::ffi::c_long, Duration)> {
    use nix::sys::resource::{UsageWho, getrusage};
    use nix::time::ClockId;

    let waits = getrusage(UsageWho::RUSAGE_THREAD).ok()?.voluntary_context_switches();
    Some((waits, ClockId::CLOCK_THREAD_CPUTIME_ID.now().ok()?.into()))
}

#[cfg(not(target_os = "linux"))]
fn thread_usage() -> Option<(u64, Duration)> {
    None
}

/// The median reading for a single call that does nothing.
pub fn timer_overhead_ns() -> u64 {
    let mut readings =
        Vec::from_iter((0..10_000).map(|_| Instant::now().elapsed().as_nanos() as u64));
    readings.sort_unstable();
    readings[readings.len() / 2]
}

#[test]
fn work_that_sleeps_is_charged_for_it() {
    let nap = Duration::from_millis(5);
    assert!(time(|| std::thread::sleep(nap)).1 >= nap);
}
