//! `results.json`: all that a run measured, from which every report is drawn.
//!
//! Saved files must open in every later release. Add fields with a default; rename nothing.

mod migrate;
mod validate;

use std::collections::BTreeMap;

use grimoire_check::Coverage;
use grimoire_check::faults::FaultTable;
pub use grimoire_check::scribe::Shares;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumMessage, VariantArray};

pub use self::migrate::StoredVerdict;

pub const FORMAT_VERSION: u64 = 2;
/// How many times slower than the fastest a contender must be, to be cut off once over budget.
pub const CUT_OFF_FACTOR: f64 = 8.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Results {
    pub format_version: u64,
    pub goal: Goal,
    pub provenance: Provenance,
    pub checks: Vec<Check>,
    /// Empty but in format 1. `grimoire faults` makes this table.
    pub faults: FaultTable,
    #[serde(default)]
    pub hunts: Vec<Hunt>,
    /// What timing an empty call reads. Latencies include it.
    pub timer_overhead_ns: u64,
    /// A trace's hit ratios.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub curve: Vec<Point>,
    pub grimoire: Benchmark,
    /// `Cache`, the published crates and a user's plain caches, on a trace's own keys.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub keys: Option<Benchmark>,
    /// What was asked of a trace.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub log: Option<Log>,
    /// Its cells' `capacity` is the number of loadouts in the shop.
    pub duel: Option<Benchmark>,
    /// Of a run that was migrated from format 1.
    #[serde(skip)]
    pub stored_verdict: Option<StoredVerdict>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Log {
    /// `None` if the user did not say.
    pub miss_cost_ns: Option<f64>,
    /// Whether the user gave no capacity and no target.
    pub chose_capacity: bool,
    /// Whether Grimoires were asked for, though the trace has no priorities.
    pub shows_grimoires: bool,
    pub has_expiry: bool,
    pub max_size: Option<u64>,
    /// The keys in the part that was timed, if the whole trace has the cache hold more.
    pub too_few_timed_keys: Option<u64>,
    /// What to know of the log before trusting its figures.
    #[serde(default)]
    pub notes: Vec<String>,
    /// The lines that held something and gave no event, by their kind.
    #[serde(default)]
    pub left_out: BTreeMap<String, u64>,
    /// One for each cell of `keys`, by rising capacity. The verdict is for the last.
    pub points: Vec<Point>,
}

/// What a trace gets at one capacity, from an empty cache.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Point {
    pub capacity: u64,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub in_bytes: bool,
    pub requests: u64,
    pub hits: u64,
    /// These three kinds of miss are `None` in a run that was stored without them.
    pub first_read_misses: Option<u64>,
    pub expired_misses: Option<u64>,
    pub evicted_misses: Option<u64>,
    pub evictions: u64,
    pub refusals: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hit_bytes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub optimal_hits: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quick_cache_hits: Option<u64>,
    /// Of the real cache, if the log tells them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recorded_hits: Option<u64>,
    /// Of the plain caches that a user entered, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub contender_hits: BTreeMap<String, u64>,
    /// If `quick_cache_hits` is an estimate, it is from one key in this many.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quick_cache_sample: Option<u64>,
    /// Of each candidate in a race. The hits of an LRU cache do not depend on the seed, so it has one.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub hits_by_seed: BTreeMap<String, Vec<u64>>,
}

/// What is ranked.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumMessage, VariantArray,
)]
#[strum(serialize_all = "lowercase")]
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
    /// Whether it is a plain cache, and holds keys where a Grimoire holds spells.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub plain: bool,
    pub patterns: u64,
    pub cliffs: Vec<Cliff>,
    /// A capacity, and the nanoseconds of the longest call on the way to it.
    pub filling: Option<(u64, u64)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cliff {
    pub kind: CliffKind,
    /// The last point's cost over the first's.
    pub growth: f64,
    pub pattern: String,
    /// The verb of the call that is dear.
    pub call: String,
    /// Capacities and nanoseconds; for a leak, calls and bytes.
    pub points: Vec<(u64, f64)>,
}

/// What grows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum CliffKind {
    /// The mean cost of a call, about as the capacity does.
    Slow,
    /// The longest call once full, while the mean does not.
    Pause,
    /// The heap, with the number of calls.
    Leak,
}

/// Contenders measured side by side.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Benchmark {
    pub contenders: Vec<Described>,
    /// Those that ran where they could, and are not ranked.
    #[serde(default)]
    pub alternatives: Vec<Described>,
    /// The contender that ran twice.
    pub twin_of: String,
    pub workloads: Vec<Described>,
    pub cells: Vec<Cell>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Described {
    pub name: String,
    pub about: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub type_path: Option<String>,
    /// Someone else's crate, which does not change with our code.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub published: bool,
}

