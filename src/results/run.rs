//! The results of one run of `pick`: its checks, its measurements and where it ran.

use std::collections::BTreeMap;

use grimoire_check::Coverage;
use grimoire_check::internals::FaultTable;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumMessage, VariantArray};

use super::point::{Point, Served};
use super::race::{Race, RaceName};

pub const FORMAT_VERSION: u64 = 4;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Results {
    /// That of the file, also once it is migrated.
    pub format_version: u64,
    pub goal: Goal,
    pub provenance: Provenance,
    /// What timing an empty call reads. Latencies include it.
    pub timer_overhead_ns: u64,
    pub checks: Vec<Check>,
    #[serde(default)]
    pub hunts: Vec<Hunt>,
    /// If not, the work was generated, or a script.
    #[serde(default)]
    pub is_on_a_log: bool,
    /// A log's hit ratios under LRU.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub curve: Vec<Point>,
    /// What was asked of a trace, or of plain caches on generated work.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<Log>,
    /// The verdict is about the first.
    #[serde(default)]
    pub races: Vec<Race>,
    /// Only format 1 stored these two.
    #[serde(skip)]
    pub faults: Option<FaultTable>,
    #[serde(skip)]
    pub stored_verdict: Option<StoredVerdict>,
}

/// What a run of format 1 concluded, by the rule of its release.
#[derive(Clone, Debug, Deserialize)]
pub struct StoredVerdict {
    pub winner: String,
    pub tied_with: Vec<String>,
    /// The share by which the twins differed.
    pub noise_floor: f64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Log {
    /// `None` if the user did not say.
    pub miss_cost_ns: Option<f64>,
    /// The speed at which a miss fetches its bytes, if the user gave one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bytes_per_second: Option<f64>,
    /// In hits for a million requests.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<u64>,
    /// Whether the user gave no capacity and no target.
    pub chose_capacity: bool,
    pub has_expiry: bool,
    pub max_size: Option<u64>,
    /// Some of the candidates at other capacities than the verdict's, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub at_other_sizes: BTreeMap<String, Vec<Served>>,
    /// The keys in the part that was timed, if the whole trace has the cache hold more.
    pub too_few_timed_keys: Option<u64>,
    /// How the replay disagrees with the real cache, if it does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub disagreement: Option<String>,
    /// What to know of the log before trusting its figures.
    #[serde(default)]
    pub notes: Vec<String>,
    /// The lines that held something and gave no event, by their kind.
    #[serde(default)]
    pub left_out: BTreeMap<String, u64>,
}

/// What is ranked.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumMessage, VariantArray,
)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Goal {
    /// The median time of a call
    Throughput,
    /// The time that 99.9% of calls stay within
    Latency,
    /// A Grimoire's bytes per entry, or a plain cache's total bytes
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
    /// The run had neither `--quick` nor `--thorough`, so single cells may have few samples.
    #[serde(default)]
    pub stops_when_settled: bool,
    pub debug_build: bool,
}

/// A contender has `passed`, or has a `finding` and is not measured.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Check {
    pub contender: String,
    pub passed: Option<Coverage>,
    pub finding: Option<String>,
    /// The optional calls that it passed without, since it fails with them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub withheld: Vec<Withheld>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Withheld {
    pub call: String,
    pub finding: String,
}

/// What a search for one contender's cliffs found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hunt {
    pub contender: String,
    pub patterns: u64,
    pub cliffs: Vec<Cliff>,
    /// A capacity, and the nanoseconds of the longest call on the way to it.
    pub filling: Option<(u64, u64)>,
    /// Its time ran out among the patterns that are known to hurt.
    #[serde(default)]
    pub is_cut_short: bool,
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

/// A cliff is a cost that grows where it should stay level.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumMessage, VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum CliffKind {
    /// The mean time of a call grows about in proportion to the capacity.
    Slow,
    /// The longest call to a full cache grows with the capacity, though the mean does not.
    Pause,
    /// Memory grows with the number of calls, at a fixed capacity.
    Leak,
}

impl Withheld {
    /// In place of a call, where threads left a wrong `len`. Before format 4, it may be any duty.
    pub const THREADS: &str = "threads";
}

impl Results {
    pub fn race(&self, name: RaceName) -> Option<&Race> {
        self.races.iter().find(|race| race.name == name)
    }

    /// From format 4 on, a plain cache's hits and memory are from a replay of its module.
    pub fn predates_modules(&self) -> bool {
        self.format_version < 4
    }

    pub fn lists(&self, name: &str) -> bool {
        self.races.iter().any(|race| race.lists(name))
    }
}

impl Goal {
    pub fn label(self) -> &'static str {
        match self {
            Self::Throughput => "time per call",
            Self::Latency => "p99.9 latency",
            Self::Memory => "memory per entry",
        }
    }
}

impl Provenance {
    /// `cpu`, without the number of threads that the machine could run.
    pub fn cpu_model(&self) -> &str {
        let parts = self.cpu.rsplit_once(", ").filter(|(_, count)| count.ends_with(" threads"));
        parts.map_or(&self.cpu, |(model, _)| model)
    }
}

impl Hunt {
    /// A hunt begins with this many patterns that are known to hurt.
    pub const KNOWN_PATTERNS: usize = 7;
}
