//! The report's section on plain (key-value) caches: which cache to ship, its module to paste, and the
//! evidence.

mod memory;
mod reasons;

use maud::html;

use super::blocks::{Block, Section};
use super::curve::{amount, capacity};
use super::grid::Grid;
use super::units::{bytes, duration, figure};
use super::{curve, figures, scaling, words};
use crate::results::{Goal, Log, Race, Results};
use crate::stats::geometric_mean;
use crate::verdict::Verdict;
use crate::verdict::choice::{Candidate, Choice};

pub struct Advice<'a> {
    verdict: &'a Verdict<'a>,
    choice: &'a Choice<'a>,
    results: &'a Results,
    race: &'a Race,
    log: &'a Log,
}

impl<'a> Advice<'a> {
    /// `None` unless the verdict is about plain caches.
    pub fn new(verdict: &'a Verdict<'a>) -> Option<Self> {
        let (choice, results) = (verdict.choice.as_ref()?, verdict.results);
        Some(Self { verdict, choice, results, race: &results.races[0], log: results.log.as_ref()? })
    }

    pub fn section(&self) -> Section {
        let &Self { verdict, choice, results, race, log } = self;
        let (scaling, is_on_a_log) = (scaling::by_threads(race), results.is_on_a_log);
        // A generated run on one thread covers many workloads and capacities, so it shows the speed on
        // each.
        let is_a_survey = !is_on_a_log && scaling.is_none() && !verdict.other_choices.is_empty();
        let throughput =
            scaling.as_ref().map(|(chart, table)| figures::framed("Throughput", chart, table));
        let (chart, later_chart) = match is_on_a_log {
            // A run stored in an older format has no memory figures to draw.
            true if results.predates_modules() => {
                (Some(curve::figure(&results.curve, &results.curve)), throughput)
            }
            true => (memory::figure(race, choice, log), throughput),
            false => (throughput.or(is_a_survey.then(|| figures::framed_overview(race))), None),
        };
        let chart = chart.unwrap_or_default();
        let mut blocks =
            vec![Block::Lead { warnings: self.warnings(), reasons: self.main_reasons() }];
        blocks.push(match verdict.module() {
            Some(module) => Block::Module(module.to_owned(), chart),
            None => Block::Page(html! { div.grid.lead { (chart) } }),
        });
        blocks.extend([Block::Page(html! { h3 { "The candidates" } }), Block::Table(self.table())]);
        blocks.extend(scaling.map(|(_, table)| Block::Table(table)));
        blocks.extend(is_a_survey.then(|| Block::Table(self.calls_by_workload())));
        blocks.extend(self.other_capacities().map(|table| {
            match log.chose_capacity || is_a_survey {
                true => {
                    Block::Page(html! { details { summary { "At other capacities" } (table) } })
                }
                false => Block::Table(table),
            }
        }));
        blocks.push(Block::Points(
            [self.other_reasons(), words::about_the_log(results), self.limits()].concat(),
        ));
        blocks.extend(self.adoption().filter(|_| verdict.module().is_none()).map(Block::adoption));
        blocks.push(Block::Page(html! {
            div.grid {
                (later_chart.unwrap_or_default())
                @if is_a_survey && race.workloads.len() > 1 { @for it in &race.workloads { (figures::throughput(race, &it.name)) } }
            }
            @if is_on_a_log {
                details { summary { "LRU's hit ratio at every capacity" } (curve::grid(&results.curve)) }
                (curve::why_requests_miss(&Vec::from_iter(self.choices().map(|it| it.point.clone()))))
            }
            @for it in &race.workloads { p.note { @if !is_on_a_log { (it.name) ": " } (it.about) } }
            (figures::legend(race))
        }));
        Section { headline: self.headline(), blocks }
    }

    fn choices(&self) -> impl Iterator<Item = &'a Choice<'a>> {
        self.verdict.other_choices.iter().chain([self.choice])
    }

