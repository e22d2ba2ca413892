//! Chooses the workloads and the capacities that `pick` measures.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};
use grimoire_check::internals::{Call, GRIMOIRE};
use grimoire_common::words::{count, plural};

use super::recording::{MAX_CAPACITIES, Recording};
use super::trials::Effort;
use crate::caches::Entry;
use crate::files::{ensure_room, file_name, label};
use crate::race::calls::{CAPACITIES, QUICK_CAPACITIES};
use crate::results::Described;
use crate::workload::{Recipe, Workload};
use indexmap::IndexSet;
use strum::VariantArray;

/// A generated workload fills the grimoire, in every contender at once.
const MAX_GENERATED_CAPACITY: usize = 1 << 24;
/// Heap for each spell of each instance, with long names and growth, and rounded up.
const BYTES_PER_SPELL: u64 = 150;
/// The instances beside the contenders' own: the twin, four crates, and the two that write calls.
const OTHER_INSTANCES: u64 = 7;
/// The capacity of a race on threads, and that of a quick one.
const SHARED_CAPACITIES: [usize; 2] = [50_000, 12_000];
/// A race of plain caches keeps its generated requests, several for each place of each cell. So it
/// goes no further than this by default.
const LARGEST_PLAIN_CAPACITY: usize = 50_000;
const MAX_PLAIN_PLACES: usize = 2_000_000;
const BYTES_PER_PLAIN_PLACE: u64 = 2000;

/// The kind of job, with what it is done on.
pub enum Work {
    /// Grimoires on generated workloads, and the duel.
    Generated(Cells),
    /// Grimoires on a script.
    Script(Cells),
    /// Grimoires on a log that has powers or charges.
    LogWithPowers(Recording),
    /// Plain caches on generated workloads. The verdict is for the last cell.
    Plain(Cells),
    /// Plain caches on a log, and after them any Grimoires that the user wants.
    PlainLog(Recording),
}

/// Each workload at each capacity.
pub struct Cells {
    pub workloads: Vec<(Described, Workload)>,
    /// Ascending.
    pub capacities: Vec<usize>,
}

/// The `given` capacities, or else the `usual` ones.
fn capacities(given: &[usize], usual: impl FnOnce() -> Vec<usize>) -> Result<Vec<usize>> {
    ensure!(given.len() <= MAX_CAPACITIES, "more than the limit of {MAX_CAPACITIES} capacities");
    let mut capacities = if given.is_empty() { usual() } else { given.to_vec() };
    capacities.sort_unstable();
    capacities.dedup();
    Ok(capacities)
}

impl Cells {
    /// No `recipes` stands for the standard ones.
    pub fn generated(
        recipes: &[Recipe],
        given: &[usize],
        contenders: &[Entry],
        effort: Effort,
    ) -> Result<Self> {
        if let Some(capacity) = given.iter().find(|n| !(1..=MAX_GENERATED_CAPACITY).contains(n)) {
            bail!(
                "the generated workloads take a capacity from 1 to the limit of {MAX_GENERATED_CAPACITY}, not {capacity}"
            );
        }
        let capacities = capacities(given, || match effort {
            Effort::Quick => QUICK_CAPACITIES.into(),
            // Filling the largest capacity takes longer than all the rest of a run.
            Effort::UntilSettled => CAPACITIES[..CAPACITIES.len() - 1].into(),
            Effort::Thorough => CAPACITIES.into(),
        })?;
        let largest = capacities[capacities.len() - 1];
        let bytes = largest as u64 * (contenders.len() as u64 + OTHER_INSTANCES) * BYTES_PER_SPELL;
        ensure_room(bytes, format!("capacity {}", count(largest)))?;

        let named = Recipe::VARIANTS.iter().copied().filter(|it| recipes.contains(it));
        let chosen = named.chain(Recipe::standard().filter(|_| recipes.is_empty()));
        let workloads = chosen.map(|it| (it.described(), Workload::Generated(it)));
        Ok(Self { workloads: workloads.collect(), capacities })
    }

    /// Generated work for plain caches, which may be `shared` by threads. The verdict is for the last of
    /// the `recipes`.
    pub fn plain(
        recipes: &[Recipe],
        given: &[usize],
        contenders: &[Entry],
        shared: bool,
        quick: bool,
    ) -> Result<Self> {
        if let Some(recipe) = recipes.iter().find(|it| !it.is_plain_lru()) {
            let plain =
                Recipe::VARIANTS.iter().filter(|it| it.is_plain_lru()).map(Recipe::to_string);
            bail!(
                "the workload {recipe} needs a Grimoire; the workloads for a plain cache are {}",
                Vec::from_iter(plain).join(", ")
            );
        }
        let (usual_recipes, usual): (&[_], &[_]) = match (shared, quick) {
            (true, _) => (&[Recipe::Zipf], &[SHARED_CAPACITIES[usize::from(quick)]]),
            (_, true) => (&Recipe::PLAIN, &QUICK_CAPACITIES),
            _ => (&Recipe::PLAIN, &CAPACITIES),
        };
        let least = contenders.iter().map(Entry::least_capacity).fold(1, usize::max);
        let usual = usual.iter().filter(|&&it| it <= LARGEST_PLAIN_CAPACITY);
        let capacities = capacities(given, || usual.map(|&it| it.max(least)).collect())?;
        let recipes = if recipes.is_empty() { usual_recipes } else { recipes };
        let recipes = IndexSet::<_>::from_iter(recipes.iter().copied());
        let places = capacities
            .iter()
            .fold(0_usize, |sum, &it| sum.saturating_add(it))
            .saturating_mul(recipes.len());
        ensure!(
            capacities[0] >= least && places <= MAX_PLAIN_PLACES,
            "for these caches, each capacity must be at least {least}, and the sum of the capacities times the number of workloads must be at most {}",
            count(MAX_PLAIN_PLACES)
        );
        ensure_room(places as u64 * BYTES_PER_PLAIN_PLACE, "this generated work".to_owned())?;
        let workloads = recipes
            .into_iter()
            .map(|it| (it.described_for_plain_caches(), Workload::Generated(it)));
        Ok(Self { workloads: workloads.collect(), capacities })
    }

    /// With `given` capacities, each replaces the number in every `new`.
    pub fn script(path: &Path, calls: Vec<Call>, given: &[usize]) -> Result<Self> {
        calls.iter().try_for_each(|call| GRIMOIRE.admits(call)).map_err(|cause| {
            anyhow!("{}: --script takes only a Grimoire's calls: {cause}", label(path))
        })?;
        ensure!(
            !calls.iter().all(Call::is_new),
            "{}: the script has no calls to time",
            label(path)
        );
        let own = calls.iter().filter_map(Call::capacity);
        let capacities = capacities(given, || Vec::from_iter(own.max()))?;
        let about = format!("A script of {}.", plural(calls.len(), "call"));
        let script = Workload::Script { calls: calls.into(), resize: !given.is_empty() };
        Ok(Self { workloads: vec![(Described::new(&file_name(path), &about), script)], capacities })
    }

    /// Whether a plain LRU cache can play any of its cells.
    pub fn has_one_power(&self) -> bool {
        let largest = self.capacities.last().copied().unwrap_or(0);
        self.workloads.iter().any(|(_, workload)| workload.is_plain_lru(largest))
    }

    /// The Grimoires play the part of the log that is timed.
    pub fn log(log: &Recording) -> Self {
        let workload = Workload::Trace(Arc::clone(&log.timed));
        Self { workloads: vec![(log.described.clone(), workload)], capacities: log.entries() }
    }
}
