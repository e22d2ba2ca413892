//! Reads the user's logs, scripts and stored runs, and replaces output files safely.

mod replace;
pub mod script;
mod staging;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
pub use grimoire_trace::files::{
    Lines, can_reserve, ensure_room, file_name, label, label_all, open,
};
use grimoire_trace::{Options, Progress, Trace};

pub use self::replace::{ensure_writable, make_folder, replace_file, replace_report};
pub use self::staging::Change;
use crate::results::Results;

const MAX_RESULTS_BYTES: usize = 256 << 20;

#[cfg(feature = "logs")]
pub fn read_log(paths: &[PathBuf], options: &Options, progress: Progress<'_>) -> Result<Trace> {
    Trace::open_all(paths, options, progress)
}

#[cfg(not(feature = "logs"))]
pub fn read_log(_: &[PathBuf], _: &Options, _: Progress<'_>) -> Result<Trace> {
    anyhow::bail!("this build cannot read logs; enable the feature `logs` of grimoire-lab")
}

/// Reads a stored run from a file, or from the `results.json` of a folder.
pub fn read_results(path: &Path) -> Result<Results> {
    let path = if path.is_dir() { &path.join("results.json") } else { path };
    let (mut lines, mut json) = (Lines::open(path)?.with_limit(MAX_RESULTS_BYTES), Vec::new());
    while lines.advance()? {
        json.extend(lines.line().iter().chain(b"\n"));
        let fits = json.len() <= MAX_RESULTS_BYTES;
        ensure!(fits, lines.file_error("larger than the limit of 256 MiB"));
    }
    Results::parse(&json).with_context(|| format!("{} is not a usable results.json", label(path)))
}
