//! `cargo bench --bench peers [-- throughput|memory|scaling|pauses]`: `Tournament` beside published
//! caches, and against its own targets. Prints Markdown tables.

mod caches;
mod memory;
mod throughput;
mod worst_case;

use grimoire_lab::CountingAllocator;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

/// Powers of two and others, so that no table size is always at its best or worst load.
const CAPACITIES: [usize; 8] = [20, 128, 1000, 4096, 15_000, 65_536, 200_000, 500_000];
const SEED: u64 = 1;

fn main() {
    let wanted: Vec<String> =
        std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let parts: [(&str, fn()); 4] = [
        ("throughput", throughput::report),
        ("memory", memory::report),
        ("scaling", worst_case::report_scaling),
        ("pauses", worst_case::report_pauses),
    ];
    for (name, report) in parts {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            report();
        }
    }
}

fn print_header(title: &str, first: &str, columns: impl IntoIterator<Item = String>) {
    let columns: Vec<String> = columns.into_iter().collect();
    println!(
        "\n{title}\n\n| {first} | {} |\n|---|{}",
        columns.join(" | "),
        "--:|".repeat(columns.len())
    );
}

fn print_row(label: &str, values: impl IntoIterator<Item = f64>, decimals: usize) {
    let values: Vec<String> =
        values.into_iter().map(|value| format!("{value:.decimals$}")).collect();
    println!("| {label} | {} |", values.join(" | "));
}
