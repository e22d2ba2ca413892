//! Reads a stored run of any format as one of today's.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use grimoire_check::internals::FaultTable;
use serde::Deserialize;
use serde_json::{Value, json};

use super::point::{Point, Served};
use super::race::{Cell, Race, RaceName, Shares};
use super::run::{FORMAT_VERSION, Log, Results};

/// What formats 1 and 2 have in place of a list of races.
#[derive(Deserialize)]
struct Earlier {
    grimoire: Race,
    keys: Option<Race>,
    duel: Option<Race>,
    log: Option<EarlierLog>,
    faults: FaultTable,
    #[serde(default)]
    verdict: Value,
}

#[derive(Deserialize)]
struct EarlierLog {
    /// If not, they were no part of the run's report.
    shows_grimoires: bool,
    /// One for each cell of `keys`.
    points: Vec<Point>,
}

/// What a point has before format 4, in place of `candidates` and most of `contender_hits`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct EarlierPoint {
    capacity: u64,
    quick_cache_hits: Option<u64>,
    rival_hits: BTreeMap<String, u64>,
    contender_hits: BTreeMap<String, u64>,
    hits_by_seed: BTreeMap<String, Vec<u64>>,
    own_hit_bytes: BTreeMap<String, u64>,
    own_capacities: BTreeMap<String, u64>,
    sample: Option<u64>,
    quick_cache_sample: Option<u64>,
}

/// Rewrites every point within `json`. It tells of the thinnest sample of the keys that one had.
fn migrate_points(json: &mut Value) -> Result<Option<u64>> {
    let inner: Vec<&mut Value> = match json {
        Value::Object(fields) if fields.contains_key("requests") => {
            let mut old: EarlierPoint = serde_json::from_value(fields.clone().into())?;
            old.contender_hits.extend(old.rival_hits);
            old.contender_hits.extend(old.quick_cache_hits.map(|it| ("quick_cache".into(), it)));
            let candidates = old.hits_by_seed.into_iter().map(|(name, hits)| {
                let own = old.own_capacities.get(&name).copied();
                let served = Served {
                    capacity: own.unwrap_or(old.capacity),
                    hits,
                    hit_bytes: old.own_hit_bytes.get(&name).copied(),
                    falls_short: own.is_none() && !old.own_capacities.is_empty(),
                    ..Served::default()
                };
                (name, served)
            });
            fields.insert("candidates".into(), json!(BTreeMap::from_iter(candidates)));
            fields.insert("contender_hits".into(), json!(old.contender_hits));
            return Ok(old.sample.max(old.quick_cache_sample));
        }
        Value::Object(fields) => fields.values_mut().collect(),
        Value::Array(items) => items.iter_mut().collect(),
        _ => Vec::new(),
    };
    inner.into_iter().try_fold(None, |thinnest, it| Ok(migrate_points(it)?.max(thinnest)))
}

impl Results {
    pub fn parse(json: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Head {
            format_version: u64,
        }
        let Head { format_version } = serde_json::from_slice(json)?;
        ensure!(
            (1..=FORMAT_VERSION).contains(&format_version),
            "its format version is {format_version}, and this release reads 1 to {FORMAT_VERSION}"
        );
        let results: Self = match format_version {
            FORMAT_VERSION => serde_json::from_slice(json)?,
            _ => Self::migrated(serde_json::from_slice(json)?)?,
        };
        results.validate()?;
        Ok(results)
    }

