//! Reads a stored run of any format as one of today's.

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::{Cell, FORMAT_VERSION, Log, Point, Results, Shares};

/// What a run of format 1 concluded, by the rule of its release.
#[derive(Clone, Debug, Deserialize)]
pub struct StoredVerdict {
    pub winner: String,
    pub tied_with: Vec<String>,
    /// The share by which the twins differed.
    pub noise_floor: f64,
}

impl Results {
    pub fn parse(json: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Head {
            format_version: u64,
            #[serde(default)]
            verdict: serde_json::Value,
        }
        let Head { format_version, verdict } = serde_json::from_slice(json)?;
        ensure!(
            (1..=FORMAT_VERSION).contains(&format_version),
            "its format version is {format_version}, and this release reads 1 to {FORMAT_VERSION}"
        );
        let mut results: Self = serde_json::from_slice(json)?;
        if format_version == 1 {
            results.migrate_format_1(serde_json::from_value(verdict).ok());
        }
        if results.log.is_none() {
            results.log = results.log_from_cells();
        }
        results.validate()?;
        Ok(results)
    }

    /// A race on a trace's keys that was stored with no `log` had only LRU caches, and those get
    /// the hits of a Grimoire.
    fn log_from_cells(&self) -> Option<Log> {
        let keys = self.keys.as_ref()?;
        let point = |raced: &Cell| {
            let point =
                first_pass(self.grimoire.cells.iter().find(|it| it.capacity == raced.capacity)?)?;
            let hits = keys.contenders.iter().map(|it| (it.name.clone(), vec![point.hits]));
            Some(Point { hits_by_seed: hits.collect(), ..point })
        };
        let points = keys.cells.iter().map(point).collect::<Option<_>>()?;
        Some(Log { shows_grimoires: true, points, ..Log::default() })
    }

    /// Format 1 did not make fresh instances, so each of its rounds becomes a sample. It has no
    /// curve, but has a trace's hits at the capacities that it timed.
    fn migrate_format_1(&mut self, verdict: Option<StoredVerdict>) {
        for benchmark in [&mut self.grimoire].into_iter().chain(&mut self.duel) {
            benchmark.cells.iter_mut().for_each(|cell| cell.rounds_per_instance = 1);
        }
        self.curve = self.grimoire.cells.iter().filter_map(first_pass).collect();
        self.stored_verdict = verdict;
    }
}

fn first_pass(&Cell { capacity, first_pass, .. }: &Cell) -> Option<Point> {
    let Shares { casts: requests, hits, evictions, refusals, .. } = first_pass?;
    Some(Point { capacity, requests, hits, evictions, refusals, ..Point::default() })
}
