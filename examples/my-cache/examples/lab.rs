//! The `grimoire` command, with this cache on its roster: `cargo run --release --example lab -- pick`.

#[path = "../tests/adapter/mod.rs"]
mod adapter;

use std::process::ExitCode;

use adapter::Mine;
use grimoire_lab::{Contender, CountingAllocator};

// It measures memory, and finds leaks.
#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

fn main() -> ExitCode {
    grimoire_lab::run_with([Contender::plain::<Mine<u64>>("mine", "a hash map and a B-tree")])
}
