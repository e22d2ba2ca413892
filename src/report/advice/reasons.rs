//! Why the cache to ship is the one, and what to know before trusting that.

use grimoire_common::words::plural;

use super::{Advice, percent};
use crate::report::curve::{self, amount};
use crate::report::units::{bytes, duration, figure, round_duration, times};
use crate::report::words;
use crate::results::Withheld;
use crate::verdict::Pardon;
use crate::verdict::choice::{Candidate, Choice};

/// A cache that fetches this many times the bytes of another is said to.
const MORE_BYTES: f64 = 1.01;
/// A wider range of hit ratios is said with the headline.
const TELLING_SPREAD: f64 = 0.005;

impl Advice<'_> {
    pub(super) fn headline(&self) -> String {
        let (choice, miss_cost) = (self.choice, round_duration(self.log.assumed_miss_cost_ns()));
        let reason = match (self.log.target, self.log.bytes_per_second) {
            (Some(target), _) => format!("it reaches {}% in the least memory", target as f64 / 1e4),
            _ if choice.is_by_memory => "it takes the least memory".to_owned(),
            (_, None) => format!("it is the cheapest if a miss costs {miss_cost}"),
            (_, Some(speed)) => {
                let speed = bytesize::ByteSize(speed as u64).display().si();
                format!(
                    "it is the cheapest if a miss costs {miss_cost} and its bytes come at {speed}/s"
                )
            }
        };
        let (capacity, threads) = (amount(choice.capacity, choice.point), choice.cell.on_threads());
        let (ship, hits) = (self.verdict.ship, percent(choice.ship().hit_ratio));
        format!(
            "Ship {ship} at capacity {capacity}{threads}: {hits} of requests hit, and {reason}."
        )
    }

    /// What could make the verdict wrong, or its cache a bad choice.
    pub(super) fn warnings(&self) -> Vec<String> {
        let Self { results, choice, race, .. } = self;
        let is_futile = choice.candidates.iter().all(|it| it.hit_ratio == 0.0);
        let futile =
            is_futile.then_some("No request hits, so at this capacity no cache is worth having.");
        let apart = choice.were_threads_apart.then_some(
            "The threads often did not run at the same time, so a lock looks cheaper than it is. Stop other work on the machine, and run again.",
        );
        // A run of an earlier release did not race quick_cache, but its curve has it.
        let unraced = curve::better_policy(&results.curve)
            .filter(|_| !race.lists("quick_cache") && race.threads().is_none());
        let of_the_race = futile.into_iter().chain(apart).map(str::to_owned).chain(unraced);
        of_the_race.chain(self.pardons(true)).chain(words::about_the_run(results)).collect()
    }

    /// Those of the one to ship, or of the others.
    fn pardons(&self, of_the_winner: bool) -> impl Iterator<Item = String> {
        let pardons = self.verdict.pardons.iter();
        let pardons =
            pardons.filter(move |it| (it.contender == self.verdict.ship) == of_the_winner);
        pardons.map(|&Pardon { contender, call }| match call {
            Withheld::THREADS if self.results.predates_modules() => format!(
                "A race between threads can leave {contender} with a wrong count or less room. The page has the script."
            ),
            Withheld::THREADS => format!(
                "A race between threads can leave {contender} with a wrong count of its entries. It is ranked all the same, since it passes the check on threads in all else. The page has the script."
            ),
            _ => format!(
                "Do not call {call} on {contender}: `grimoire check --impl {contender}` shows a bug. It is ranked all the same, since it passes the check without that call."
            ),
        })
    }

    /// Those that go with the headline.
    pub(super) fn main_reasons(&self) -> Vec<String> {
        let memory = self.choice.ship().memory_bytes.filter(|_| !self.results.predates_modules());
        let memory = memory
            .map(|it| format!("With its keys and values, it takes up to {}.", bytes(it as f64)));
        let Candidate { served, .. } = self.choice.ship();
        let share = |hits: u64| hits as f64 / self.choice.point.requests.max(1) as f64;
        let [low, high] = [0, served.spread()].map(|it| percent(share(served.fewest_hits() + it)));
        let chance = (share(served.spread()) > TELLING_SPREAD).then(|| {
            format!("Chance has a say in what it evicts, so its hits ranged from {low} to {high}.")
        });
        let one_thread = self.race.threads().is_none().then(|| words::ONE_THREAD.to_owned());
        [memory, chance, self.against_others().or_else(|| self.against_equals()), one_thread]
            .into_iter()
            .flatten()
            .collect()
    }

    pub(super) fn other_reasons(&self) -> Vec<String> {
        let Self { verdict, choice, log, .. } = self;
        let miss_cost = round_duration(log.assumed_miss_cost_ns());
        let assumed = format!("The {miss_cost} for a miss is assumed; --miss-cost takes your own.");
        let reasons = [
            self.against_others().and(self.against_equals()),
            self.about_bytes(),
            words::cliff(verdict.ship, verdict.hunted),
            words::no_pause(verdict.ship, verdict.hunted),
            (!choice.is_by_memory).then(|| self.break_even()),
            (!choice.is_by_memory && log.miss_cost_ns.is_none()).then_some(assumed),
            self.about_the_capacity().filter(|_| choice.point.hits > 0).map(str::to_owned),
            (choice.point.bytes.is_some() && !choice.point.in_bytes).then(|| {
                "The trace has sizes. A budget in bytes, as in --capacity 64MiB, lets a cache prefer small entries, which may get far more hits.".to_owned()
            }),
        ];
        let held = choice.candidates.iter().filter_map(|it| self.about_its_size(it));
        let left_out = choice.left_out.iter().map(|name| {
            let asked = curve::capacity(choice.point);
            format!("{name} is left out: it holds more than {asked} at times, unless it is given next to nothing.")
        });
        reasons
            .into_iter()
            .flatten()
            .chain(held)
            .chain(left_out)
            .chain(self.pardons(false))
            .collect()
    }

    fn about_its_size(
        &self,
        Candidate { contender, served, .. }: &Candidate<'_>,
    ) -> Option<String> {
        let point = self.choice.point;
        let [own, held, asked] =
            [served.capacity, served.most_held, point.capacity].map(|it| amount(it, point));
        match self.log.target {
            _ if served.falls_short => Some(format!(
                "{contender} falls short of the target at capacity {own}, and no larger one could win."
            )),
            Some(_) if served.most_held > served.capacity => Some(format!(
                "At capacity {own}, {contender} holds up to {held}. That is counted in its memory."
            )),
            None if served.capacity < point.capacity => Some(format!(
                "{contender} can hold more than its capacity, so it is given {own} in place of {asked}. It then holds up to {held}."
            )),
            _ => None,
        }
    }

    fn about_the_capacity(&self) -> Option<&'static str> {
        Some(match self.log.chose_capacity {
            true if self.results.format_version < 3 => {
                "The lab chose the capacity; --capacity or --target takes your own."
            }
            true => {
                "The capacity is the least at which LRU gets 95% of its most hits; --capacity or --target takes your own."
            }
            false if self.verdict.other_choices.is_empty() => return None,
            false if self.results.is_on_a_log => {
                "The verdict is for the largest of the capacities that you gave."
            }
            false => {
                "The verdict is for the last workload, at the largest capacity; --workload and --capacity take your own."
            }
        })
    }

    /// By cost, against our own cache if that is not its equal. Else against the next best that is not.
    fn against_others(&self) -> Option<String> {
        let (choice, ship) = (self.choice, self.choice.ship());
        let ours =
            choice.others().find(|it| it.contender == self.race.twin_of && !choice.is_by_memory);
        let other = ours.or(choice.others().next())?;
        let (name, miss_cost_ns) = (other.contender, self.log.assumed_miss_cost_ns());
        let (gain, saved_ns) = (ship.hit_ratio - other.hit_ratio, other.fetch_ns - ship.fetch_ns);
        Some(match other.memory_bytes {
            _ if other.served.falls_short => {
                format!("{name} does not reach the target in that memory.")
            }
            Some(memory) if choice.is_by_memory => format!(
                "{name} takes {} at capacity {}, and gets {}.",
                bytes(memory as f64),
                amount(other.served.capacity, choice.point),
                percent(other.hit_ratio)
            ),
            _ if saved_ns > gain.max(0.0) * miss_cost_ns => {
                format!(
                    "It fetches fewer bytes than {name}, which is worth {} a request.",
                    duration(saved_ns)
                )
            }
            _ => format!(
                "It gets {} points {} hits than {name}, which is worth {} a request. The {} is {} against {}.",
                figure(100.0 * gain.abs()),
                if gain > 0.0 { "more" } else { "fewer" },
                duration(gain.abs() * miss_cost_ns),
                choice.timed.label(),
                duration(ship.call_ns),
                duration(other.call_ns),
            ),
        })
    }

    fn against_equals(&self) -> Option<String> {
        let (other, label) = (self.choice.equals().next()?, self.choice.timed.label());
        let outcome = match other.deficit {
            None => "is far slower".to_owned(),
            Some(ratio) if ratio.is_lead() => format!("has {} its {label}", times(ratio.value)),
            Some(ratio) if ratio.is_unclear() => {
                format!("cannot be told from it in {label}, for noise")
            }
            Some(_) => format!("ties with it in {label}"),
        };
        let rule = other
            .gives_way
            .then_some(" Where ours only ties, the published crate is the one to ship.");
        let (name, respect) =
            (other.contender, if self.choice.is_by_memory { "memory" } else { "hits" });
        Some(format!(
            "Of those that tie with it in {respect}, the next best is {name}, which {outcome}.{}",
            rule.unwrap_or_default()
        ))
    }

    /// Says so if another candidate fetches fewer bytes.
    fn about_bytes(&self) -> Option<String> {
        let own = 1.0 - self.choice.ship().byte_hit_ratio?;
        let others = self
            .choice
            .candidates
            .iter()
            .filter_map(|it| Some((1.0 - it.byte_hit_ratio?, it.contender)));
        let (least, name) = others.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let price = match self.log.bytes_per_second {
            _ if self.choice.is_by_memory => "",
            Some(_) => " That is counted in its cost.",
            None => " --bandwidth puts a price on them.",
        };
        let [own_share, share] = [own, least].map(percent);
        (own > MORE_BYTES * least).then(|| {
            format!("But it fetches more bytes than {name}: {own_share} of those requested, against {share}.{price}")
        })
    }

    fn break_even(&self) -> String {
        let turns = &self.choice.cheapest;
        let telling = turns.array_windows().filter(|[_, next]| next.from_miss_cost_ns >= 0.5);
        let below = telling.map(|[cheapest, next]| {
            format!("below {} a miss, {}; ", duration(next.from_miss_cost_ns), cheapest.contender)
        });
        match (below.collect::<String>(), turns[turns.len() - 1].contender) {
            (below, last) if below.is_empty() => format!(
                "There is no break-even: whatever a miss costs, a request costs least with {last}."
            ),
            (below, last) => format!("The break-even: {below}above, {last}."),
        }
    }

    /// How the figures were got, and what they leave out.
    pub(super) fn limits(&self) -> Vec<String> {
        let Choice { cell, point, candidates, .. } = self.choice;
        let workload =
            (!self.results.is_on_a_log).then(|| format!(" of the workload {}", cell.workload));
        let requests = plural(point.requests, "request") + &workload.unwrap_or_default();
        let mut limits = vec![format!("The hits are of {requests}.")];
        if cell.threads.is_some() && self.verdict.module().is_some() {
            limits[0] += " They were served in their order. The module loads a key once for all the threads that miss it together, and that counts as one miss.";
        }
        if cell.runs.iter().all(|run| run.memory.is_none()) {
            limits.push("The memory is only that of the values, since the program's allocator is not the counting one.".to_owned());
        }
        limits.extend(self.log.too_few_timed_keys.map(|keys| {
            format!(
                "The part that was timed has only {}, so the times are those of a smaller cache.",
                plural(keys, "key")
            )
        }));
        limits.extend(
            words::conditions(self.log).into_iter().filter(|_| self.verdict.module().is_none()),
        );
        let rough = candidates.iter().filter(|it| it.is_time_rough);
        limits.extend(rough.map(|it| {
            format!("{} was cut off as far slower, so its time is rough.", it.contender)
        }));
        limits
    }
}
