//! Reads a stored run of any format as one of today's.

use anyhow::{Result, ensure};
use grimoire_check::internals::FaultTable;
use serde::Deserialize;

use super::point::Point;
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
    verdict: serde_json::Value,
}

#[derive(Deserialize)]
struct EarlierLog {
    /// If not, they were no part of the run's report.
    shows_grimoires: bool,
    /// One for each cell of `keys`.
    points: Vec<Point>,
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
        let mut results: Self = serde_json::from_slice(json)?;
        if format_version < 3 {
            results.migrate(serde_json::from_slice(json)?)?;
        }
        results.validate()?;
        Ok(results)
    }

    fn migrate(&mut self, earlier: Earlier) -> Result<()> {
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
        let hits = keys.contenders.iter().map(|it| (it.name.clone(), vec![point.hits]));
        Some(Point { hits_by_seed: hits.collect(), ..point })
    };
    keys.cells.iter().filter_map(point).collect()
}

fn first_pass(&Cell { capacity, first_pass, .. }: &Cell) -> Option<Point> {
    let Shares { casts: requests, hits, evictions, refusals, .. } = first_pass?;
    Some(Point { capacity, requests, hits, evictions, refusals, ..Point::default() })
}
