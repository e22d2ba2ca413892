//! Runs a function on the items of a list in parallel.

use std::panic::resume_unwind;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// Runs `work` on each item, with a thread for each core. The results are in the items' order.
pub fn on_all_cores<T: Sync, U: Send>(items: &[T], work: impl Fn(&T) -> U + Sync) -> Vec<U> {
    on_threads(thread::available_parallelism().map_or(1, usize::from), items, work)
}

/// Like [`on_all_cores`], with this many threads.
pub fn on_threads<T: Sync, U: Send>(
    threads: usize,
    items: &[T],
    work: impl Fn(&T) -> U + Sync,
) -> Vec<U> {
    let mut results: Vec<Option<U>> = items.iter().map(|_| None).collect();
    let queue = Mutex::new(items.iter().zip(&mut results));
    let next = || queue.lock().expect("no holder panics").next();
    thread::scope(|scope| {
        for _ in 0..threads.min(items.len()) {
            scope.spawn(|| {
                while let Some((item, result)) = next() {
                    *result = Some(work(item));
                }
            });
        }
    });
    results.into_iter().flatten().collect()
}

/// Runs `work` on each item, with a thread for each item. The threads all start at the same moment. The calling
/// thread takes the first item, so that the scheduler puts the others on other cores.
pub fn side_by_side<T: Send, U: Send>(items: Vec<T>, work: impl Fn(T) -> U + Sync) -> Vec<U> {
    /// A thread that waits for the others yields its core after spinning this many times.
    const SPINS: usize = 200;

    let late = AtomicUsize::new(items.len());
    let start = &|item| {
        late.fetch_sub(1, Ordering::Relaxed);
        for spin in (0..).take_while(|_| late.load(Ordering::Relaxed) > 0) {
            if spin < SPINS { std::hint::spin_loop() } else { thread::yield_now() }
        }
        work(item)
    };
    thread::scope(|scope| {
        let mut items = items.into_iter();
        let first = items.next();
        let others = Vec::from_iter(items.map(|item| scope.spawn(move || start(item))));
        let others = others.into_iter().map(|it| it.join().unwrap_or_else(|it| resume_unwind(it)));
        first.map(start).into_iter().chain(others).collect()
    })
}
