//! Records the commit, compiler, machine and command line of a run.

use std::path::Path;

use sysinfo::{CpuRefreshKind, RefreshKind, System};

use super::trials::Effort;
use crate::files::file_name;
use crate::results::Provenance;

pub(super) fn of(seed: u64, effort: Effort) -> Provenance {
    let system =
        System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
    let cpu =
        system.iter().flat_map(System::cpus).next().map_or("unknown", |cpu| cpu.brand().trim());
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    Provenance {
        version: env!("CARGO_PKG_VERSION").to_owned(),
        commit: env!("GRIMOIRE_COMMIT").to_owned(),
        compiler: env!("GRIMOIRE_COMPILER").to_owned(),
        cpu: format!("{cpu}, {threads} threads"),
        system: format!("{} on {}", std::env::consts::OS, std::env::consts::ARCH),
        seed,
        command: command(),
        quick: effort == Effort::Quick,
        stops_when_settled: effort == Effort::UntilSettled,
        debug_build: cfg!(debug_assertions),
    }
}

/// The command line, quoted for a shell. Where the report went is no part of the measurement.
fn command() -> String {
    let mut typed = std::env::args_os().map(|word| word.to_string_lossy().into_owned());
    let mut words = Vec::from_iter(typed.next().map(|program| file_name(Path::new(&program))));
    while let Some(word) = typed.next() {
        match word.as_str() {
            "--out" => drop(typed.next()),
            _ if word.starts_with("--out=") => {}
            _ => words.push(word),
        }
    }
    shlex::try_join(words.iter().map(String::as_str)).expect("an argument has no zero byte")
}
