//! The way to the readers of logs, which a build may leave out.

use std::path::PathBuf;

use anyhow::Result;
use grimoire_trace::{Options, Progress, Trace};

#[cfg(feature = "logs")]
pub fn read_log(paths: &[PathBuf], options: &Options, progress: Progress<'_>) -> Result<Trace> {
    Trace::open_all(paths, options, progress)
}

#[cfg(not(feature = "logs"))]
pub fn read_log(_: &[PathBuf], _: &Options, _: Progress<'_>) -> Result<Trace> {
    anyhow::bail!("this build reads no logs; add the feature `logs` of grimoire-lab to Cargo.toml")
}
