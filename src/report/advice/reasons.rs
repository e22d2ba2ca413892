//! Why the cache to ship is the one, and what to know before trusting that.

use grimoire_common::words::plural;

use super::{Advice, percent};
use crate::report::curve::{self, amount};
use crate::report::units::{bytes, duration, figure, round_duration, times};
use crate::report::words;
use crate::results::{Goal, Withheld};
use crate::verdict::choice::Choice;

/// A cache that fetches this many times the bytes of another is said to.
const MORE_BYTES: f64 = 1.01;

impl Advice<'_> {
    pub(super) fn headline(&self) -> String {
        let (choice, ship) = (self.choice(), self.choice().ship());
        let reason = match (self.log.target, self.goal, self.log.bytes_per_second) {
            (Some(target), ..) => {
                format!("it reaches {}% in the least memory", target as f64 / 1e4)
            }
            (_, Goal::Memory, _) => "it takes the least memory".to_owned(),
            (.., bandwidth) => format!(
                "it is the cheapest if a miss costs {}{}",
                round_duration(choice.miss_cost_ns),
                bandwidth
                    .map(|it| format!(
                        " and its bytes come at {}/s",
                        bytesize::ByteSize(it as u64).display().si()
                    ))
                    .unwrap_or_default()
            ),
        };
        let (capacity, threads) = (amount(ship.capacity, choice.point), choice.cell.on_threads());
        let hits = percent(ship.hit_ratio);
        format!(
            "Ship {} at capacity {capacity}{threads}: {hits} of requests hit, and {reason}.",
            ship.name
        )
    }

    /// What could make the verdict wrong, or its cache a bad choice.
    pub(super) fn warnings(&self) -> Vec<String> {
        let (results, Choice { cell, offers, .. }) = (self.results, self.choice());
        let is_futile = offers.iter().all(|offer| offer.hit_ratio == 0.0);
        let futile =
            is_futile.then_some("No request hits, so at this capacity no cache is worth having.");
        let apart = cell.has_threads_apart().then_some(
            "The threads often did not run at the same time, so a lock looks cheaper than it is. Stop other work on the machine, and run again.",
        );
        // A run of an earlier release did not race quick_cache, but its curve has it.
        let unraced = curve::better_policy(&results.curve)
            .filter(|_| !self.race.lists("quick_cache") && self.race.threads().is_none());
        let ship = offers[0].name;
        let checks = results.checks.iter().filter(|check| check.contender == ship);
        let bugs = checks.flat_map(|check| &check.withheld).map(|it| match &*it.call {
            Withheld::THREADS => "But a race between threads can leave it with a wrong count or less room. The page has the script.".to_owned(),
            call => format!("But do not call its {call}: `grimoire check --impl {ship}` shows a bug."),
        });
        let of_the_race = futile.into_iter().chain(apart).map(str::to_owned).chain(unraced);
        of_the_race.chain(bugs).chain(words::about_the_run(results)).collect()
    }

    /// The one reason that goes with the headline.
    pub(super) fn main_reason(&self) -> Option<String> {
        self.against_others().or_else(|| self.against_equals())
    }

    pub(super) fn other_reasons(&self) -> Vec<String> {
        let ranked = Vec::from_iter(self.choice().offers.iter().map(|offer| offer.name));
        let has_a_price = self.goal != Goal::Memory && self.log.target.is_none();
        let miss_cost = round_duration(self.choice().miss_cost_ns);
        let assumed = format!("The {miss_cost} for a miss is assumed; --miss-cost takes your own.");
        let reasons = [
            self.against_others().and(self.against_equals()),
            self.about_bytes(),
            words::cliff_of_first(self.results, &ranked),
            words::no_pause_in(self.results, ranked[0]),
            has_a_price.then(|| self.break_even()),
            (has_a_price && self.log.miss_cost_ns.is_none()).then_some(assumed),
            self.about_the_capacity().filter(|_| self.choice().point.hits > 0).map(str::to_owned),
            (self.choice().point.bytes.is_some() && !self.choice().point.in_bytes).then(|| {
                "The trace has sizes. A budget in bytes, as in --capacity 64MiB, has other candidates, such as GdsfCache, which may get far more hits.".to_owned()
            }),
        ];
        reasons.into_iter().flatten().collect()
    }

    fn about_the_capacity(&self) -> Option<&'static str> {
        match (self.log.chose_capacity, self.choices.len()) {
            (true, _) if self.results.format_version < 3 => {
                Some("The lab chose the capacity; --capacity or --target takes your own.")
            }
            (true, _) => Some(
                "The capacity is the least at which LRU gets 95% of its most hits; --capacity or --target takes your own.",
            ),
            (false, 1) => None,
            _ if self.results.curve.is_empty() => Some(
                "The verdict is for the last workload, at the largest capacity; --workload and --capacity take your own.",
            ),
            (false, _) => Some("The verdict is for the largest of the capacities that you gave."),
        }
    }

    /// Against our own cache, or else the best that is not its equal.
    fn against_others(&self) -> Option<String> {
        let (choice, ship) = (self.choice(), self.choice().ship());
        let others = choice.offers.iter().filter(|other| !choice.are_equal(ship, other));
        let other =
            others.clone().find(|it| it.name == self.race.twin_of).or(others.clone().next())?;
        if self.log.target.is_some() {
            let [size, own] = [other, ship].map(|it| bytes(it.size(choice.point)));
            let (name, capacity) = (other.name, amount(other.capacity, choice.point));
            return Some(match other.reaches_the_target {
                true => format!(
                    "It takes {own} in all. {name} needs a capacity of {capacity}, and {size}."
                ),
                false => format!("{name} does not reach that."),
            });
        }
        let (gain, saved_ns) = (ship.hit_ratio - other.hit_ratio, other.fetch_ns - ship.fetch_ns);
        if saved_ns > gain.max(0.0) * choice.miss_cost_ns && self.goal != Goal::Memory {
            return Some(format!(
                "It fetches fewer bytes than {}, which is worth {} a request.",
                other.name,
                duration(saved_ns)
            ));
        }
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

    fn against_equals(&self) -> Option<String> {
        let ((other, ratio), label) = (self.choice().equals().next()?, self.label());
        let outcome = match ratio {
            None => "is far slower".to_owned(),
            Some(ratio) if ratio.is_lead() => format!("has {} its {label}", times(ratio.value)),
            Some(ratio) if ratio.is_unclear() => {
                format!("cannot be told from it in {label}, for noise")
            }
            Some(_) => format!("ties with it in {label}"),
        };
        let rule = if other.gives_way {
            " Where ours only ties, the published crate is the one to ship."
        } else {
            ""
        };
        let respect = if self.log.target.is_some() { "size" } else { "hits" };
        Some(format!(
            "Of those that tie with it in {respect}, the next best is {}, which {outcome}.{rule}",
            other.name
        ))
    }

    /// Says so if another candidate fetches fewer bytes.
    fn about_bytes(&self) -> Option<String> {
        let (offers, own) = (&self.choice().offers, 1.0 - self.choice().ship().byte_hit_ratio?);
        let others = offers.iter().filter_map(|it| Some((1.0 - it.byte_hit_ratio?, it.name)));
        let (least, name) = others.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let price = match (self.log.target, self.log.bytes_per_second) {
            (Some(_), _) => "",
            (_, Some(_)) => " That is counted in its cost.",
            (_, None) => " --bandwidth puts a price on them.",
        };
        let [own_share, share] = [own, least].map(percent);
        (own > MORE_BYTES * least).then(|| {
            format!("But it fetches more bytes than {name}: {own_share} of those requested, against {share}.{price}")
        })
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

    /// How the figures were got, and what they leave out.
    pub(super) fn limits(&self) -> Vec<String> {
        let Choice { cell, point, offers, .. } = self.choice();
        let how = match (cell.threads, point.hits_are_from_threads) {
            (None, _) => "",
            (_, true) => ", as the threads really got them",
            (_, false) => {
                ", on one thread, since the trace is too long for the threads, or has expiry, a warm-up or conditional writes"
            }
        };
        let generated =
            self.results.curve.is_empty().then(|| format!(" of the workload {}", cell.workload));
        let requests = plural(point.requests, "request");
        let hits = format!("The hits are of {requests}{}{how}.", generated.unwrap_or_default());
        let sample = point.sample.map(|one_in| {
            format!("Those of a cache that is no LRU are estimated from a sample of one key in {one_in}. They may be off by half a point, and their bytes by a few.")
        });
        let unfilled = self.log.too_few_timed_keys.map(|keys| {
            format!("The part that was timed has only {}, so times and memory are those of a smaller cache.", plural(keys, "key"))
        });
        let cut_off = offers.iter().filter(|offer| offer.run.skipped.is_some());
        let cut_off = cut_off
            .map(|it| format!("{} was cut off as far slower, so its time is rough.", it.name));
        let values = (self.log.target.is_some() && !point.in_bytes).then(|| {
            let why = if point.bytes.is_some() {
                "the mean of the requests"
            } else {
                "since the trace has no sizes"
            };
            format!("A value counts as {}, {why}.", bytes(point.assumed_value_bytes()))
        });
        let conditions =
            sample.into_iter().chain(values).chain(unfilled).chain(words::conditions(self.log));
        [hits].into_iter().chain(conditions).chain(cut_off).collect()
    }
}
