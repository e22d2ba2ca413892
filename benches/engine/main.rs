//! `cargo bench --bench engine [-- speed|hashers|memory|scale]` measures the general-purpose caches,
//! and prints the Markdown tables for docs/figures.md.

mod hashers;
mod memory;
mod scale;
mod speed;

use std::time::Duration;

use grimoire_lab::CountingAllocator;
use grimoire_lab::internals::{CutOff, Goal, Settings, unsettled_cells};

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

const SETTINGS: Settings<'static> = Settings {
    seed: 1,
    goal: Goal::Throughput,
    cut_off: CutOff::AfterTotal(Duration::MAX),
    time: Duration::from_secs(20),
    unsettled: unsettled_cells,
    progress: &|_| {},
};

fn main() {
    let wanted = Vec::from_iter(std::env::args().skip(1).filter(|it| !it.starts_with('-')));
    let parts: [(&str, fn()); 4] = [
        ("speed", speed::report),
        ("hashers", hashers::report),
        ("memory", memory::report),
        ("scale", scale::report),
    ];
    if let Some(unknown) = wanted.iter().find(|wanted| parts.iter().all(|(name, _)| name != wanted))
    {
        panic!("unknown benchmark {unknown}; choose from speed, hashers, memory and scale");
    }
    for (name, report) in parts {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            report();
        }
    }
}
