//! A global allocator that counts the bytes that a piece of code allocates, and the time spent allocating.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::io::Write;
use std::sync::atomic::{AtomicBool, AtomicIsize, Ordering};
use std::time::{Duration, Instant};

use grimoire_trace::files::IS_PROBING;

/// The system allocator, with counters. Make it the `#[global_allocator]` of your program, so that `pick`
/// can measure memory and `hunt` can find leaks. See [`run_with`](crate::run_with).
///
/// While nothing is being counted, as in every benchmark, it adds only two memory reads to an allocation.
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

/// What the allocator does on this thread besides allocating.
#[derive(Clone, Copy)]
enum Mode {
    Idle,
    Counting(Heap),
    /// The time spent inside the allocator so far.
    Timing(Duration),
}

thread_local! {
    static MODE: Cell<Mode> = const { Cell::new(Mode::Idle) };
}

static IS_TOTALLED: AtomicBool = AtomicBool::new(false);
static TOTAL: AtomicIsize = AtomicIsize::new(0);

static IS_FAILURE_FATAL: AtomicBool = AtomicBool::new(false);

/// Makes a failed allocation exit with an error message instead of aborting. It needs
/// [`CountingAllocator`].
pub fn exit_when_an_allocation_fails() {
    IS_FAILURE_FATAL.store(true, Ordering::Relaxed);
}

/// Reports that the address space has run out, and exits, without allocating.
pub fn exit_for_lack_of_room() -> ! {
    let mut stderr = std::io::stderr().lock();
    _ = stderr
        .write_all(b"error: `ulimit -v` leaves too little address space for this run; raise it\n");
    std::process::exit(2)
}

#[inline]
fn checked(pointer: *mut u8) -> *mut u8 {
    if pointer.is_null() && IS_FAILURE_FATAL.load(Ordering::Relaxed) && !IS_PROBING.get() {
        exit_for_lack_of_room();
    }
    pointer
}

/// The growth of the heap, over all threads, since the first call of this function. That first call slows
/// every later allocation, so a program that calls it must not time anything.
pub fn growth_of_all_threads() -> isize {
    IS_TOTALLED.store(true, Ordering::SeqCst);
    TOTAL.load(Ordering::SeqCst)
}

/// The nanoseconds that `work` takes, not counting the time that it spends in [`CountingAllocator`].
pub fn time_outside_allocator(work: &mut dyn FnMut()) -> u64 {
    MODE.set(Mode::Timing(Duration::ZERO));
    let start = Instant::now();
    work();
    let elapsed = start.elapsed();
    let Mode::Timing(inside) = MODE.replace(Mode::Idle) else { panic!("measurements do not nest") };
    elapsed.saturating_sub(inside).as_nanos() as u64
}

impl Heap {
    /// Runs `work`, and adds what it allocates on this thread.
    pub fn count<T>(&mut self, work: impl FnOnce() -> T) -> T {
        MODE.set(Mode::Counting(*self));
        let result = work();
        let Mode::Counting(heap) = MODE.replace(Mode::Idle) else {
            panic!("measurements do not nest")
        };
        *self = heap;
        result
    }

    /// Within `count`, the bytes that are `live` so far.
    #[inline]
    pub fn live_now() -> isize {
        if let Mode::Counting(heap) = MODE.get() { heap.live } else { 0 }
    }

    /// Whether [`CountingAllocator`] is this program's allocator.
    pub fn is_counted() -> bool {
        let mut heap = Self::default();
        heap.count(|| drop(std::hint::black_box(Box::new(0))));
        heap.allocations > 0
    }
}

#[inline]
fn watched<T>(freed: usize, allocated: usize, work: impl FnOnce() -> T) -> T {
    if IS_TOTALLED.load(Ordering::Relaxed) {
        TOTAL.fetch_add(allocated as isize - freed as isize, Ordering::Relaxed);
    }
    match MODE.get() {
        Mode::Idle => work(),
        Mode::Counting(mut heap) => {
            heap.live += allocated as isize - freed as isize;
            heap.peak = heap.peak.max(heap.live);
            heap.allocations += u64::from(allocated > 0);
            MODE.set(Mode::Counting(heap));
            work()
        }
        Mode::Timing(before) => {
            let start = Instant::now();
            let result = work();
            MODE.set(Mode::Timing(before + start.elapsed()));
            result
        }
    }
}

// SAFETY: every method hands its arguments to `System` unchanged, and `watched` and `checked`
// neither allocate nor unwind.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        watched(0, layout.size(), || checked(unsafe { System.alloc(layout) }))
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        watched(0, layout.size(), || checked(unsafe { System.alloc_zeroed(layout) }))
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        watched(layout.size(), size, || checked(unsafe { System.realloc(pointer, layout, size) }))
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        watched(layout.size(), 0, || unsafe { System.dealloc(pointer, layout) })
    }
}
