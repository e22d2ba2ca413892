//! The verdict on plain caches: one cache to ship, and why.

mod charts;
mod reasons;

use maud::html;
use serde_json::{Value, json};

use super::blocks::{Block, Section};
use super::curve::{amount, capacity};
use super::grid::Grid;
use super::units::{bytes, duration, figure};
use super::{curve, figures, scaling, words};
use crate::caches::cache_adoption;
use crate::results::{Goal, Log, Race, Results};
use crate::stats::geometric_mean;
use crate::verdict::choice::{Choice, Offer};
use crate::verdict::ratio::Ratios;
use crate::verdict::{Outcome, Ranking};

pub struct Advice<'a> {
    results: &'a Results,
    race: &'a Race,
    log: &'a Log,
    goal: Goal,
    /// At each capacity that was raced. The verdict is for the last.
    choices: Vec<Choice<'a>>,
}

impl<'a> Advice<'a> {
    /// `None` unless the race has the hits of each contender.
    pub fn new(results: &'a Results, race: &'a Race) -> Option<Self> {
        let (log, goal) = (results.log.as_ref()?, results.goal);
        let cells = race.cells.iter().filter(|cell| cell.threads == race.threads());
        let choices = cells.map(|it| Choice::new(Ratios { race, goal }, it, log));
        Some(Self { results, race, log, goal, choices: choices.collect::<Option<_>>()? })
    }

    pub fn section(&self) -> Section {
        let (Self { results, race, .. }, choice) = (self, self.choice());
        let (scaling, has_curve) = (scaling::by_threads(race), !results.curve.is_empty());
        // Generated work on one thread has many cells, and shows the speed of each.
        let is_a_survey = !has_curve && race.threads().is_none() && self.choices.len() > 1;
        let one_thread = race.threads().is_none().then(|| words::ONE_THREAD.to_owned());
        let reasons = self.main_reason().into_iter().chain(one_thread).collect();
        let mut blocks = vec![
            Block::Lead { warnings: self.warnings(), reasons },
            Block::Page(html! {
                div.grid.lead {
                    @if let Some((chart, table)) = &scaling { (figures::framed("Throughput", chart, table)) }
                    @if is_a_survey { (figures::framed_overview(race)) }
                    @if has_curve { (curve::figure(&results.curve, Some((choice.point, race)))) }
                }
                h3 { "The candidates" }
            }),
            Block::Table(self.table()),
        ];
        blocks.extend(scaling.map(|(_, table)| Block::Table(table)));
        blocks.extend(is_a_survey.then(|| Block::Table(self.calls_by_workload())));
        let is_folded = self.log.chose_capacity || is_a_survey;
        blocks.extend(self.other_capacities().map(|table| match is_folded {
            true => Block::Page(html! { details { summary { "At other capacities" } (table) } }),
            false => Block::Table(table),
        }));
        blocks.push(Block::Points(
            [self.other_reasons(), words::about_the_log(results), self.limits()].concat(),
        ));
        blocks.extend(self.adoption().map(Block::adoption));
        let points = Vec::from_iter(self.choices.iter().map(|it| it.point.clone()));
        blocks.push(Block::Page(html! {
            @if self.log.target.is_none() { div.grid {
                (charts::costs(race, choice))
                @if is_a_survey && race.workloads.len() > 1 { @for it in &race.workloads { (figures::throughput(race, &it.name)) } }
            } }
            @if has_curve { (curve::why_requests_miss(&points)) }
            @for it in &race.workloads { p.note { @if !has_curve { (it.name) ": " } (it.about) } }
            (figures::legend(race))
        }));
        Section { headline: self.headline(), blocks, json: self.json() }
    }

    fn json(&self) -> Value {
        let (choice, ship) = (self.choice(), self.choice().ship().name);
        let ties = choice
            .equals()
            .filter_map(|(offer, ratio)| Some((offer.name, ratio.filter(|it| !it.is_lead())?)));
        let (tied_with, ties): (Vec<_>, Vec<_>) = ties.unzip();
        let outcome =
            match choice.cell.has_threads_apart() || ties.iter().any(|ratio| ratio.is_unclear()) {
                true => Outcome::CannotTell,
                false if ties.is_empty() => Outcome::Winner,
                false => Outcome::Tie,
            };
        let mut verdict = words::outcome_json(outcome, &[vec![ship], tied_with].concat());
        if let Some(ranking) = Ranking::new(self.race, self.goal) {
            verdict["on_keys"] = words::outcome_json(ranking.outcome, &ranking.leaders());
        }
        let candidates = choice.offers.iter().map(|offer| {
            json!({
                "contender": offer.name,
                "capacity": (offer.reaches_the_target || self.log.target.is_none()).then_some(offer.capacity),
                "hit_ratio": offer.hit_ratio,
                "byte_hit_ratio": offer.byte_hit_ratio,
                "call_ns": offer.call_ns,
                "request_ns": offer.cost_ns(choice.miss_cost_ns),
            })
        });
        let turns = choice.cheapest_by_miss_cost().into_iter();
        let turns = turns
            .map(|(from, offer)| json!({ "from_miss_cost_ns": from, "contender": offer.name }));
        verdict["ship"] = ship.into();
        verdict["capacity"] = choice.ship().capacity.into();
        verdict["threads"] = choice.cell.threads.unwrap_or(1).into();
        verdict["in_bytes"] = choice.point.in_bytes.into();
        verdict["candidates"] = candidates.collect();
        verdict["cheapest"] = turns.collect();
        verdict
    }

