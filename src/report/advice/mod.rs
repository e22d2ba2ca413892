//! The verdict for a log with no priorities: one cache to ship, and why.

pub mod charts;

use grimoire_common::words::plural;

use super::curve::capacity;
use super::grid::Grid;
use super::units::{bytes, duration, figure, round_duration, times};
use super::{adoption, curve, words};
use crate::results::{Benchmark, Goal, Log, Results};
use crate::verdict::choice::{Choice, Offer};
use crate::verdict::ratio::{RISK, Ratios};

pub struct Advice<'a> {
    pub race: &'a Benchmark,
    pub log: &'a Log,
    goal: Goal,
    /// At each capacity that was raced. The verdict is for the last.
    choices: Vec<Choice<'a>>,
}

impl<'a> Advice<'a> {
    /// `None` unless plain caches were raced on a log.
    pub fn new(results: &'a Results) -> Option<Self> {
        let (race, log, goal) = (results.keys.as_ref()?, results.log.as_ref()?, results.goal);
        let choice = |(cell, point)| Choice::new(cell, point, goal, log.assumed_miss_cost_ns());
        let choices: Vec<_> =
            race.cells.iter().zip(&log.points).map(choice).collect::<Option<_>>()?;
        (!choices.is_empty()).then_some(Self { race, log, goal, choices })
    }

    pub fn choice(&self) -> &Choice<'a> {
        &self.choices[self.choices.len() - 1]
    }

    pub fn headline(&self) -> String {
        let (choice, ship) = (self.choice(), self.choice().ship());
        let (hits, miss_cost) = (percent(ship.hit_ratio), round_duration(choice.miss_cost_ns));
        let reason = match self.goal {
            Goal::Memory => format!("{hits} of requests hit, and it takes the least memory"),
            _ => format!(
                "{hits} of requests hit, and it is the cheapest if a miss costs {miss_cost}"
            ),
        };
        format!("Ship {} at capacity {}: {reason}.", ship.name, capacity(choice.point))
    }

    pub fn warnings(&self, results: &Results) -> Vec<String> {
        let offers = &self.choice().offers;
        let ranked = Vec::from_iter(offers.iter().map(|offer| offer.name));
        let is_futile = offers.iter().all(|offer| offer.hit_ratio == 0.0);
        let futile = is_futile
            .then(|| "No request hits, so at this capacity no cache is worth having.".to_owned());
        // A run of an earlier release did not race quick_cache, but its curve has it.
        let unraced =
            curve::better_policy(&results.curve).filter(|_| !self.race.lists("quick_cache"));
        let warnings = [futile, unraced, words::cliff_of_first(results, &ranked)];
        warnings.into_iter().flatten().chain(words::about_the_run(results)).collect()
    }

    pub fn reasons(&self) -> Vec<String> {
        let mut reasons =
            Vec::from_iter([self.against_ours(), self.against_equals()].into_iter().flatten());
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
        let gain = other.miss_ratio - ship.miss_ratio;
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

    /// Among those that tie with it in hits, the goal decides.
    fn against_equals(&self) -> Option<String> {
        let (choice, ship) = (self.choice(), self.choice().ship());
        let next = choice.offers[1..].iter().find(|other| other.miss_ratio == ship.miss_ratio)?;
        let ratio = Ratios { benchmark: self.race, goal: self.goal }.over(
            &[choice.cell],
            next.name,
            ship.name,
            RISK,
        );
        let (name, label) = (next.name, self.label());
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

    pub fn table(&self) -> Grid {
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
    pub fn other_capacities(&self) -> Option<Grid> {
        let names = self.choice().offers.iter().map(|offer| offer.name);
        let row = |choice: &Choice<'_>| {
            let cost = |name| {
                Some(choice.offers.iter().find(|it| it.name == name)?.cost_ns(choice.miss_cost_ns))
            };
            let costs = names.clone().map(|name| cost(name).map_or("–".to_owned(), duration));
            [capacity(choice.point)].into_iter().chain(costs).collect()
        };
        let header = ["a request, at capacity"].into_iter().chain(names.clone());
        (self.choices.len() > 1).then(|| Grid::new(header, self.choices.iter().map(row)))
    }

    pub fn limits(&self) -> Vec<String> {
        let Choice { point, offers, .. } = self.choice();
        let hits = format!("The hits are of {}.", plural(point.requests, "request"));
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
        [words::ONE_THREAD.to_owned(), hits].into_iter().chain(conditions).chain(cut_off).collect()
    }

    /// The lines to paste.
    pub fn adoption(&self) -> Option<String> {
        let ship = self.race.contenders.iter().find(|it| it.name == self.choice().ship().name)?;
        Some(adoption::of_plain(ship.type_path.as_ref()?, self.choice().point))
    }
}

fn percent(share: f64) -> String {
    format!("{:.2}%", 100.0 * share)
}
