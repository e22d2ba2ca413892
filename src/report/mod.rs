//! Shows a verdict in the terminal, as an HTML page and in Markdown. Nothing here decides the verdict.

mod advice;
pub mod answer;
mod blocks;
pub mod changes;
mod chart;
pub mod cliffs;
pub mod curve;
pub mod duel_map;
mod figures;
pub mod grid;
pub mod page;
mod ranking;
mod scaling;
pub mod sizing;
pub mod tables;
pub mod units;
mod words;

use anyhow::Result;
use grimoire_common::words::plural;
use serde::Serialize;

use self::advice::Advice;
use self::blocks::{Block, Section};
use self::grid::markdown;
use crate::results::Results;
use crate::verdict::Verdict;

pub struct Report<'a> {
    verdict: &'a Verdict<'a>,
    /// One for each race but the duel, which only the page shows. The first has the verdict.
    sections: Vec<Section>,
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

/// Whether a `summary.md` has just this text as its module.
pub fn shows_module(summary: &str, module: &str) -> bool {
    // The words before the code differ between releases.
    summary.contains(&format!(":\n\n{}\n\n|", blocks::indented(module)))
}

impl<'a> Report<'a> {
    pub fn new(verdict: &'a Verdict<'a>) -> Self {
        let advice = Advice::new(verdict).map(|advice| advice.section());
        let grimoires = verdict.grimoires.as_ref().map(|case| ranking::section(verdict, case));
        Self { verdict, sections: advice.into_iter().chain(grimoires).collect() }
    }

    pub fn terminal(&self) -> String {
        let sections = self.sections.iter().map(|Section { headline, blocks }| {
            let blocks = Vec::from_iter(blocks.iter().filter_map(Block::terminal));
            format!("{headline}\n{}\n", blocks.join("\n\n"))
        });
        Vec::from_iter(sections).join("\n")
    }

    /// The page, the Markdown summary and the overview chart.
    pub fn files(&self) -> [String; 3] {
        let race = &self.verdict.results.races[0];
        let (title, chart) = match scaling::by_threads(race).zip(race.cells.last()) {
            Some(((chart, _), cell)) => (format!("Throughput on {}", cell.workload), chart),
            None => figures::overview(race),
        };
        let overview = chart.standalone(&title);
        [page::page(self.verdict, &self.sections), self.summary(), overview]
            .map(|it| printable(&it))
    }

    /// The results, after a verdict for programs. Reading them back ignores it.
    pub fn json(&self) -> Result<String> {
        #[derive(Serialize)]
        struct Saved<'a> {
            verdict: &'a Verdict<'a>,
            #[serde(flatten)]
            results: &'a Results,
        }
        let Self { verdict, .. } = self;
        Ok(serde_json::to_string_pretty(&Saved { verdict, results: verdict.results })? + "\n")
    }

    fn summary(&self) -> String {
        let Results { provenance: from, races, faults, .. } = self.verdict.results;
        let sections = self.sections.iter().map(|Section { headline, blocks }| {
            let blocks = Vec::from_iter(blocks.iter().filter_map(Block::markdown));
            format!("**{}** {}", markdown(headline), blocks.join("\n"))
        });
        let origin = format!(
            "Workloads: {}. Commit {}, {}, on {} of {}. To repeat this run:",
            Vec::from_iter(races[0].workloads.iter().map(|it| &*it.name)).join(", "),
            from.commit,
            from.compiler,
            races[0]
                .threads()
                .map_or("one thread".to_owned(), |it| format!("up to {}", plural(it, "thread"))),
            from.cpu_model()
        );
        let origin = Vec::from_iter(faults.iter().map(tables::faults_summary).chain([origin]));
        let origin = Block::Code(origin.join(" "), from.command.replace('\r', "\n"));
        Vec::from_iter(sections.chain(origin.markdown())).join("\n")
    }
}
