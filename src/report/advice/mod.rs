//! The verdict for a log with no priorities: one cache to ship, and why.

mod charts;

use grimoire_common::words::plural;
use maud::html;
use serde_json::{Value, json};

use super::blocks::{Block, Section};
use super::curve::capacity;
use super::grid::Grid;
use super::units::{bytes, duration, figure, round_duration, times};
use super::{curve, figures, scaling, words};
use crate::caches::cache_adoption;
use crate::results::{Goal, Log, Race, Results, Withheld};
use crate::verdict::choice::{Choice, Offer};
use crate::verdict::ratio::{RISK, Ratio, Ratios};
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
        let choices = cells.map(|it| Choice::new(it, goal, log.assumed_miss_cost_ns()));
        Some(Self { results, race, log, goal, choices: choices.collect::<Option<_>>()? })
    }

    pub fn section(&self) -> Section {
        let (Self { results, race, .. }, choice) = (self, self.choice());
        let (scaling, has_curve) = (scaling::by_threads(race), !results.curve.is_empty());
        let mut blocks = vec![
            Block::Lead { warnings: self.warnings(), reasons: self.reasons() },
            Block::Page(html! {
                div.grid {
                    @if let Some((chart, table)) = &scaling { (figures::framed("Throughput", chart, table)) }
                    @if has_curve { (curve::figure(&results.curve, Some((choice.point, race)))) }
                    (charts::costs(race, choice))
                }
                h3 { "The candidates" }
            }),
            Block::Table(self.table()),
        ];
        blocks.extend(scaling.map(|(_, table)| Block::Table(table)));
        blocks.extend(self.other_capacities().map(|table| match self.log.chose_capacity {
            true => Block::Page(html! { details { summary { "At other capacities" } (table) } }),
            false => Block::Table(table),
        }));
        blocks.push(Block::Points([words::about_the_log(results), self.limits()].concat()));
        blocks.extend(self.adoption().map(Block::adoption));
        let points = Vec::from_iter(self.choices.iter().map(|it| it.point.clone()));
        blocks.push(Block::Page(html! {
            @if has_curve { (curve::why_requests_miss(&points)) }
            @for it in &race.workloads { p.note { @if !has_curve { (it.name) ": " } (it.about) } }
            (figures::legend(race))
        }));
        Section { headline: self.headline(), blocks, json: self.json() }
    }

    fn json(&self) -> Value {
        let (choice, ship) = (self.choice(), self.choice().ship().name);
        let ties = self
            .equals()
            .filter_map(|(name, ratio)| Some((name, ratio.filter(|it| !it.is_lead())?)));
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
                "hit_ratio": offer.hit_ratio,
                "call_ns": offer.call_ns,
                "request_ns": offer.cost_ns(choice.miss_cost_ns),
            })
        });
        let turns = choice.cheapest_by_miss_cost().into_iter();
        let turns = turns
            .map(|(from, offer)| json!({ "from_miss_cost_ns": from, "contender": offer.name }));
        verdict["ship"] = ship.into();
        verdict["capacity"] = choice.point.capacity.into();
        verdict["threads"] = choice.cell.threads.unwrap_or(1).into();
        verdict["in_bytes"] = choice.point.in_bytes.into();
        verdict["candidates"] = candidates.collect();
        verdict["cheapest"] = turns.collect();
        verdict
    }

    fn choice(&self) -> &Choice<'a> {
        &self.choices[self.choices.len() - 1]
    }

    fn headline(&self) -> String {
        let (choice, ship) = (self.choice(), self.choice().ship());
        let (hits, miss_cost) = (percent(ship.hit_ratio), round_duration(choice.miss_cost_ns));
        let reason = match self.goal {
            Goal::Memory => format!("{hits} of requests hit, and it takes the least memory"),
            _ => format!(
                "{hits} of requests hit, and it is the cheapest if a miss costs {miss_cost}"
            ),
        };
        format!(
            "Ship {} at capacity {}{}: {reason}.",
            ship.name,
            capacity(choice.point),
            choice.cell.on_threads()
        )
    }

    fn warnings(&self) -> Vec<String> {
        let (results, offers) = (self.results, &self.choice().offers);
        let ranked = Vec::from_iter(offers.iter().map(|offer| offer.name));
        let is_futile = offers.iter().all(|offer| offer.hit_ratio == 0.0);
        let futile = is_futile
            .then(|| "No request hits, so at this capacity no cache is worth having.".to_owned());
        // A run of an earlier release did not race quick_cache, but its curve has it.
        let unraced = curve::better_policy(&results.curve)
            .filter(|_| !self.race.lists("quick_cache") && self.race.threads().is_none());
        let apart = self.choice().cell.has_threads_apart().then(|| {
            "The threads often did not run at the same time, so a lock looks cheaper than it is. Stop other work on the machine, and run again.".to_owned()
        });
        let warnings = [futile, apart, unraced, words::cliff_of_first(results, &ranked)];
        let ship = ranked[0];
        let checks = results.checks.iter().filter(|check| check.contender == ship);
        let bugs = checks.flat_map(|check| &check.withheld).map(|it| match &*it.call {
            Withheld::THREADS => "But a race between threads can leave it with a wrong count or less room. The page has the script.".to_owned(),
            call => format!("But do not call its {call}: `grimoire check --impl {ship}` shows a bug."),
        });
        warnings.into_iter().flatten().chain(bugs).chain(words::about_the_run(results)).collect()
    }

    fn reasons(&self) -> Vec<String> {
        let one_thread = self.race.threads().is_none().then(|| words::ONE_THREAD.to_owned());
        let reasons = [one_thread, self.against_ours(), self.against_equals()];
        let mut reasons = Vec::from_iter(reasons.into_iter().flatten());
        if self.goal != Goal::Memory {
            let miss_cost = round_duration(self.choice().miss_cost_ns);
            let assumed =
                format!("The {miss_cost} for a miss is assumed; --miss-cost takes your own.");
            reasons.push(self.break_even());
            reasons.extend(self.log.miss_cost_ns.is_none().then_some(assumed));
        }
        let chosen = match (self.log.chose_capacity, self.choices.len()) {
            (true, _) => Some(
                "The capacity is where LRU's curve nearly stops rising; --capacity or --target takes your own.",
            ),
            (false, 1) => None,
            _ if self.race.workloads.len() > 1 => {
                Some("The verdict is for the last workload that you gave, at the largest capacity.")
            }
            (false, _) => Some("The verdict is for the largest of the capacities that you gave."),
        };
        reasons.into_iter().chain(chosen.map(str::to_owned)).collect()
    }

    /// What the hits are worth, against our own cache or else the best with other hits.
    fn against_ours(&self) -> Option<String> {
        let (choice, ship) = (self.choice(), self.choice().ship());
        let others = choice.offers.iter().filter(|other| other.miss_ratio != ship.miss_ratio);
        let other = others
            .clone()
            .find(|other| other.name == self.race.twin_of)
            .or(others.clone().next())?;
        let gain = ship.hit_ratio - other.hit_ratio;
        let (points, more) =
            (figure(100.0 * gain.abs()), if gain > 0.0 { "more" } else { "fewer" });
        let hits = format!("It gets {points} points {more} hits than {}", other.name);
        Some(match self.goal {
            Goal::Memory => hits + ".",
            _ => format!(
                "{hits}, which is worth {} a request. The {} is {} against {}.",
                duration(gain.abs() * choice.miss_cost_ns),
                self.label(),
                duration(ship.call_ns),
                duration(other.call_ns),
            ),
        })
    }

    /// Those that tie with it in hits, and how many times worse they are in the goal.
    /// One that was cut off has no ratio.
    fn equals(&self) -> impl Iterator<Item = (&'a str, Option<Ratio>)> {
        let (choice, ship) = (self.choice(), self.choice().ship());
        let ratios = Ratios { race: self.race, goal: self.goal };
        let equals = choice.offers[1..].iter().filter(|it| it.miss_ratio == ship.miss_ratio);
        equals.map(move |it| (it.name, ratios.over(&[choice.cell], it.name, ship.name, RISK)))
    }

    fn against_equals(&self) -> Option<String> {
        let ((name, ratio), label) = (self.equals().next()?, self.label());
        let outcome = match ratio {
            None => "is far slower".to_owned(),
            Some(ratio) if ratio.is_lead() => format!("has {} its {label}", times(ratio.value)),
            Some(ratio) if ratio.is_unclear() => {
                format!("cannot be told from it in {label}, for noise")
            }
            Some(_) => format!("ties with it in {label}"),
        };
        Some(format!(
            "Of those that tie with it in hits, the next best is {name}, which {outcome}."
        ))
    }

    fn label(&self) -> &'static str {
        if self.goal == Goal::Memory { "memory" } else { self.goal.label() }
    }

    fn break_even(&self) -> String {
        let turns = self.choice().cheapest_by_miss_cost();
        let below = turns.array_windows().map(|[(_, cheapest), (from, _)]| {
            format!("below {} a miss, {}; ", duration(*from), cheapest.name)
        });
        match (below.collect::<String>(), turns[turns.len() - 1].1.name) {
            (below, last) if below.is_empty() => format!(
                "There is no break-even: whatever a miss costs, a request costs least with {last}."
            ),
            (below, last) => format!("The break-even: {below}above, {last}."),
        }
    }

    fn table(&self) -> Grid {
        let choice = self.choice();
        let row = |offer: &Offer<'_>| {
            let rough = if offer.run.skipped.is_some() { "≈" } else { "" };
            let seeds = (offer.spread >= 1e-4).then(|| format!(" ± {:.2}", 50.0 * offer.spread));
            vec![
                offer.name.to_owned(),
                percent(offer.hit_ratio) + &seeds.unwrap_or_default(),
                format!("{rough}{} ns", figure(offer.call_ns)),
                duration(offer.cost_ns(choice.miss_cost_ns)),
                offer.run.memory.map_or("–".to_owned(), |memory| bytes(memory.bytes as f64)),
            ]
        };
        let call = if self.goal == Goal::Latency { "p99.9 of a call" } else { "a call" };
        Grid::new(
            ["cache", "hits", call, "a request", "memory, without values"],
            choice.offers.iter().map(row),
        )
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

    fn limits(&self) -> Vec<String> {
        let Choice { cell, point, offers, .. } = self.choice();
        let how = match (cell.threads, point.hits_are_from_threads) {
            (None, _) => "",
            (_, true) => ", as the threads really got them",
            (_, false) => {
                ", on one thread, since the threads cannot follow this trace's expiry, warm-up or conditional writes"
            }
        };
        let generated = if self.results.curve.is_empty() {
            format!(" of the workload {}", cell.workload)
        } else {
            String::new()
        };
        let hits =
            format!("The hits are of {}{generated}{how}.", plural(point.requests, "request"));
        let unfilled = self.log.too_few_timed_keys.map(|keys| {
            format!("The part that was timed has only {}, so times and memory are those of a smaller cache.", plural(keys, "key"))
        });
        let cut_off = offers.iter().filter(|offer| offer.run.skipped.is_some());
        let cut_off = cut_off.map(|offer| {
            format!("{} was cut off as far slower, so its time is rough.", offer.name)
        });
        let expiry = self.log.has_expiry.then(|| {
            "The hits count expiry, and the times do not. Keep a deadline beside each value."
                .to_owned()
        });
        let limit =
            self.log.max_size.map(|size| format!("Store no object over {}.", bytes(size as f64)));
        let conditions = [unfilled, expiry, limit].into_iter().flatten();
        [hits].into_iter().chain(conditions).chain(cut_off).collect()
    }

    /// The lines to paste.
    fn adoption(&self) -> Option<String> {
        let ship = self.race.contenders.iter().find(|it| it.name == self.choice().ship().name)?;
        let point = self.choice().point;
        cache_adoption(ship, point.capacity, point.in_bytes)
    }
}

fn percent(share: f64) -> String {
    format!("{:.2}%", 100.0 * share)
}
