//! Runs work on a thread of its own, and gives up on it if it stops making progress.
//!
//! A thread cannot be killed, so one that hangs is left running until the program ends.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use crate::script::MAX_THREADS;

/// Time is counted in these, so that a suspended program does not look hung when it wakes.
const TICK: Duration = Duration::from_millis(20);
/// As much as a main thread commonly has.
const STACK_BYTES: usize = 8 << 20;

/// The progress of the watched work, which any of its threads can report.
#[derive(Default)]
pub struct Pulse {
    steps: AtomicUsize,
    first_panic: OnceLock<String>,
    /// For each of several threads, 1 more than the place of the call that it is making, or else 0.
    pub(crate) pending: [AtomicUsize; MAX_THREADS],
    #[cfg(target_os = "linux")]
    worker: OnceLock<rustix::thread::Pid>,
}

impl Pulse {
    /// Reports progress. If two threads do so at once, one report may be lost, which does no harm.
    pub fn beat(&self) {
        self.steps.store(self.steps.load(Ordering::Relaxed) + 1, Ordering::Relaxed);
    }

    /// A panic in one thread may leave the others waiting for ever, and is then the cause to report.
    pub(crate) fn note_panic(&self, how: String) {
        self.first_panic.get_or_init(|| how);
    }

    pub(crate) fn first_panic(&self) -> Option<String> {
        self.first_panic.get().cloned()
    }
}

/// Work that was given up.
pub struct Stalled {
    pub step: usize,
    pub(crate) after_panic: Option<String>,
    /// Threads, each with the place of its call.
    pub(crate) pending: Vec<(usize, usize)>,
}

/// Runs `work` on its own thread. `work` calls `beat` at each step, and `patience` gives the timeout of each
/// step by its number.
pub fn watched<T: Send + 'static>(
    patience: impl Fn(usize) -> Duration,
    work: impl FnOnce(&Pulse) -> T + Send + 'static,
) -> Result<T, Stalled> {
    let (pulse, (sender, receiver)) = (Arc::new(Pulse::default()), mpsc::channel());
    let own_pulse = Arc::clone(&pulse);
    let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        #[cfg(target_os = "linux")]
        own_pulse.worker.get_or_init(rustix::thread::gettid);
        // Nobody receives the result if the work was given up.
        let _ = sender.send(work(&own_pulse));
    });
    // No thread can start while a crash on another one restarts the program. That ends this wait too.
    let worker = worker.inspect_err(|_| thread::sleep(Duration::from_secs(1)));
    let worker = worker.expect("the system can start a thread");

    let (mut step, mut waited) = (0, Duration::ZERO);
    while waited <= patience(step) {
        match receiver.recv_timeout(TICK) {
            Ok(result) => {
                // A live thread's stack hides a leak from a sanitizer, which would then blame a later input.
                drop(worker.join());
                return Ok(result);
            }
            Err(RecvTimeoutError::Disconnected) => {
                std::panic::resume_unwind(worker.join().expect_err("it ended with no result"));
            }
            Err(RecvTimeoutError::Timeout) => match pulse.steps.load(Ordering::Relaxed) {
                same if same == step => waited += TICK,
                later => (step, waited) = (later, Duration::ZERO),
            },
        }
    }
    // The abandoned thread gets the lowest priority, so that it hardly slows the others.
    #[cfg(target_os = "linux")]
    let _ = pulse.worker.get().map(|&id| rustix::process::setpriority_process(Some(id), 19));
    let places = pulse.pending.iter().map(|it| it.load(Ordering::Relaxed).checked_sub(1));
    let pending = places.enumerate().filter_map(|(thread, place)| Some((thread, place?))).collect();
    Err(Stalled { step, after_panic: pulse.first_panic(), pending })
}
