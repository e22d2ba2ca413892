//! Counts what a piece of code allocates.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

/// The system allocator, able to count. A program of your own needs it for `pick` to measure
/// memory; see [`run_with`](crate::run_with).
///
/// While nothing is being counted, as during every timing, it adds one thread-local read.
#[derive(Debug)]
pub struct CountingAllocator;

/// What the code run through [`Heap::count`] has allocated.
#[derive(Clone, Copy, Debug, Default)]
pub struct Heap {
    /// Bytes allocated and not freed.
    pub live: isize,
    /// The most that `live` has been.
    pub peak: isize,
    /// Allocations and reallocations.
    pub allocations: u64,
}

thread_local! {
    static COUNTING: Cell<Option<Heap>> = const { Cell::new(None) };
}

impl Heap {
    /// Runs `work`, and adds what it allocates on this thread.
    pub fn count<T>(&mut self, work: impl FnOnce() -> T) -> T {
        COUNTING.set(Some(*self));
        let result = work();
        *self = COUNTING.take().expect("counts do not nest");
        result
    }

    /// Whether [`CountingAllocator`] is this program's allocator.
    pub fn is_counted() -> bool {
        let mut heap = Self::default();
        heap.count(|| drop(std::hint::black_box(Box::new(0))));
        heap.allocations > 0
    }
}

#[inline]
fn record(freed: usize, allocated: usize) {
    if let Some(mut heap) = COUNTING.get() {
        heap.live += allocated as isize - freed as isize;
        heap.peak = heap.peak.max(heap.live);
        heap.allocations += u64::from(allocated > 0);
        COUNTING.set(Some(heap));
    }
}

// SAFETY: every method hands its arguments to `System` unchanged, and `record` neither allocates
// nor unwinds.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        record(0, layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        record(0, layout.size());
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        record(layout.size(), size);
        unsafe { System.realloc(pointer, layout, size) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        record(layout.size(), 0);
        unsafe { System.dealloc(pointer, layout) }
    }
}