    /// The table of candidates. Empty columns are left out.
    fn table(&self) -> Grid {
        let Choice { candidates, point, .. } = self.choice;
        let has_a_target = self.log.target.is_some();
        let do_capacities_differ =
            has_a_target || candidates.iter().any(|it| it.served.capacity != point.capacity);
        let titles = [
            "cache",
            "capacity",
            "hit ratio",
            "byte hit ratio",
            "memory",
            self.call(),
            "cost per request",
        ];
        let cells = |it: &Candidate<'_>| {
            let spread = it.served.spread() as f64 / point.requests.max(1) as f64;
            let spread = (spread >= 1e-4).then(|| format!(" ± {:.2}", 50.0 * spread));
            let about = if it.is_time_rough { "≈" } else { "" };
            vec![
                Some(it.contender.to_owned()),
                do_capacities_differ.then(|| amount(it.served.capacity, point)),
                Some(percent(it.hit_ratio) + &spread.unwrap_or_default()),
                it.byte_hit_ratio.map(percent),
                it.memory_bytes.map(|memory| bytes(memory as f64)),
                Some(format!("{about}{} ns", figure(it.call_ns))),
                (!has_a_target).then(|| duration(it.request_ns)),
            ]
        };
        Grid::sparse(&titles, &Vec::from_iter(candidates.iter().map(cells)))
    }

    /// Each candidate's time per call on each workload, as a geometric mean over the capacities.
    fn calls_by_workload(&self) -> Grid {
        let row = |Candidate { contender, .. }: &Candidate<'_>| {
            let means = self.race.workloads.iter().map(|workload| {
                let choices = self.choices().filter(|it| it.cell.workload == workload.name);
                let own =
                    choices.flat_map(|it| &it.candidates).filter(|it| it.contender == *contender);
                geometric_mean(own.map(|it| it.call_ns)).map_or("–".to_owned(), duration)
            });
            [contender.to_string()].into_iter().chain(means).collect()
        };
        let title = format!("{}, over all capacities", self.call());
        let workloads = self.race.workloads.iter().map(|it| &*it.name);
        Grid::new([&*title].into_iter().chain(workloads), self.choice.candidates.iter().map(row))
    }

    fn call(&self) -> &'static str {
        if self.choice.timed == Goal::Latency { "p99.9 time per call" } else { "time per call" }
    }

    /// Each candidate's cost per request at each capacity. `None` if there is only one capacity.
    fn other_capacities(&self) -> Option<Grid> {
        let names = self.choice.candidates.iter().map(|it| it.contender);
        let row = |choice: &Choice<'_>| {
            let cost =
                |name| Some(choice.candidates.iter().find(|it| it.contender == name)?.request_ns);
            let costs = names.clone().map(|name| cost(name).map_or("–".to_owned(), duration));
            let of = format!(" of {}", choice.cell.workload);
            let place =
                capacity(choice.point) + if self.race.workloads.len() > 1 { &of } else { "" };
            [place].into_iter().chain(costs).collect()
        };
        let header = ["cost per request, at capacity"].into_iter().chain(names.clone());
        self.verdict.other_choices.first().map(|_| Grid::new(header, self.choices().map(row)))
    }

    /// How to adopt a winner that has no module: a user's own cache, or the winner of a run in an older
    /// format.
    fn adoption(&self) -> Option<String> {
        let ship = self.race.contenders.iter().find(|it| it.name == self.verdict.ship)?;
        let (path, capacity) = (ship.type_path.as_ref()?, self.choice.capacity);
        Some(match &ship.package {
            Some(package) => format!("cargo add {package}\n\n// A {path} of capacity {capacity}."),
            None if ship.published || ship.is_ours() => {
                format!("// A {path} of capacity {capacity}.")
            }
            None => {
                format!("let mut cache = <{path} as grimoire_check::PlainCache>::new({capacity});")
            }
        })
    }
}

fn percent(share: f64) -> String {
    format!("{:.2}%", 100.0 * share)
}
