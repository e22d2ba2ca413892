//! Results for people: in the terminal, as a page, and in Markdown.

pub mod changes;
mod chart;
pub mod cliffs;
pub mod curve;
pub mod duel_map;
mod figures;
pub mod grid;
mod page;
pub mod sizing;
pub mod tables;
pub mod units;
mod words;

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::json;

use self::grid::{Grid, markdown};
use self::words::Words;
use crate::results::{Benchmark, Results};
use crate::verdict::Ranking;

pub struct Report<'a> {
    results: &'a Results,
    ranking: Ranking<'a>,
    /// Of `results.keys`.
    on_keys: Option<Ranking<'a>>,
    words: Words,
}

/// Text with nothing in it that a terminal would obey or XML would refuse. Whatever the lab prints
/// or draws passes through here last.
pub fn printable(text: &str) -> String {
    let is_harmful = |c: char| match c {
        '\n' | '\t' => false,
        // The marks that reverse the direction of text, and the two that are no characters.
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => true,
        c => c.is_control(),
    };
    text.replace(is_harmful, "\u{fffd}")
}

impl<'a> Report<'a> {
    pub fn new(results: &'a Results) -> Result<Self> {
        let ranking = Ranking::new(&results.grimoire, results.goal)
            .context("nothing was measured for this goal")?;
        let on_keys = results.keys.as_ref().and_then(|keys| Ranking::new(keys, results.goal));
        Ok(Self {
            words: Words::new(results, &ranking, on_keys.as_ref()),
            results,
            ranking,
            on_keys,
        })
    }

    fn keys(&self) -> Option<(&'a Benchmark, &Ranking<'a>)> {
        self.results.keys.as_ref().zip(self.on_keys.as_ref())
    }

    /// The standings, each in the form that `grid` gives it, with the words between them.
    fn standings(&self, grid: fn(&Grid) -> String, text: fn(&str) -> String) -> String {
        let benchmark = &self.results.grimoire;
        let parts = [
            self.keys().map(|(_, ranking)| grid(&tables::standings(ranking))),
            self.words.among_grimoires.as_deref().map(text),
            Some(grid(&tables::standings(&self.ranking))),
            tables::alternatives(benchmark, &self.ranking).as_ref().map(grid),
        ];
        parts.into_iter().flatten().map(|part| part.trim_end().to_owned() + "\n\n").collect()
    }

    pub fn terminal(&self) -> String {
        let Words { headline, margin, caveats, warnings, .. } = &self.words;
        let lines =
            |notes: &[String]| notes.iter().map(|note| format!("{note}\n")).collect::<String>();
        let standings = self.standings(Grid::terminal, str::to_owned);
        format!("{headline}\n{}{margin}\n\n{standings}{}", lines(warnings), lines(caveats))
    }

    /// The page, the Markdown summary and the overview chart.
    pub fn files(&self) -> [String; 3] {
        [page::page(self), self.summary(), figures::overview(&self.results.grimoire)]
            .map(|text| printable(&text))
    }

    /// The results, after a verdict for programs. Reading them back ignores it.
    pub fn json(&self) -> Result<String> {
        #[derive(Serialize)]
        struct Saved<'a> {
            verdict: serde_json::Value,
            #[serde(flatten)]
            results: &'a Results,
        }
        let mut verdict = verdict_json(&self.ranking);
        if let Some(on_keys) = &self.on_keys {
            verdict["on_keys"] = verdict_json(on_keys);
        }
        Ok(serde_json::to_string_pretty(&Saved { verdict, results: self.results })? + "\n")
    }

    fn summary(&self) -> String {
        let (Words { headline, margin, caveats, warnings, .. }, from) =
            (&self.words, &self.results.provenance);
        let evidence = Some(&self.results.faults)
            .filter(|table| !table.rows.is_empty())
            .map(tables::faults_summary);
        let notes = warnings
            .iter()
            .chain(caveats)
            .chain(&evidence)
            .map(|note| format!("- {}\n", markdown(note)));
        let workloads: Vec<&str> =
            self.results.grimoire.workloads.iter().map(|workload| &*workload.name).collect();
        let origin = format!(
            "Workloads: {}. Commit {}, {}, {}. To repeat:",
            workloads.join(", "),
            from.commit,
            from.compiler,
            from.cpu
        );
        format!(
            "**{}** {}\n\n{}{}\n{}\n\n    {}\n",
            markdown(headline),
            markdown(margin),
            self.standings(Grid::markdown, markdown),
            notes.collect::<String>(),
            markdown(&origin),
            from.command.replace(['\n', '\r'], "\n    "),
        )
    }
}

fn verdict_json(ranking: &Ranking<'_>) -> serde_json::Value {
    let standings = ranking.standings.iter().map(|standing| {
        json!({
            "contender": standing.name,
            "score": standing.score,
            "skipped_cells": standing.skipped,
            "against_best": standing.deficit,
        })
    });
    json!({
        "outcome": ranking.outcome,
        "winner": ranking.best().name,
        "tied_with": ranking.leaders()[1..],
        "noise_floor": ranking.ratios.noise_floor() - 1.0,
        "standings": standings.collect::<Vec<_>>(),
    })
}
