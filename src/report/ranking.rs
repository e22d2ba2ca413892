//! The report's section on the Grimoires. They all get the same hits, so speed or memory alone ranks them.

use grimoire_common::words::count;
use maud::{Markup, html};

use super::blocks::{Block, Section};
use super::chart::colour;
use super::units::{interval, percent, times};
use super::words::{self, caveats, headline};
use super::{curve, figures, tables};
use crate::results::{Goal, Point, Race, Skip};
use crate::verdict::case::Case;
use crate::verdict::{CellRanking, Ranking, Verdict};

/// If the verdict is about plain caches, this section comes second and recommends nothing.
pub(super) fn section(verdict: &Verdict<'_>, case: &Case<'_>) -> Section {
    let (results, ranking, is_aside) = (verdict.results, &case.ranking, verdict.choice.is_some());
    let (race, best) = (ranking.ratios.race, ranking.best().name);
    let is_about_a_log = !is_aside && results.is_on_a_log;
    let headline = match (is_aside, is_about_a_log) {
        (true, _) => headline::aside(ranking),
        (_, true) => headline::for_a_trace(ranking),
        _ => headline::among_grimoires(ranking),
    };
    let (mut reasons, mut caveats) = (vec![headline::margin(ranking)], caveats::all(case));
    let mut warnings = Vec::from_iter(words::cliff(best, case.hunted));
    warnings.extend(words::abandoned_cells(race));
    if !is_aside {
        if results.provenance.stops_when_settled && ranking.won_and_unclear(best).1 > 0 {
            reasons.push("This run stopped once the winner was clear; --thorough takes more samples of each cell.".to_owned());
        }
        reasons.push(words::ONE_THREAD.to_owned());
        warnings.extend(words::about_the_run(results));
        caveats.splice(..0, words::about_the_log(results));
        caveats.extend(words::no_pause(best, case.hunted).into_iter().chain(same_hits(race)));
        caveats.extend(results.log.iter().flat_map(words::conditions));
    }
    let mut blocks = vec![Block::Lead { warnings, reasons }];
    if is_about_a_log {
        blocks.push(Block::Page(html! {
            div.grid.lead { (curve::figure(&results.curve, &results.curve)) }
            (curve::why_requests_miss(&results.curve))
            p.note { (race.workloads[0].about) }
        }));
    }
    if !is_aside && !is_about_a_log {
        blocks.push(Block::Page(html! {
            div.grid.lead { (figures::framed_overview(race)) }
            p.note { "A line ends where its contender became too slow on any of the workloads." }
        }));
    }
    let label = results.goal.label();
    blocks.extend([
        Block::Caption(format!("In every table, a ratio above 1 means that the row is worse. The score compares a contender's {label} with the best in each cell, so 1.00 would be best everywhere.")),
        Block::Table(tables::standings(ranking)),
    ]);
    blocks.extend(tables::alternatives(race, ranking).map(Block::Table));
    if let Some(crates) = tables::against_crates(ranking) {
        blocks.extend([
            Block::Caption(format!("The published crates run only the workloads that need no priorities or pins. Below 1, the crate is faster than {best}.")),
            Block::Table(crates),
        ]);
    }
    blocks.push(Block::Page(html! { h3 { "The case against " (best) } }));
    blocks.push(Block::Points(caveats));
    if let Some(code) = adoption(race, best).filter(|_| !is_aside) {
        let block = Block::adoption(code);
        blocks.push(if is_about_a_log { block } else { Block::Page(html! { (block) }) });
    }
    blocks.push(Block::Page(html! {
        h3 { "The contenders" }
        (figures::legend(race))
        (winners(race, ranking, results.goal))
        (charts(race, results.timer_overhead_ns))
    }));

    Section { headline, blocks }
}

/// For a log.
fn same_hits(race: &Race) -> Option<String> {
    let cell = race.cells.last()?;
    let &Point { hits, requests, .. } = cell.replay.as_ref()?;
    Some(format!(
        "Every Grimoire gets the same hits, {} of the requests at capacity {}. So the cost of a miss does not change the choice.",
        percent(hits, requests, 2),
        count(cell.capacity)
    ))
}

