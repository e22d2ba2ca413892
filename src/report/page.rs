//! `index.html`: one file, with no script and nothing to fetch.

use grimoire_common::words::{count, plural};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::advice::{self, Advice};
use super::chart::colour;
use super::figures::{self, named};
use super::units::{duration, interval, times};
use super::{Report, adoption, curve, tables, words};
use crate::results::{Benchmark, Check, Goal, Results, Skip};
use crate::verdict::ratio::{RISK, Ratios};
use crate::verdict::{CellRanking, Ranking};

pub fn page(report: &Report<'_>) -> String {
    let Report { results, ranking, advice, .. } = report;
    let is_shown = |name: &str| report.shows_grimoires() || report.benchmark().lists(name);
    let hunts = Vec::from_iter(results.hunts.iter().filter(|hunt| is_shown(&hunt.contender)));
    let checks = results.checks.iter().filter(|it| is_shown(&it.contender) || it.finding.is_some());
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "Grimoire Lab: " (report.headline()) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body { main {
                @if let Some(advice) = advice { (for_a_log(report, advice)) }
                @if report.shows_grimoires() {
                    (verdict(report))
                    (winners(&results.grimoire, ranking, results.goal))
                }
                (super::cliffs::section(&hunts))
                @if report.shows_grimoires() { (charts(results)) }
                (evidence(&Vec::from_iter(checks)))
                @if report.shows_grimoires() { (faults_and_workloads(results)) }
                (duel(results).unwrap_or_default())
                (method(results, report.benchmark()))
            } }
        }
    };
    page.into_string()
}

fn for_a_log(report: &Report<'_>, advice: &Advice<'_>) -> Markup {
    let (results, log, point) = (report.results, &advice.race.workloads[0], advice.choice().point);
    html! {
        p.eyebrow { "Grimoire Lab · " (log.name) }
        h1 { (advice.headline()) }
        @for warning in advice.warnings(results) { p.warning { (warning) } }
        p.lead { (advice.reasons().join(" ")) }
        div.grid { (curve::figure(&results.curve, Some((point, advice.race)))) (advice::charts::costs(advice)) }
        div.columns {
            div { h3 { "The candidates" } (advice.table()) }
            @if let Some(code) = advice.adoption() { div { h3 { "To adopt it" } pre { code { (code) } } } }
        }
        ul { @for limit in [report.log_notes(), advice.limits()].concat() { li { (limit) } } }
        @if let Some(others) = advice.other_capacities() { details { summary { "At other capacities" } (others) } }
        (curve::why_requests_miss(&advice.log.points))
        p.note { (log.about) }
        (legend(advice.race))
    }
}

fn legend(benchmark: &Benchmark) -> Markup {
    html! {
        ul.plain { @for (at, contender) in benchmark.everyone().enumerate() {
            li { (named(&contender.name, at)) ": " (contender.about) }
        } }
    }
}

fn verdict(report: &Report<'_>) -> Markup {
    let Report { results, ranking, words, advice } = report;
    let benchmark = &results.grimoire;
    let workloads: Vec<&str> = benchmark.workloads.iter().map(|workload| &*workload.name).collect();
    html! {
        @if advice.is_some() { h2 { "Among the Grimoires" } p { (words.headline) } }
        @else {
            p.eyebrow { "Grimoire Lab · ranked by " (results.goal.label()) " · " (workloads.join(", ")) }
            h1 { (words.headline) }
        }
        @for warning in &words.warnings { p.warning { (warning) } }
        p.lead { (words.margin) }
        @if advice.is_none() && !results.curve.is_empty() {
            div.grid { (curve::figure(&results.curve, None)) }
            ul { @for note in report.log_notes() { li { (note) } } }
            (curve::why_requests_miss(&results.curve))
            p.note { (benchmark.workloads[0].about) }
        }
        div.columns {
            div { h3 { "The case against it" } ul { @for caveat in &words.caveats { li { (caveat) } } } }
            @if let Some(code) = adoption::of_grimoire(benchmark, ranking.best().name).filter(|_| advice.is_none()) {
                div { h3 { "To adopt it" } pre { code { (code) } } }
            }
        }
        (tables::standings(ranking))
        p.note { "A score of 1 would be best in every cell; 2 is twice as bad on average. A ratio above 1 is worse." }
        @if let Some(alternatives) = tables::alternatives(benchmark, ranking) { (alternatives) }
        @if let Some(crates) = tables::against_crates(ranking) {
            h3 { "On plain LRU work" } (crates) p.note { "Below 1, the crate is faster." }
        }
        (legend(benchmark))
    }
}

fn winners(benchmark: &Benchmark, ranking: &Ranking<'_>, goal: Goal) -> Markup {
    let mut capacities: Vec<u64> = benchmark.cells.iter().map(|cell| cell.capacity).collect();
    capacities.sort_unstable();
    capacities.dedup();
    let ranked = |workload: &str, capacity| {
        ranking
            .cells
            .iter()
            .find(|ranked| ranked.cell.workload == workload && ranked.cell.capacity == capacity)
    };
    let crossovers = words::crossovers(benchmark, ranking);
    html! {
        h2 { "Who wins where" }
        p { "The best " (goal.label()) " at each capacity, and its lead over the next. A lead whose interval includes 1, or that is under 2%, is a tie, or unclear if the interval is wide." }
        div.scroll { table.map {
            thead { tr { th { "capacity" } @for &capacity in &capacities { th { (count(capacity)) } } } }
            tbody { @for workload in &benchmark.workloads { tr {
                th { (workload.name) }
                @for &capacity in &capacities {
                    @match ranked(&workload.name, capacity) { Some(ranked) => (winner(benchmark, ranked)), None => td {} }
                }
            } } }
        } }
        @if crossovers.is_empty() { p { "No crossovers: the lead does not change hands with the capacity." } }
        @else { h3 { "Crossovers" } ul { @for crossover in &crossovers { li { (crossover) } } } }
    }
}

