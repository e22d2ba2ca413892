//! How libFuzzer is set up for the targets that fuzz Grimoires.

/// An input may grow to this many bytes at once, and by a few steps at a time from there.
const FREE_LENGTH: usize = 120;
const GROWTH: usize = 9;

// Left alone, libFuzzer keeps inputs to a few bytes for as long as those find new coverage, which here
// is many seconds. A custom mutator turns that off.
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, _seed: u32| {
    libfuzzer_sys::fuzzer_mutate(data, size, max_size.min(FREE_LENGTH.max(size + GROWTH)))
});

/// `build.rs` puts this in place of libFuzzer's hooks for comparisons. LLVM adds no coverage counter
/// to a function whose name has this prefix.
#[unsafe(no_mangle)]
extern "C" fn __sanitizer_ignore_comparison() {}