    fn migrated(mut json: Value) -> Result<Self> {
        let sample = migrate_points(&mut json)?;
        let mut results = Self::deserialize(&json)?;
        if results.format_version < 3 {
            results.migrate_races(Earlier::deserialize(&json)?)?;
        }
        results.is_on_a_log = !results.curve.is_empty();
        let Some(log) = &mut results.log else { return Ok(results) };
        log.notes.extend(sample.map(|one_in| {
            format!("the hits of caches that are no LRU were estimated from as few as one key in {one_in}")
        }));
        if results.races.first().is_some_and(|race| race.name != RaceName::Grimoires) {
            let memory = if log.target.is_some() { "an estimate" } else { "without values" };
            log.notes.push(format!("this run is of format {}, whose memory is {memory}. Run pick again to count it all, and for a module to paste", results.format_version));
        }
        // Such a run has the heap of the race and, for a target, a formula for the values.
        for Cell { replay, runs, .. } in results.races.iter_mut().flat_map(|race| &mut race.cells) {
            let Some(Point { in_bytes, bytes, requests, candidates, .. }) = replay else {
                continue;
            };
            let mean_size = bytes.map_or(1024.0, |bytes| bytes as f64 / (*requests).max(1) as f64);
            for (name, served) in candidates {
                let heap =
                    runs.iter().find(|run| run.contender == *name).and_then(|run| run.memory);
                let values = served.capacity as f64 * if *in_bytes { 1.0 } else { mean_size };
                let parts =
                    heap.map(|it| it.bytes).into_iter().chain(log.target.map(|_| values as u64));
                served.memory_bytes = parts.reduce(u64::saturating_add);
            }
        }
        Ok(results)
    }

    fn migrate_races(&mut self, earlier: Earlier) -> Result<()> {
        let Earlier { mut grimoire, keys, duel, log, faults, verdict } = earlier;
        if self.format_version == 1 {
            // It has no curve, but has a trace's hits at the capacities that it timed.
            self.curve = grimoire.cells.iter().filter_map(first_pass).collect();
            self.stored_verdict = serde_json::from_value(verdict).ok();
        }
        self.faults = Some(faults).filter(|table| !table.rows.is_empty());

        let is_shown = keys.is_none() || log.as_ref().is_none_or(|log| log.shows_grimoires);
        self.races.clear();
        if let Some(mut keys) = keys {
            let points = log.map_or_else(|| hits_of_lru(&keys, &grimoire), |log| log.points);
            ensure!(points.len() == keys.cells.len(), "its replays do not fit its race");
            keys.cells.iter_mut().zip(points).for_each(|(cell, point)| cell.replay = Some(point));
            let quick_cache =
                keys.contenders.iter_mut().filter(|it| it.published && it.name == "quick_cache");
            quick_cache.for_each(|it| it.package = Some("quick_cache@0.8".to_owned()));
            self.log.get_or_insert_with(Log::default);
            self.races.push(Race { name: RaceName::Keys, ..keys });
        }
        if is_shown {
            grimoire.cells.iter_mut().for_each(|cell| cell.replay = first_pass(cell));
            self.races.push(Race { name: RaceName::Grimoires, ..grimoire });
        } else {
            let is_hidden = |name: &str| grimoire.lists(name) && !self.races[0].lists(name);
            self.checks.retain(|check| !is_hidden(&check.contender));
            self.hunts.retain(|hunt| !is_hidden(&hunt.contender));
        }
        self.races.extend(duel.map(|duel| Race { name: RaceName::Duel, ..duel }));

        // Format 1 made no fresh instances, so each of its rounds becomes a sample.
        let cells = self.races.iter_mut().flat_map(|race| &mut race.cells);
        cells.filter(|_| self.format_version == 1).for_each(|cell| cell.rounds_per_instance = 1);
        Ok(())
    }
}

/// A race on a trace's keys that was stored with no `log` had only LRU caches, and those get the hits
/// of a Grimoire.
fn hits_of_lru(keys: &Race, grimoires: &Race) -> Vec<Point> {
    let point = |raced: &Cell| {
        let point = first_pass(grimoires.cells.iter().find(|it| it.capacity == raced.capacity)?)?;
        let served =
            Served { capacity: point.capacity, hits: vec![point.hits], ..Served::default() };
        let candidates = keys.contenders.iter().map(|it| (it.name.clone(), served.clone()));
        Some(Point { candidates: candidates.collect(), ..point })
    };
    keys.cells.iter().filter_map(point).collect()
}

fn first_pass(&Cell { capacity, first_pass, .. }: &Cell) -> Option<Point> {
    let Shares { casts: requests, hits, evictions, refusals, .. } = first_pass?;
    Some(Point { capacity, requests, hits, evictions, refusals, ..Point::default() })
}