fn winner(benchmark: &Benchmark, ranked: &CellRanking<'_>) -> Markup {
    let winners = ranked.winners();
    let index =
        benchmark.contenders.iter().position(|contender| contender.name == winners[0]).unwrap_or(0);
    let is_unclear = ranked.is_unclear();
    let cut_off = ranked.cell.runs.iter().filter(|run| run.skipped == Some(Skip::CutOff));
    let notes = html! { @for run in cut_off { small { (run.contender) " cut off" } } };
    html! {
        @if winners.len() > 1 { td.tie { (if is_unclear { "unclear" } else { "tie" }) small { (winners.join(", ")) } (notes) } }
        @else { td style={ "--colour:" (colour(index)) } {
            (winners[0]) @if let Some(next) = ranked.order.get(1) {
                small { (times(next.deficit.value)) } small.interval { (interval(next.deficit)) }
            } (notes)
        } }
    }
}

fn charts(results: &Results) -> Markup {
    let benchmark = &results.grimoire;
    let grid = |figure: fn(&Benchmark, &str) -> Markup| {
        html! {
            div.grid { @for workload in &benchmark.workloads { (figure(benchmark, &workload.name)) } }
        }
    };
    html! {
        h2 { "Throughput" }
        p { "Higher is better. A point is the median round, and its whisker is the 99% interval of its ratio to the twin. A line ends where its contender became too slow to run." }
        (grid(figures::throughput))
        h2 { "Latency" }
        p {
            "Lower is better. A point is p99.9, and its whisker is as for throughput. Every figure includes the timer's own "
            (results.timer_overhead_ns) " ns."
        }
        (grid(figures::latency))
        h2 { "Memory" }
        @if Ranking::new(benchmark, Goal::Memory).is_some() {
            p { "Lower is better. A point is the memory in steady state, and its whisker runs up to the peak." }
            (grid(figures::memory))
        } @else { p { "Not measured: the program's allocator is not the counting one." } }
    }
}

fn evidence(checks: &[&Check]) -> Markup {
    let alike = checks.chunk_by(|a, b| a.passed.is_some() && a.passed == b.passed);
    html! {
        h2 { "Evidence" }
        h3 { "Checks" }
        @for checks in alike {
            @let names: Vec<&str> = checks.iter().map(|check| &*check.contender).collect();
            @if let Some(coverage) = &checks[0].passed {
                p { (names.join(", ")) " passed:" }
                ul { @for line in coverage.to_string().lines() { li { (line) } } }
            }
            @if let Some(finding) = &checks[0].finding { p.warning { (names[0]) " failed." } pre { (finding) } }
        }
        p.note { "A contender's hidden state is not enumerated, so this is no proof. Every timed run also folded its answers into a checksum, and those of one policy agreed." }
    }
}

fn faults_and_workloads(results: &Results) -> Markup {
    let benchmark = &results.grimoire;
    html! {
        @if let Some(faults) = Some(&results.faults).filter(|table| !table.rows.is_empty()) {
        h3 { "Seeded faults" }
        p { (tables::faults_summary(faults)) " “Calls” is the median until a fault is caught, and “shrunk” is the length of the script that shows it." }
        (tables::faults(faults))
        }
        h3 { "Workloads" }
        p { "In steady state: the share of casts that hit, and the shares of prepares that evict and that are refused." }
        (tables::workloads(benchmark))
        details { summary { "At every capacity" } (tables::shares(benchmark)) }
    }
}

fn duel(results: &Results) -> Option<Markup> {
    let benchmark = results.duel.as_ref()?;
    let summary = duel_summary(benchmark, &Ranking::new(benchmark, Goal::Throughput)?)?;
    Some(html! {
        h2 { "The duel" }
        p { "The lab's second subject finds the cheapest loadout that beats a boss, and the dearest that loses. " (summary) " Both gave the same answers throughout." }
        div.grid { (figures::duel(benchmark)) }
    })
}

fn method(results: &Results, benchmark: &Benchmark) -> Markup {
    let from = &results.provenance;
    let instances = benchmark.cells.iter().map(|cell| cell.instances());
    let (fewest, most) = (instances.clone().min().unwrap_or(0), instances.max().unwrap_or(0));
    let control =
        Ratios { benchmark, goal: results.goal }.control(&Vec::from_iter(&benchmark.cells));
    html! {
        h2 { "This run" }
        p {
            "The ranking rule is in docs/method.md. " (benchmark.twin_of) " ran twice, as a control. "
            @if let Some(twins) = control {
                "Its twin came to " (times(twins.value)) " its figure (" (interval(twins)) ")."
            }
            @if results.format_version > 1 {
                " Each cell was measured on " (fewest) " to " (plural(most, "fresh instance")) " of every contender."
            }
            " Only one thread was measured. The figures hold for this machine and this work."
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

fn duel_summary(benchmark: &Benchmark, ranking: &Ranking<'_>) -> Option<String> {
    let ([fast, plain], standard) = (ranking.standings.first_chunk()?, ranking.cells.first()?);
    let lead = ranking.ratios.over(&[standard.cell], plain.name, fast.name, RISK)?;
    let prepare = |name| benchmark.cells.first()?.run_of(name)?.prepare_ns.map(duration);
    Some(format!(
        "For a new boss on the standard shop, {} answers {} as fast as {} ({}). Preparing that shop, once, takes it {} against {}.",
        fast.name,
        times(lead.value),
        plain.name,
        interval(lead),
        prepare(fast.name)?,
        prepare(plain.name)?,
    ))
}
