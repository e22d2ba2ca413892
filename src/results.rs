//! `results.json`: all that a run measured, from which every report is drawn.
//!
//! Saved files must open in every later release. Add fields with a default; rename nothing.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use grimoire_check::Coverage;
use grimoire_check::faults::FaultTable;
use serde::{Deserialize, Serialize};

use crate::files::Lines;
use crate::workload::Shares;

pub const FORMAT_VERSION: u64 = 1;
const MAX_BYTES: usize = 64 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Results {
    pub format_version: u64,
    pub goal: Goal,
    pub provenance: Provenance,
    pub checks: Vec<Check>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub faults: Option<FaultTable>,
    #[serde(default)]
    pub hunts: Vec<Hunt>,
    /// What timing an empty call reads. Latencies include it.
    pub timer_overhead_ns: u64,
    pub grimoire: Study,
    /// Its cells' `capacity` is the number of loadouts in the shop.
    pub duel: Option<Study>,
}

/// What is ranked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Goal {
    /// The median time for each call
    Throughput,
    /// The time that 99.9% of calls stay within
    Latency,
    /// Bytes for each spell
    Memory,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Provenance {
    pub version: String,
    pub commit: String,
    pub compiler: String,
    pub cpu: String,
    pub system: String,
    pub seed: u64,
    pub command: String,
    pub quick: bool,
    pub debug_build: bool,
}

/// A contender has `passed`, or has a `finding` and is not measured.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Check {
    pub contender: String,
    pub passed: Option<Coverage>,
    pub finding: Option<String>,
}

/// What a search for one contender's cliffs found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hunt {
    pub contender: String,
    pub patterns: u64,
    pub cliffs: Vec<Cliff>,
    /// A capacity, and the nanoseconds of the longest call on the way to it.
    pub filling: Option<(u64, u64)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cliff {
    pub kind: Kind,
    /// The last point's cost over the first's.
    pub growth: f64,
    pub pattern: String,
    /// The verb of the call that is dear.
    pub call: String,
    /// Capacities and nanoseconds; for a leak, calls and bytes.
    pub points: Vec<(u64, f64)>,
}

/// What grows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// The mean cost of a call, about as the capacity does.
    Slow,
    /// The longest call once full, while the mean does not.
    Pause,
    /// The heap, with the number of calls.
    Leak,
}

impl std::fmt::Display for Kind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// Contenders measured side by side.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Study {
    pub contenders: Vec<Described>,
    /// The contender that ran twice.
    pub twin_of: String,
    pub workloads: Vec<Described>,
    pub cells: Vec<Cell>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Described {
    pub name: String,
    pub about: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub type_path: Option<String>,
}

/// A workload at a capacity.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Cell {
    pub workload: String,
    pub capacity: u64,
    /// In steady state.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shares: Option<Shares>,
    /// Of a trace, from an empty grimoire, as `replay` counts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_pass: Option<Shares>,
    pub runs: Vec<Run>,
    pub twin: Run,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Run {
    pub contender: String,
    /// A figure for each round; none if it was skipped.
    pub ns_per_call: Vec<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skipped: Option<Skip>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub latency: Option<Latency>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub memory: Option<Memory>,
    /// The duel's time to prepare a shop.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prepare_ns: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Skip {
    /// Beyond the capacity at which the roster stops it.
    TooSlow,
    /// Over the time budget, and far behind.
    CutOff,
}

/// Each call is timed on two copies, and counts with the lesser time: a pause that is the
/// structure's own comes at the same call in both.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Latency {
    pub p50_ns: u64,
    pub p99_ns: u64,
    pub p999_ns: u64,
    pub longest_ns: u64,
    /// Before the steady state, when tables grow.
    pub longest_warming_ns: u64,
    /// In either copy, so with the machine's pauses.
    pub longest_seen_ns: u64,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Memory {
    pub bytes_per_spell: f64,
    pub bytes: u64,
    pub peak_bytes: u64,
    pub allocations_per_call: f64,
}

impl Cell {
    pub fn run_of(&self, contender: &str) -> Option<&Run> {
        self.runs.iter().find(|run| run.contender == contender)
    }
}

impl Study {
    pub fn cells_of(&self, workload: &str) -> Vec<&Cell> {
        self.cells.iter().filter(|cell| cell.workload == workload).collect()
    }

    fn check(&self) -> Result<()> {
        ensure!(!self.cells.is_empty() && !self.contenders.is_empty(), "it has no measurements");
        for cell in &self.cells {
            let mut times = cell.runs.iter().chain([&cell.twin]).flat_map(|run| &run.ns_per_call);
            let at = || format!("{} at capacity {}", cell.workload, cell.capacity);
            ensure!(
                times.all(|time| (1e-6..1e15).contains(time)),
                "{} has an impossible time",
                at()
            );
            let listed = self.workloads.iter().any(|workload| workload.name == cell.workload);
            ensure!(listed, "{} is of a workload that is not listed", at());
        }
        Ok(())
    }
}

impl Results {
    /// Reads a file, or the `results.json` of a folder.
    pub fn open(path: &Path) -> Result<Self> {
        let path = if path.is_dir() { &path.join("results.json") } else { path };
        let (mut lines, mut json) = (Lines::open_with_limit(path, MAX_BYTES)?, Vec::new());
        while lines.advance()? {
            json.extend(lines.line().iter().chain(b"\n"));
            ensure!(json.len() <= MAX_BYTES, lines.file_error("larger than the limit of 64 MiB"));
        }
        Self::parse(&json)
            .with_context(|| format!("{} is not a usable results.json", path.display()))
    }

    fn parse(json: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Head {
            format_version: u64,
        }
        match serde_json::from_slice::<Head>(json)?.format_version {
            FORMAT_VERSION => {}
            other => {
                bail!("its format version is {other}, and this release reads {FORMAT_VERSION}")
            }
        }
        let results: Self = serde_json::from_slice(json)?;
        [&results.grimoire].into_iter().chain(&results.duel).try_for_each(Study::check)?;
        Ok(results)
    }
}
