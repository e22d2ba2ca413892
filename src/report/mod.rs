//! Results for people: in the terminal, as a page, and in Markdown.

mod chart;
pub mod cliffs;
pub mod duel_map;
mod figures;
pub mod grid;
mod page;
pub mod tables;
pub mod units;
mod words;

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::json;

use self::grid::markdown;
use self::words::Words;
use crate::results::Results;
use crate::verdict::Ranking;

pub struct Report<'a> {
    results: &'a Results,
    ranking: Ranking<'a>,
    words: Words,
}

impl<'a> Report<'a> {
    pub fn new(results: &'a Results) -> Result<Self> {
        let ranking = Ranking::new(&results.grimoire, results.goal)
            .context("nothing was measured for this goal")?;
        Ok(Self { words: Words::new(results, &ranking), results, ranking })
    }

    pub fn terminal(&self) -> String {
        let Words { headline, margin, caveats, warnings } = &self.words;
        let notes: String =
            warnings.iter().chain(caveats).map(|note| format!("{note}\n")).collect();
        format!(
            "{headline}\n{margin}\n\n{}\n\n{notes}",
            tables::standings(&self.ranking).terminal()
        )
    }

    /// The page, the Markdown summary and the overview chart, by file name.
    pub fn files(&self) -> Vec<(&'static str, String)> {
        vec![
            ("index.html", page::page(self.results, &self.ranking, &self.words)),
            ("summary.md", self.summary()),
            ("throughput.svg", figures::overview(&self.results.grimoire)),
        ]
    }

    /// The results, after a verdict for programs. Reading them back ignores it.
    pub fn json(&self) -> Result<String> {
        #[derive(Serialize)]
        struct Saved<'a> {
            verdict: serde_json::Value,
            #[serde(flatten)]
            results: &'a Results,
        }
        let leaders: Vec<&str> = self.ranking.leaders().iter().map(|leader| leader.name).collect();
        let standings = self.ranking.standings.iter().map(|standing| {
            json!({ "contender": standing.name, "score": standing.score, "skipped_cells": standing.skipped })
        });
        let verdict = json!({
            "winner": leaders[0],
            "tied_with": leaders[1..],
            "noise_floor": self.ranking.noise - 1.0,
            "standings": standings.collect::<Vec<_>>(),
        });
        Ok(serde_json::to_string_pretty(&Saved { verdict, results: self.results })? + "\n")
    }

    fn summary(&self) -> String {
        let (Words { headline, margin, caveats, warnings }, from) =
            (&self.words, &self.results.provenance);
        let evidence = self.results.faults.as_ref().map(tables::faults_summary);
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
            "**{}** {}\n\n{}\n{}\n{}\n\n    {}\n",
            markdown(headline),
            markdown(margin),
            tables::standings(&self.ranking).markdown(),
            notes.collect::<String>(),
            markdown(&origin),
            from.command.replace(['\n', '\r'], "\n    "),
        )
    }
}
