//! Counts what a piece of code allocates.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::io::Write;
use std::sync::atomic::{AtomicBool, AtomicIsize, Ordering};
use std::time::{Duration, Instant};

use grimoire_trace::files::IS_PROBING;

/// The system allocator, able to count. A program of your own needs it for `pick` to measure
/// memory and for `hunt` to find leaks; see [`run_with`](crate::run_with).
///
/// While nothing is being counted, as during every timing, it adds two reads.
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
enum Duty {
    Idle,
    Counting(Heap),
    /// The time spent inside it so far.
    Timing(Duration),
}

thread_local! {
    static DUTY: Cell<Duty> = const { Cell::new(Duty::Idle) };
}

static IS_TOTALLED: AtomicBool = AtomicBool::new(false);
static TOTAL: AtomicIsize = AtomicIsize::new(0);

static IS_FAILURE_FATAL: AtomicBool = AtomicBool::new(false);

/// In place of Rust's abort. It takes [`CountingAllocator`].
pub fn exit_when_an_allocation_fails() {
    IS_FAILURE_FATAL.store(true, Ordering::Relaxed);
}

/// It allocates nothing.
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

/// How many more bytes are allocated than at the first call, by all threads. From then on each
/// allocation is slower, so a program that calls this must time nothing.
pub fn growth_of_all_threads() -> isize {
    IS_TOTALLED.store(true, Ordering::SeqCst);
    TOTAL.load(Ordering::SeqCst)
}

/// The nanoseconds that `work` takes, less those that it spends in [`CountingAllocator`].
pub fn time_outside_allocator(work: &mut dyn FnMut()) -> u64 {
    DUTY.set(Duty::Timing(Duration::ZERO));
    let start = Instant::now();
    work();
    let elapsed = start.elapsed();
    let Duty::Timing(inside) = DUTY.replace(Duty::Idle) else { panic!("duties do not nest") };
    elapsed.saturating_sub(inside).as_nanos() as u64
}

impl Heap {
    /// Runs `work`, and adds what it allocates on this thread.
    pub fn count<T>(&mut self, work: impl FnOnce() -> T) -> T {
        DUTY.set(Duty::Counting(*self));
        let result = work();
        let Duty::Counting(heap) = DUTY.replace(Duty::Idle) else { panic!("duties do not nest") };
        *self = heap;
        result
    }

    /// Within `count`, the bytes that are `live` so far.
    #[inline]
    pub fn live_now() -> isize {
        if let Duty::Counting(heap) = DUTY.get() { heap.live } else { 0 }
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
    match DUTY.get() {
        Duty::Idle => work(),
        Duty::Counting(mut heap) => {
            heap.live += allocated as isize - freed as isize;
            heap.peak = heap.peak.max(heap.live);
            heap.allocations += u64::from(allocated > 0);
            DUTY.set(Duty::Counting(heap));
            work()
        }
        Duty::Timing(before) => {
            let start = Instant::now();
            let result = work();
            DUTY.set(Duty::Timing(before + start.elapsed()));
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
