//! Writes `index.html` as one file, which needs no JavaScript and no network.

use grimoire_common::words::{count, plural};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::blocks::{Section, prose};
use super::grid::Grid;
use super::units::{duration, interval, times};
use super::{cliffs, figures, tables};
use crate::results::{Cell, Check, Race, Results, Withheld};
use crate::verdict::ratio::{RISK, Ratios};
use crate::verdict::{Ranking, Verdict};

pub fn page(verdict: &Verdict<'_>, sections: &[Section]) -> String {
    let (results, race) = (verdict.results, &verdict.results.races[0]);
    let workloads = Vec::from_iter(race.workloads.iter().map(|it| &*it.name)).join(", ");
    let body = html! {
        p.eyebrow { "Grimoire Lab · goal: " (results.goal) " · " (workloads) }
        @for (at, Section { headline, blocks }) in sections.iter().enumerate() {
            @if at == 0 { h1 { (headline) } } @else { h2 { "Among the Grimoires" } p { (headline) } }
            @for block in blocks { (block) }
        }
        (cliffs::section(&results.hunts, |name| verdict.choice.is_none() || name == verdict.ship || !race.is_published(name)))
        (evidence(results))
        (verdict.duel.as_ref().and_then(duel).unwrap_or_default())
        (method(results, race))
    };
    whole(&sections[0].headline, &body)
}

pub fn whole(title: &str, body: &Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "Grimoire Lab: " (title) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body { main { (body) } }
        }
    };
    page.into_string()
}

fn evidence(results: &Results) -> Markup {
    let row = |Check { contender, passed, withheld, .. }: &Check| {
        let without = Vec::from_iter(withheld.iter().map(|it| &*it.call)).join(" and ");
        let outcome = match (passed, &*without) {
            (None, _) => "FAILED".to_owned(),
            (_, "") => "passed".to_owned(),
            _ => format!("passed, but for a bug with {without}"),
        };
        let counts = passed.as_ref().map(|it| {
            [it.cases() as u64, it.states(), it.scripts(), it.calls(), it.most_spells() as u64]
        });
        let counts = counts.map_or_else(Default::default, |counts| counts.map(count));
        [&[contender.clone(), outcome][..], &counts].concat()
    };
    let titles = [
        "contender",
        "outcome",
        "fixed cases",
        "states explored",
        "scripts",
        "calls",
        "most keys held",
    ];
    html! {
        h2 { "Evidence" }
        h3 { "Checks" }
        (Grid::new(titles, results.checks.iter().map(row)))
        @for Check { contender, finding, withheld, .. } in &results.checks {
            @if let Some(finding) = finding { p.warning { (contender) " failed." } pre { (finding) } }
            @for it in withheld { details {
                summary {
                    (contender) " fails with " (it.call)
                    @if it.call == Withheld::THREADS { ", and is ranked all the same." } @else { ", a call that none of the timed workloads makes." }
                }
                pre { (it.finding) }
            } }
        }
        details {
            summary { "What each check covered" }
            @for check in &results.checks { @if let Some(coverage) = &check.passed {
                pre { (check.contender) "\n" (prose(&coverage.to_string())) }
            } }
        }
        p.note {
            "The checks try many sequences of calls, but they do not prove that a contender is correct."
            @if results.races[0].threads().is_none() { " During the timed runs, too, all contenders with the same eviction policy gave the same answers." }
        }
        @if let Some(faults) = &results.faults {
            h3 { "Planted faults" }
            p { (tables::faults_summary(faults)) " “Calls” is the median number of calls until a fault is caught, and “shrunk” is the length of the script that shows it." }
            (tables::faults(faults))
        }
    }
}

fn duel(ranking: &Ranking<'_>) -> Option<Markup> {
    let race = ranking.ratios.race;
    let summary = duel_summary(race, ranking)?;
    Some(html! {
        h2 { "The duel" }
        p { "The lab also times two searches for a game. Each finds the cheapest equipment that beats a boss, and the most expensive equipment that still loses. " (summary) " The two searches always gave the same answers." }
        div.grid { (figures::duel(race)) }
    })
}

fn method(results: &Results, race: &Race) -> Markup {
    let from = &results.provenance;
    let fewest =
        race.cells.iter().filter(|it| !it.is_abandoned()).map(Cell::instances).min().unwrap_or(0);
    let control = Ratios { race, goal: results.goal }.control(&Vec::from_iter(&race.cells));
    html! {
        h2 { "This run" }
        p {
            "The ranking rule is in docs/method.md. " (race.twin_of) " was timed twice, as a control for noise. "
            @if let Some(twins) = control {
                "The second copy measured " (times(twins.value)) " the first (" (interval(twins)) ")."
            }
            @if results.format_version > 1 {
                " Each cell was measured on at least " (plural(fewest, "fresh instance")) " of every contender."
            }
            @if race.threads().is_none() { " Only one thread was measured." }
            " The figures hold for this build, this machine and these workloads."
        }
        dl {
            dt { "version" } dd { (from.version) ", commit " (from.commit) }
            dt { "compiler" } dd { (from.compiler) }
            dt { "CPU" } dd { (from.cpu_model()) }
            dt { "system" } dd { (from.system) }
            dt { "seed" } dd { (from.seed) }
        }
        p { "To repeat this " @if from.quick { "quick " } "run:" }
        pre { code { (from.command) } }
    }
}

fn duel_summary(race: &Race, ranking: &Ranking<'_>) -> Option<String> {
    let ([fast, plain], standard) = (ranking.standings.first_chunk()?, ranking.cells.first()?);
    let lead = ranking.ratios.over(&[standard.cell], plain.name, fast.name, RISK)?;
    let prepare = |name| race.cells.first()?.run_of(name)?.prepare_ns.map(duration);
    Some(format!(
        "For a new boss on the standard shop, {} answers {} as fast as {} ({}). Setting up for that shop, which is done once, takes {} for {} and {} for {}.",
        fast.name,
        times(lead.value),
        plain.name,
        interval(lead),
        prepare(fast.name)?,
        fast.name,
        prepare(plain.name)?,
        plain.name,
    ))
}