fn adoption(race: &Race, winner: &str) -> Option<String> {
    let path = race.contenders.iter().find(|it| it.name == winner)?.type_path.as_ref()?;
    let first = race.cells[0].capacity;
    let capacity = if race.cells.iter().all(|cell| cell.capacity == first) { first } else { 1024 };
    let path = if path.contains('<') { &format!("<{path}>") } else { path };
    Some(format!(
        "cargo add grimoire-cache --path PATH/TO/CLONE/impls/grimoire\n\nuse grimoire_cache::Grimoire;\n\nlet mut book = {path}::new({capacity});\nbook.prepare(\"frost\", 2, 3);\nbook.cast(\"frost\");"
    ))
}

fn winners(race: &Race, ranking: &Ranking<'_>, goal: Goal) -> Markup {
    let mut capacities: Vec<u64> = race.cells.iter().map(|cell| cell.capacity).collect();
    capacities.sort_unstable();
    capacities.dedup();
    let ranked = |workload: &str, capacity| {
        ranking
            .cells
            .iter()
            .find(|ranked| ranked.cell.workload == workload && ranked.cell.capacity == capacity)
    };
    let crossovers = words::crossovers(race, ranking);
    html! {
        h2 { "Who wins where" }
        p { "The best " (goal.label()) " at each capacity, and the winner's lead over the runner-up. A cell says “tie” if the lead is under 2% or its 99% interval includes 1, and “unclear” if that interval is too wide to tell." }
        div.scroll { table.map {
            thead { tr { th { "capacity" } @for &capacity in &capacities { th { (count(capacity)) } } } }
            tbody { @for workload in &race.workloads { tr {
                th { (workload.name) }
                @for &capacity in &capacities {
                    @match ranked(&workload.name, capacity) { Some(ranked) => (winner(race, ranked)), None => td {} }
                }
            } } }
        } }
        @if crossovers.is_empty() { p { "No workload has different winners at different capacities." } }
        @else { h3 { "Where the winner changes with the capacity" } ul { @for crossover in &crossovers { li { (crossover) } } } }
    }
}

fn winner(race: &Race, ranked: &CellRanking<'_>) -> Markup {
    let winners = ranked.winners();
    let index =
        race.contenders.iter().position(|contender| contender.name == winners[0]).unwrap_or(0);
    let is_unclear = ranked.is_unclear();
    let cut_off = ranked.cell.runs.iter().filter(|run| run.skipped == Some(Skip::CutOff));
    let notes = html! { @for run in cut_off { small { (run.contender) " too slow" } } };
    html! {
        @if winners.len() > 1 { td.tie { (if is_unclear { "unclear" } else { "tie" }) small { (winners.join(", ")) } (notes) } }
        @else { td style={ "--colour:" (colour(index)) } {
            (winners[0]) @if let Some(next) = ranked.order.get(1) {
                small { (times(next.deficit.value)) } small.interval { (interval(next.deficit)) }
            } (notes)
        } }
    }
}

fn charts(race: &Race, timer_overhead_ns: u64) -> Markup {
    let grid = |figure: fn(&Race, &str) -> Markup| {
        html! {
            div.grid { @for workload in &race.workloads { (figure(race, &workload.name)) } }
        }
    };
    html! {
        h2 { "Throughput" }
        p { "Higher is better. A point is the median of the timed rounds, and its whisker is a 99% interval. A line ends at the last capacity where its contender was fast enough to finish." }
        (grid(figures::throughput))
        h2 { "Latency" }
        p {
            "Lower is better. A point is the time that 99.9% of calls stay within, and its whisker is a 99% interval. Every figure includes the timer's overhead of "
            (timer_overhead_ns) " ns."
        }
        (grid(figures::latency))
        h2 { "Memory" }
        @if Ranking::new(race, Goal::Memory).is_some() {
            p { "Lower is better. A point is the memory in steady state, and its whisker runs up to the peak." }
            (grid(figures::memory))
        } @else { p { "Memory was not measured, since the program's global allocator is not CountingAllocator." } }
        h2 { "Workloads" }
        ul { @for it in &race.workloads { li { strong { (it.name) } ": " (it.about) } } }
        details { summary { "The mix of calls in each workload, once the cache is full" } (tables::shares(race)) }
    }
}