    fn choice(&self) -> &Choice<'a> {
        &self.choices[self.choices.len() - 1]
    }

    /// An LRU cache needs no seeds.
    fn is_no_lru(&self, offer: &Offer<'_>) -> bool {
        self.choice().point.hits_by_seed[offer.name].len() > 1
    }

    /// A column that no candidate has a figure for is left out.
    fn table(&self) -> Grid {
        let (choice, has_a_target) = (self.choice(), self.log.target.is_some());
        let titles = [
            "cache",
            "capacity",
            "hits",
            "bytes hit",
            self.call(),
            "a request",
            "memory, without values",
            "with them",
        ];
        let cells = |offer: &Offer<'_>| {
            let rough = if offer.run.skipped.is_some() { "≈" } else { "" };
            let is_estimate = choice.point.sample.is_some() && self.is_no_lru(offer);
            let about = |share| format!("{}{}", if is_estimate { "≈" } else { "" }, percent(share));
            let seeds = (offer.spread >= 1e-4).then(|| format!(" ± {:.2}", 50.0 * offer.spread));
            [
                Some(offer.name.to_owned()),
                offer.reaches_the_target.then(|| amount(offer.capacity, choice.point)),
                Some(about(offer.hit_ratio) + &seeds.unwrap_or_default()),
                offer.byte_hit_ratio.map(about),
                Some(format!("{rough}{} ns", figure(offer.call_ns))),
                (!has_a_target).then(|| duration(offer.cost_ns(choice.miss_cost_ns))),
                offer.run.memory.map(|memory| bytes(memory.bytes as f64)),
                offer.reaches_the_target.then(|| bytes(offer.size(choice.point))),
            ]
        };
        let rows = Vec::from_iter(choice.offers.iter().map(cells));
        let shown = Vec::from_iter(
            (0..titles.len()).filter(|&at| rows.iter().any(|row| row[at].is_some())),
        );
        let row = |row: &[Option<String>; 8]| {
            Vec::from_iter(shown.iter().map(|&at| row[at].clone().unwrap_or("–".to_owned())))
        };
        Grid::new(shown.iter().map(|&at| titles[at]), rows.iter().map(row))
    }

    /// Each is a geometric mean over the capacities.
    fn calls_by_workload(&self) -> Grid {
        let row = |offer: &Offer<'_>| {
            let means = self.race.workloads.iter().map(|workload| {
                let choices = self.choices.iter().filter(|it| it.cell.workload == workload.name);
                let own = choices.flat_map(|it| &it.offers).filter(|it| it.name == offer.name);
                geometric_mean(own.map(|it| it.call_ns)).map_or("–".to_owned(), duration)
            });
            [offer.name.to_owned()].into_iter().chain(means).collect()
        };
        let title = format!("{}, over all capacities", self.call());
        let workloads = self.race.workloads.iter().map(|it| &*it.name);
        Grid::new([&*title].into_iter().chain(workloads), self.choice().offers.iter().map(row))
    }

    fn call(&self) -> &'static str {
        if self.goal == Goal::Latency { "p99.9 of a call" } else { "a call" }
    }

    /// `None` if there is but one capacity.
    fn other_capacities(&self) -> Option<Grid> {
        let names = self.choice().offers.iter().map(|offer| offer.name);
        let row = |choice: &Choice<'_>| {
            let cost = |name| {
                Some(choice.offers.iter().find(|it| it.name == name)?.cost_ns(choice.miss_cost_ns))
            };
            let costs = names.clone().map(|name| cost(name).map_or("–".to_owned(), duration));
            let of = format!(" of {}", choice.cell.workload);
            [capacity(choice.point) + if self.race.workloads.len() > 1 { &of } else { "" }]
                .into_iter()
                .chain(costs)
                .collect()
        };
        let header = ["a request, at capacity"].into_iter().chain(names.clone());
        (self.choices.len() > 1).then(|| Grid::new(header, self.choices.iter().map(row)))
    }

    /// The lines to paste.
    fn adoption(&self) -> Option<String> {
        let ship = self.race.contenders.iter().find(|it| it.name == self.choice().ship().name)?;
        cache_adoption(ship, self.choice().ship().capacity, self.choice().point.in_bytes)
    }
}

fn percent(share: f64) -> String {
    format!("{:.2}%", 100.0 * share)
}
