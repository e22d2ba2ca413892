//! `cargo bench --bench engine [-- speed|hashers|memory|pauses]`: the engine's figures, as Markdown.

mod hashers;
mod memory;
mod pauses;
mod speed;

use std::time::Duration;

use grimoire_lab::CountingAllocator;
use grimoire_lab::internals::{Goal, Settings, unsettled_cells};

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

const SETTINGS: Settings<'static> = Settings {
    seed: 1,
    goal: Goal::Throughput,
    budget: Duration::MAX,
    time: Duration::from_secs(20),
    unsettled: unsettled_cells,
    progress: &|_| {},
};

fn main() {
    let wanted: Vec<String> =
        std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let parts: [(&str, fn()); 4] = [
        ("speed", speed::report),
        ("hashers", hashers::report),
        ("memory", memory::report),
        ("pauses", pauses::report),
    ];
    for (name, report) in parts {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            report();
        }
    }
}
