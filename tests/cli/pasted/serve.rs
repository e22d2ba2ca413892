//! A user's program around a pasted module. It serves the log that it is given with real values, and
//! prints its hits and the most heap that it held between two calls.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

mod cache {
    use crate::std_on_the_logs_time as std;
    include!("cache.rs");
}

static SECONDS: AtomicU64 = AtomicU64::new(0);
static HEAP: AtomicUsize = AtomicUsize::new(0);

/// A `std` whose clock follows the log, so that the module needs no change and the test need not sleep.
mod std_on_the_logs_time {
    pub use std::*;

    pub mod time {
        pub use std::time::Duration;

        #[derive(Clone, PartialEq, PartialOrd)]
        pub struct Instant(Duration);

        impl Instant {
            pub fn now() -> Self {
                Self(Duration::from_secs(crate::SECONDS.load(crate::Relaxed)))
            }
        }

        impl std::ops::Add<Duration> for Instant {
            type Output = Self;

            fn add(self, time: Duration) -> Self {
                Self(self.0 + time)
            }
        }
    }
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HEAP.fetch_add(layout.size(), Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HEAP.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(pointer, layout) }
    }
}

fn main() {
    let log = std::fs::read_to_string(std::env::args().nth(1).unwrap()).unwrap();
    let rows = Vec::from_iter(log.lines().skip(1).map(|row| Vec::from_iter(row.split(','))));
    let (before, mut hits, mut peak) = (HEAP.load(Relaxed), 0, 0);
    let cache = &mut cache::Cache::new();
    for row in &rows {
        let [time, op, key, size] = row[..] else { panic!("{row:?}") };
        SECONDS.store(time.parse().unwrap(), Relaxed);
        let value = || Arc::from(vec![0; size.parse().unwrap()]);
        match op {
            "set" => cache.insert(key, value()),
            "del" => cache.remove(key),
            _ => {
                hits += 1;
                cache.get_or_load(key, || {
                    hits -= 1;
                    value()
                });
            }
        }
        peak = peak.max(HEAP.load(Relaxed) - before);
    }
    println!("[{hits}, {peak}]");
    threads_share_it();
}
