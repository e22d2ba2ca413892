//! The `grimoire` command, with this cache added to its contenders: `cargo run --release --example lab --
//! pick`.

#[path = "../tests/adapter/mod.rs"]
mod adapter;

use std::process::ExitCode;

use adapter::Mine;
use grimoire_lab::{Contender, CountingAllocator};

// The lab needs this allocator to measure memory and to find leaks.
#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

fn main() -> ExitCode {
    grimoire_lab::run_with([Contender::plain::<Mine<u64>>("mine", "a hash map and a B-tree")])
}
