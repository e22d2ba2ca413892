//! Results for people: in the terminal, as a page, and in Markdown.

mod adoption;
mod advice;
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

use self::advice::Advice;
use self::grid::{Grid, markdown};
use self::words::Words;
use crate::results::{Benchmark, Results};
use crate::verdict::Ranking;
use crate::verdict::choice::Choice;

pub struct Report<'a> {
    results: &'a Results,
    /// For a log that plain caches were raced on. It is then the verdict.
    advice: Option<Advice<'a>>,
    /// Of the Grimoires.
    ranking: Ranking<'a>,
    words: Words,
}

/// A part of the text reports.
enum Block {
    Lines(Vec<String>),
    Points(Vec<String>),
    Table(Grid),
    Code(String),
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
        let advice = Advice::new(results);
        let words = Words::new(results, &ranking, advice.is_some());
        Ok(Self { results, advice, ranking, words })
    }

    fn shows_grimoires(&self) -> bool {
        self.advice.as_ref().is_none_or(|advice| advice.log.shows_grimoires)
    }

    fn headline(&self) -> String {
        self.advice.as_ref().map_or_else(|| self.words.headline.clone(), Advice::headline)
    }

    /// What to know of the log, if the run was on one.
    fn log_notes(&self) -> Vec<String> {
        let notes = self.results.log.iter().flat_map(|log| &log.notes);
        let notes = notes.map(|note| format!("Note: {}.", note.trim_end_matches('.')));
        curve::recorded(&self.results.curve).into_iter().chain(notes).collect()
    }

    /// All that follows the headline.
    fn blocks(&self) -> Vec<Block> {
        let mut blocks = Vec::new();
        if let Some(advice) = &self.advice {
            blocks.push(Block::Lines([advice.warnings(self.results), advice.reasons()].concat()));
            blocks.push(Block::Table(advice.table()));
            blocks.extend(
                advice.other_capacities().filter(|_| !advice.log.chose_capacity).map(Block::Table),
            );
            blocks.push(Block::Points([self.log_notes(), advice.limits()].concat()));
            blocks.extend(advice.adoption().into_iter().flat_map(to_adopt));
        }
        if self.shows_grimoires() {
            let Words { headline, margin, caveats, warnings } = &self.words;
            let aside = self.advice.is_some().then_some(headline);
            blocks.push(Block::Lines(
                aside.into_iter().chain([margin]).chain(warnings).cloned().collect(),
            ));
            blocks.push(Block::Table(tables::standings(&self.ranking)));
            blocks.extend(
                tables::alternatives(&self.results.grimoire, &self.ranking).map(Block::Table),
            );
            blocks.extend(tables::against_crates(&self.ranking).map(Block::Table));
            let notes = if self.advice.is_none() { self.log_notes() } else { Vec::new() };
            blocks.push(Block::Points([notes, caveats.clone()].concat()));
            if self.advice.is_none() && !self.results.curve.is_empty() {
                let code = adoption::of_grimoire(&self.results.grimoire, self.ranking.best().name);
                blocks.extend(code.into_iter().flat_map(to_adopt));
            }
        }
        blocks
    }

    pub fn terminal(&self) -> String {
        let blocks = self.blocks().into_iter().map(|block| match block {
            Block::Lines(lines) | Block::Points(lines) => lines.join("\n"),
            Block::Table(grid) => grid.terminal(),
            Block::Code(code) => indented(&code),
        });
        format!("{}\n{}\n", self.headline(), Vec::from_iter(blocks).join("\n\n"))
    }

    /// The page, the Markdown summary and the overview chart.
    pub fn files(&self) -> [String; 3] {
        [page::page(self), self.summary(), figures::overview(self.benchmark())]
            .map(|text| printable(&text))
    }

    /// The one that the verdict is about.
    fn benchmark(&self) -> &'a Benchmark {
        self.advice.as_ref().map_or(&self.results.grimoire, |advice| advice.race)
    }

    /// The results, after a verdict for programs. Reading them back ignores it.
    pub fn json(&self) -> Result<String> {
        #[derive(Serialize)]
        struct Saved<'a> {
            verdict: serde_json::Value,
            #[serde(flatten)]
            results: &'a Results,
        }
        let Results { keys, log, goal, .. } = self.results;
        let mut verdict = verdict_json(&self.ranking);
        verdict["ship"] = self.ranking.best().name.into();
        if let Some(on_keys) = keys.as_ref().and_then(|keys| Ranking::new(keys, *goal)) {
            verdict["on_keys"] = verdict_json(&on_keys);
        }
        if let Some(log) = log {
            verdict["miss_cost_ns"] = (log.assumed_miss_cost_ns() as u64).into();
        }
        if let Some(choice) = self.advice.as_ref().map(Advice::choice) {
            add_choice(&mut verdict, choice);
        }
        Ok(serde_json::to_string_pretty(&Saved { verdict, results: self.results })? + "\n")
    }

    fn summary(&self) -> String {
        let (from, mut blocks) = (&self.results.provenance, self.blocks());
        let faults = Some(&self.results.faults).filter(|table| !table.rows.is_empty());
        let workloads =
            Vec::from_iter(self.benchmark().workloads.iter().map(|it| &*it.name)).join(", ");
        let origin = format!(
            "Workloads: {workloads}. Commit {}, {}, on one thread of {}. To repeat:",
            from.commit,
            from.compiler,
            from.cpu_model()
        );
        blocks.push(Block::Lines(
            faults.map(tables::faults_summary).into_iter().chain([origin]).collect(),
        ));
        blocks.push(Block::Code(from.command.replace('\r', "\n")));
        let blocks = blocks.into_iter().map(|block| match block {
            Block::Lines(lines) => markdown(&lines.join(" ")) + "\n",
            Block::Points(points) => {
                points.iter().map(|point| format!("- {}\n", markdown(point))).collect()
            }
            Block::Table(grid) => grid.markdown(),
            Block::Code(code) => indented(&code) + "\n",
        });
        format!("**{}** {}", markdown(&self.headline()), Vec::from_iter(blocks).join("\n"))
    }
}

fn to_adopt(code: String) -> [Block; 2] {
    [Block::Lines(vec!["To adopt it:".to_owned()]), Block::Code(code)]
}

fn indented(code: &str) -> String {
    Vec::from_iter(code.lines().map(|line| format!("    {line}").trim_end().to_owned())).join("\n")
}

fn add_choice(verdict: &mut serde_json::Value, choice: &Choice<'_>) {
    let candidates = choice.offers.iter().map(|offer| {
        json!({
            "contender": offer.name,
            "hit_ratio": offer.hit_ratio,
            "call_ns": offer.call_ns,
            "request_ns": offer.cost_ns(choice.miss_cost_ns),
        })
    });
    let turns = choice.cheapest_by_miss_cost().into_iter();
    let turns =
        turns.map(|(from, offer)| json!({ "from_miss_cost_ns": from, "contender": offer.name }));
    verdict["ship"] = choice.ship().name.into();
    verdict["capacity"] = choice.point.capacity.into();
    verdict["in_bytes"] = choice.point.in_bytes.into();
    verdict["candidates"] = candidates.collect();
    verdict["cheapest"] = turns.collect();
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
