//! The section for a race whose contenders all give the same answers, so that the goal alone decides.

use grimoire_common::words::count;
use maud::{Markup, html};

use super::blocks::{Block, Section};
use super::chart::colour;
use super::units::{interval, times};
use super::words::{self, Words};
use super::{curve, figures, tables};
use crate::caches::grimoire_adoption;
use crate::results::{Goal, Race, Results, Skip};
use crate::verdict::{CellRanking, Ranking};

/// An aside follows the verdict of another race. `None` if nothing was measured for the goal.
pub(super) fn section(results: &Results, race: &Race, is_aside: bool) -> Option<Section> {
    let ranking = &Ranking::new(race, results.goal)?;
    let Words { headline, margin, caveats, warnings } = Words::new(results, ranking, is_aside);
    let is_about_a_log = !is_aside && !results.curve.is_empty();
    let one_thread = (!is_aside).then(|| words::ONE_THREAD.to_owned());
    let reasons = [margin].into_iter().chain(one_thread).collect();
    let mut blocks = vec![Block::Lead { warnings, reasons }];
    if is_about_a_log {
        blocks.push(Block::Page(html! {
            div.grid.lead { (curve::figure(&results.curve, None)) }
            (curve::why_requests_miss(&results.curve))
            p.note { (race.workloads[0].about) }
        }));
    }
    if !is_aside && !is_about_a_log {
        blocks.push(Block::Page(html! { div.grid.lead { (figures::framed_overview(race)) } }));
    }
    let note = |text: &str| Block::Page(html! { p.note { (text) } });
    blocks.extend([
        Block::Table(tables::standings(ranking)),
        note("A score of 1 would be best in every cell; 2 is twice as bad on average. A ratio above 1 is worse."),
    ]);
    blocks.extend(tables::alternatives(race, ranking).map(Block::Table));
    if let Some(crates) = tables::against_crates(ranking) {
        blocks.extend([
            Block::Table(crates),
            note("On plain LRU work. Below 1, the crate is faster."),
        ]);
    }
    let notes = if is_aside { Vec::new() } else { words::about_the_log(results) };
    blocks.push(Block::Page(html! { h3 { "The case against it" } }));
    blocks.push(Block::Points([notes, caveats].concat()));
    if let Some(code) = adoption(race, ranking.best().name).filter(|_| !is_aside) {
        let block = Block::adoption(code);
        blocks.push(if is_about_a_log { block } else { Block::Page(html! { (block) }) });
    }
    blocks.push(Block::Page(html! {
        (figures::legend(race))
        (winners(race, ranking, results.goal))
        (charts(race, results.timer_overhead_ns))
    }));

    let mut json = words::outcome_json(ranking.outcome, &ranking.leaders());
    json["ship"] = ranking.best().name.into();
    Some(Section { headline, blocks, json })
}

fn adoption(race: &Race, winner: &str) -> Option<String> {
    let path = race.contenders.iter().find(|it| it.name == winner)?.type_path.as_ref()?;
    let first = race.cells[0].capacity;
    let capacity = if race.cells.iter().all(|cell| cell.capacity == first) { first } else { 1024 };
    Some(grimoire_adoption(path, capacity))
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
        p { "The best " (goal.label()) " at each capacity, and its lead over the next. A lead whose interval includes 1, or that is under 2%, is a tie, or unclear if the interval is wide." }
        div.scroll { table.map {
            thead { tr { th { "capacity" } @for &capacity in &capacities { th { (count(capacity)) } } } }
            tbody { @for workload in &race.workloads { tr {
                th { (workload.name) }
                @for &capacity in &capacities {
                    @match ranked(&workload.name, capacity) { Some(ranked) => (winner(race, ranked)), None => td {} }
                }
            } } }
        } }
        @if crossovers.is_empty() { p { "No crossovers: the lead does not change hands with the capacity." } }
        @else { h3 { "Crossovers" } ul { @for crossover in &crossovers { li { (crossover) } } } }
    }
}

fn winner(race: &Race, ranked: &CellRanking<'_>) -> Markup {
    let winners = ranked.winners();
    let index =
        race.contenders.iter().position(|contender| contender.name == winners[0]).unwrap_or(0);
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

fn charts(race: &Race, timer_overhead_ns: u64) -> Markup {
    let grid = |figure: fn(&Race, &str) -> Markup| {
        html! {
            div.grid { @for workload in &race.workloads { (figure(race, &workload.name)) } }
        }
    };
    html! {
        h2 { "Throughput" }
        p { "Higher is better. A point is the median round, and its whisker is the 99% interval of its ratio to the twin. A line ends where its contender became too slow to run." }
        (grid(figures::throughput))
        h2 { "Latency" }
        p {
            "Lower is better. A point is p99.9, and its whisker is as for throughput. Every figure includes the timer's own "
            (timer_overhead_ns) " ns."
        }
        (grid(figures::latency))
        h2 { "Memory" }
        @if Ranking::new(race, Goal::Memory).is_some() {
            p { "Lower is better. A point is the memory in steady state, and its whisker runs up to the peak." }
            (grid(figures::memory))
        } @else { p { "Not measured: the program's allocator is not the counting one." } }
        h2 { "Workloads" }
        ul { @for it in &race.workloads { li { strong { (it.name) } ": " (it.about) } } }
        details { summary { "What their calls do, in steady state" } (tables::shares(race)) }
    }
}
