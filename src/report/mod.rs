//! Results for people: in the terminal, as a page, and in Markdown.

mod chart;
pub mod duel_map;
mod figures;
mod page;
pub mod table;
pub mod tables;
pub mod units;
mod words;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde_json::json;

use self::table::markdown;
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
        let evidence = [tables::faults_summary(&self.results.faults)];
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

/// Writes every file beside its place before it replaces any, so that a failure loses nothing.
pub fn replace_files(files: &[(impl AsRef<Path>, String)]) -> Result<()> {
    // Through any link, which must stay one.
    let place = |path: &Path| fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let draft =
        |path: &Path| place(path).with_added_extension(format!("{}.tmp", std::process::id()));
    let each = |step: &dyn Fn(&Path, &str) -> Result<()>| {
        files.iter().try_for_each(|(path, text)| {
            step(path.as_ref(), text)
                .with_context(|| format!("cannot write {}", path.as_ref().display()))
        })
    };
    let write = |path: &Path, text: &str| {
        ensure!(path.is_file() || !path.exists(), "it is there, and not a plain file");
        Ok(fs::write(draft(path), text)?)
    };
    let outcome =
        each(&write).and_then(|()| each(&|path, _| Ok(fs::rename(draft(path), place(path))?)));
    if outcome.is_err() {
        files.iter().for_each(|(path, _)| drop(fs::remove_file(draft(path.as_ref()))));
    }
    outcome
}