/// A workload at a capacity.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Cell {
    pub workload: String,
    pub capacity: u64,
    /// In steady state.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shares: Option<Shares>,
    /// Of a trace, from an empty grimoire, as `replay` counts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_pass: Option<Shares>,
    /// How many rounds in a row were played on the same instances.
    #[serde(default)]
    pub rounds_per_instance: usize,
    pub runs: Vec<Run>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub alternatives: Vec<Run>,
    pub twin: Run,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Run {
    pub contender: String,
    /// A figure for each round; none if it was skipped.
    pub ns_per_call: Vec<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skipped: Option<Skip>,
    /// Until it was cut off.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rough_ns_per_call: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latency: Option<Latency>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory: Option<Memory>,
    /// Each instance's p99.9 over `latency.p999_ns`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tail_by_instance: Vec<f64>,
    /// Each instance's bytes over `memory.bytes`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bytes_by_instance: Vec<f64>,
    /// The duel's time to prepare a shop.
    #[serde(skip_serializing_if = "Option::is_none")]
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

/// Each quantile is the median over instances.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Latency {
    pub p50_ns: u64,
    pub p99_ns: u64,
    pub p999_ns: u64,
    /// The least over instances: a pause that is the structure's own comes in all of them.
    pub longest_ns: u64,
    /// Before the steady state, when tables grow.
    pub longest_warming_ns: u64,
    /// In any instance, so with the machine's pauses.
    pub longest_seen_ns: u64,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Memory {
    pub bytes_per_spell: f64,
    pub bytes: u64,
    pub peak_bytes: u64,
    pub allocations_per_call: f64,
}

impl Goal {
    pub fn label(self) -> &'static str {
        match self {
            Self::Throughput => "time for each call",
            Self::Latency => "p99.9 latency",
            Self::Memory => "memory for each spell",
        }
    }
}

impl Provenance {
    /// `cpu`, without the number of threads that the machine could run. A run uses one.
    pub fn cpu_model(&self) -> &str {
        let parts = self.cpu.rsplit_once(", ").filter(|(_, count)| count.ends_with(" threads"));
        parts.map_or(&self.cpu, |(model, _)| model)
    }
}

impl Hunt {
    /// The hunt in `pick` begins with this many patterns that are known to hurt.
    pub const KNOWN_PATTERNS: usize = 6;
}

impl Cell {
    pub fn run_of(&self, contender: &str) -> Option<&Run> {
        self.runs.iter().chain(&self.alternatives).find(|run| run.contender == contender)
    }

    /// The contenders', the alternatives' and the twin's.
    pub fn all_runs_mut(&mut self) -> impl Iterator<Item = &mut Run> {
        self.runs.iter_mut().chain(&mut self.alternatives).chain([&mut self.twin])
    }

    pub fn instances(&self) -> usize {
        let rounds =
            self.runs.iter().chain(&self.alternatives).map(|run| run.ns_per_call.len()).max();
        rounds.unwrap_or(0) / self.rounds_per_instance.max(1)
    }

    pub fn place(&self) -> String {
        format!("{} at {}", self.workload, grimoire_common::words::count(self.capacity))
    }
}

impl Benchmark {
    pub fn cells_of(&self, workload: &str) -> Vec<&Cell> {
        self.cells.iter().filter(|cell| cell.workload == workload).collect()
    }

    /// The contenders, then the alternatives.
    pub fn everyone(&self) -> impl Iterator<Item = &Described> {
        self.contenders.iter().chain(&self.alternatives)
    }

    /// The alternatives that are published caches as they come.
    pub fn plain_crates(&self) -> Vec<&str> {
        self.alternatives.iter().filter(|it| it.is_plain_crate()).map(|it| &*it.name).collect()
    }

    pub fn lists(&self, name: &str) -> bool {
        self.everyone().any(|listed| listed.name == name)
    }

    pub fn is_published(&self, name: &str) -> bool {
        self.everyone().any(|listed| listed.name == name && listed.published)
    }
}

impl Described {
    pub fn new(name: &str, about: &str) -> Self {
        Self { name: name.to_owned(), about: about.to_owned(), type_path: None, published: false }
    }

    /// Whether it is a published cache as it comes, and not a Grimoire that we built on a crate.
    pub fn is_plain_crate(&self) -> bool {
        self.published && self.type_path.is_some()
    }
}

impl Run {
    pub fn new(contender: &str) -> Self {
        Self { contender: contender.to_owned(), ..Self::default() }
    }
}
