//! The `grimoire` command.

#[global_allocator]
static ALLOCATOR: grimoire_lab::CountingAllocator = grimoire_lab::CountingAllocator;

fn main() -> std::process::ExitCode {
    grimoire_lab::run_with([])
}
