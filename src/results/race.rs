//! The stored measurements of contenders that were timed side by side.

use grimoire_common::words::{count, plural};
use serde::{Deserialize, Serialize};
use strum::Display;

use super::point::Point;

/// How many times slower than the fastest a contender must be, to be cut off once over budget.
pub const CUT_OFF_FACTOR: f64 = 8.0;

/// A run has at most one race of each name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Display)]
#[serde(rename_all = "lowercase")]
pub enum RaceName {
    #[default]
    #[strum(to_string = "the race of the Grimoires")]
    Grimoires,
    #[strum(to_string = "the race on the trace's own keys")]
    Keys,
    #[strum(to_string = "the race on threads")]
    Threads,
    /// A cell's `capacity` is the number of loadouts in the shop.
    #[strum(to_string = "the duel")]
    Duel,
}

/// What a run of calls did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shares {
    pub calls: u64,
    pub casts: u64,
    pub hits: u64,
    pub prepares: u64,
    pub evictions: u64,
    pub refusals: u64,
    /// Binds and unbinds.
    pub bindings: u64,
}

/// Contenders measured side by side.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Race {
    #[serde(default)]
    pub name: RaceName,
    pub contenders: Vec<Described>,
    /// Those that ran where they could, and are not ranked.
    #[serde(default)]
    pub alternatives: Vec<Described>,
    /// The contender that ran twice.
    pub twin_of: String,
    pub workloads: Vec<Described>,
    pub cells: Vec<Cell>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Described {
    pub name: String,
    pub about: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub type_path: Option<String>,
    /// As `cargo add` takes it, with the version that was measured.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub package: Option<String>,
    /// Someone else's crate, which does not change with our code.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub published: bool,
}

/// A workload at a capacity.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Cell {
    pub workload: String,
    pub capacity: u64,
    /// How many share each cache. A call's time is then that of the thread which makes it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub threads: Option<usize>,
    /// In steady state.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shares: Option<Shares>,
    /// Formats 1 and 2 have this in place of `replay`.
    #[serde(skip_serializing)]
    pub first_pass: Option<Shares>,
    /// The hits on the whole trace, with those of each contender if they may differ.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replay: Option<Point>,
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
    /// The rounds in which its threads ran one after another, and so hardly met.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rounds_apart: Option<usize>,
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
    /// Not tried, since it was too slow at a smaller capacity.
    TooSlow,
    /// Tried, and stopped because it was far slower than the others.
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

impl Cell {
    pub fn run_of(&self, contender: &str) -> Option<&Run> {
        self.runs.iter().chain(&self.alternatives).find(|run| run.contender == contender)
    }

    /// The contenders', the alternatives' and the twin's.
    pub fn all_runs_mut(&mut self) -> impl Iterator<Item = &mut Run> {
        self.runs.iter_mut().chain(&mut self.alternatives).chain([&mut self.twin])
    }

    /// Whether every ranked contender was too slow here.
    pub fn is_abandoned(&self) -> bool {
        self.runs.iter().all(|run| run.skipped.is_some())
    }

    pub fn instances(&self) -> usize {
        let rounds =
            self.runs.iter().chain(&self.alternatives).map(|run| run.ns_per_call.len()).max();
        rounds.unwrap_or(0) / self.rounds_per_instance.max(1)
    }

    pub fn place(&self) -> String {
        format!("{} at {}{}", self.workload, count(self.capacity), self.on_threads())
    }

    /// It follows the capacity, and is empty if no cache is shared.
    pub fn on_threads(&self) -> String {
        self.threads.map(|it| format!(" on {}", plural(it, "thread"))).unwrap_or_default()
    }

    /// Whether a median time here may be that of threads which did not run together.
    pub fn has_threads_apart(&self) -> bool {
        self.runs
            .iter()
            .any(|run| run.rounds_apart.is_some_and(|it| it > run.ns_per_call.len() / 3))
    }

    /// No two cells of a race have the same.
    pub fn identity(&self) -> (&str, u64, Option<usize>) {
        (&self.workload, self.capacity, self.threads)
    }
}

/// "3 cells, such as zipf at 64", or `None` of no cells.
pub fn some_cells<'a>(mut cells: impl Iterator<Item = &'a Cell>) -> Option<String> {
    let first = cells.next()?.place();
    Some(format!("{}, such as {first}", plural(1 + cells.count(), "cell")))
}

impl Race {
    /// The most that shared a cache.
    pub fn threads(&self) -> Option<usize> {
        self.cells.iter().filter_map(|cell| cell.threads).max()
    }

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
        Self { name: name.to_owned(), about: about.to_owned(), ..Self::default() }
    }

    /// Whether two runs describe the same workload. Releases word a description differently, so only
    /// its numbers and the names in quotes count.
    pub fn is_same_work(&self, other: &Self) -> bool {
        fn facts(about: &str) -> impl Iterator<Item = &str> {
            let numbers = about.split(|c: char| !c.is_ascii_digit()).filter(|it| !it.is_empty());
            numbers.chain(about.split('"').skip(1).step_by(2))
        }
        self.name == other.name && facts(&self.about).eq(facts(&other.about))
    }

    pub fn is_ours(&self) -> bool {
        self.type_path.as_ref().is_some_and(|path| path.starts_with("grimoire_cache::"))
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

#[test]
fn work_is_the_same_in_other_words_but_not_with_other_figures_or_columns() {
    let old = Described::new("t", r#"form csv, key in column "a"; 3,000 requests"#);
    let is_same = |name, about| old.is_same_work(&Described::new(name, about));
    assert!(is_same("t", r#"format CSV with the key in "a", 3,000 requests."#));
    assert!(!is_same("t", r#"form csv, key in column "b"; 3,000 requests"#));
    assert!(!is_same("t", r#"form csv, key in column "a"; 3,001 requests"#));
    assert!(!is_same("u", &old.about));
}
