//! The sentences that say why the winning plain cache won, and the warnings and limits that go with the
//! verdict.

use grimoire_common::words::plural;

use super::{Advice, percent};
use crate::report::curve::{self, amount};
use crate::report::units::{bytes, duration, figure, round_duration, times};
use crate::report::words;
use crate::results::Withheld;
use crate::verdict::Pardon;
use crate::verdict::choice::{Candidate, Choice};

/// The report says so if the winner's misses fetch this many times the bytes that another cache's do.
const MORE_BYTES: f64 = 1.01;
/// If the winner's hit ratio varies by more than this between replays, the range is shown under the
/// headline.
const NOTABLE_SPREAD: f64 = 0.005;

impl Advice<'_> {
    pub(super) fn headline(&self) -> String {
        let (choice, miss_cost) = (self.choice, round_duration(self.log.assumed_miss_cost_ns()));
        let reason = match (self.log.target, self.log.bytes_per_second) {
            (Some(target), _) => format!(
                "it needs the least memory to reach a hit ratio of {}%",
                target as f64 / 1e4
            ),
            _ if choice.is_by_memory => "it uses the least memory".to_owned(),
            (_, None) => format!("it has the lowest cost per request if a miss costs {miss_cost}"),
            (_, Some(speed)) => {
                let speed = bytesize::ByteSize(speed as u64).display().si();
                format!(
                    "it has the lowest cost per request if a miss costs {miss_cost} and missed bytes are fetched at {speed}/s"
                )
            }
        };
        let (capacity, threads) = (amount(choice.capacity, choice.point), choice.cell.on_threads());
        let (ship, hits) = (self.verdict.ship, percent(choice.ship().hit_ratio));
        format!(
            "Ship {ship} at capacity {capacity}{threads}: {hits} of requests hit, and {reason}."
        )
    }

    /// Anything that could make the verdict wrong, or the winner a bad choice.
    pub(super) fn warnings(&self) -> Vec<String> {
        let Self { results, choice, race, .. } = self;
        let is_futile = choice.candidates.iter().all(|it| it.hit_ratio == 0.0);
        let futile =
            is_futile.then_some("No request hits, so at this capacity no cache is worth having.");
        let apart = choice.were_threads_apart.then_some(
            "The threads often did not run at the same time, so the timings understate the cost of a lock. Stop other work on the machine, and run again.",
        );
        // A run of an earlier release did not race quick_cache, but its curve has it.
        let unraced = curve::better_policy(&results.curve)
            .filter(|_| !race.lists("quick_cache") && race.threads().is_none());
        let of_the_race = futile.into_iter().chain(apart).map(str::to_owned).chain(unraced);
        of_the_race.chain(self.pardons(true)).chain(words::about_the_run(results)).collect()
    }

    /// Warns of the known bugs despite which a cache was ranked, either for the winner or for the other
    /// caches.
    fn pardons(&self, of_the_winner: bool) -> impl Iterator<Item = String> {
        let pardons = self.verdict.pardons.iter();
        let pardons =
            pardons.filter(move |it| (it.contender == self.verdict.ship) == of_the_winner);
        pardons.map(|&Pardon { contender, call }| match call {
            Withheld::THREADS if self.results.predates_modules() => format!(
                "A race condition can leave {contender} with a wrong count of its entries, or a reduced capacity. The HTML report has a script that shows the bug."
            ),
            Withheld::THREADS => format!(
                "A race condition can leave {contender} with a wrong count of its entries. {contender} is still ranked, because it passes the rest of the check on threads. The HTML report has a script that shows the bug."
            ),
            _ => format!(
                "Do not call {call} on {contender}: `grimoire check --impl {contender}` shows a bug in that call. {contender} is still ranked, because it passes the check when {call} is never called."
            ),
        })
    }

    /// The reasons that are shown directly under the headline.
    pub(super) fn main_reasons(&self) -> Vec<String> {
        let Candidate { contender: name, served, .. } = self.choice.ship();
        let memory = self.choice.ship().memory_bytes.filter(|_| !self.results.predates_modules());
        let memory = memory.map(|it| {
            format!(
                "{name} uses up to {} of memory, including its keys and values.",
                bytes(it as f64)
            )
        });
        let share = |hits: u64| hits as f64 / self.choice.point.requests.max(1) as f64;
        let [low, high] = [0, served.spread()].map(|it| percent(share(served.fewest_hits() + it)));
        let chance = (share(served.spread()) > NOTABLE_SPREAD).then(|| {
            format!("What {name} evicts depends on a random seed, so its hit ratio ranged from {low} to {high} between replays.")
        });
        let one_thread = self.race.threads().is_none().then(|| words::ONE_THREAD.to_owned());
        let comparison = self.against_others().or_else(|| self.against_equals());
        [memory, chance, comparison, one_thread].into_iter().flatten().collect()
    }

    pub(super) fn other_reasons(&self) -> Vec<String> {
        let Self { verdict, choice, log, .. } = self;
        let miss_cost = round_duration(log.assumed_miss_cost_ns());
        let assumed = format!(
            "A miss is assumed to cost {miss_cost}. Pass --miss-cost to give your own figure."
        );
        let reasons = [
            self.against_others().and(self.against_equals()),
            self.about_bytes(),
            words::cliff(verdict.ship, verdict.hunted),
            words::no_pause(verdict.ship, verdict.hunted),
            (!choice.is_by_memory).then(|| self.break_even()),
            (!choice.is_by_memory && log.miss_cost_ns.is_none()).then_some(assumed),
            self.about_the_capacity().filter(|_| choice.point.hits > 0).map(str::to_owned),
            (choice.point.bytes.is_some() && !choice.point.in_bytes).then(|| {
                "The log gives the size of each object, so try a capacity in bytes, with --capacity 64MiB or with --target and --in-bytes. A cache can then prefer small entries, and may get far more hits.".to_owned()
            }),
        ];
        let held = choice.candidates.iter().filter_map(|it| self.about_its_size(it));
        let left_out = choice.left_out.iter().map(|name| {
            let asked = curve::capacity(choice.point);
            format!("{name} is left out: it holds more than the capacity of {asked} at times, unless it is configured with a tiny fraction of that capacity.")
        });
        let reasons = reasons.into_iter().flatten();
        reasons.chain(held).chain(left_out).chain(self.pardons(false)).collect()
    }

    fn about_its_size(&self, candidate: &Candidate<'_>) -> Option<String> {
        let Candidate { contender, served, .. } = candidate;
        let point = self.choice.point;
        let [own, held, asked] =
            [served.capacity, served.most_held, point.capacity].map(|it| amount(it, point));
        match self.log.target {
            _ if served.falls_short => Some(format!(
                "{contender} misses the target hit ratio at capacity {own}, and could not win with a larger capacity."
            )),
            Some(_) if served.most_held > served.capacity => Some(format!(
                "With its capacity set to {own}, {contender} holds up to {held}. Its memory figure includes the excess."
            )),
            None if served.capacity < point.capacity => Some(format!(
                "{contender} can hold more than its capacity, so its capacity was set to {own} instead of {asked}. With that setting, it held at most {held}."
            )),
            _ => None,
        }
    }

    fn about_the_capacity(&self) -> Option<&'static str> {
        Some(match self.log.chose_capacity {
            true if self.results.format_version < 3 => {
                "The lab chose the capacity. Pass --capacity or --target to choose it yourself."
            }
            true => {
                "The lab chose the smallest capacity at which LRU gets 95% of its best hit ratio on this log. Pass --capacity or --target to choose the capacity yourself."
            }
            false if self.verdict.other_choices.is_empty() => return None,
            false if self.results.is_on_a_log => {
                "The verdict is for the largest of the capacities that you gave."
            }
            false => {
                "The verdict is for the last workload, at the largest capacity. Pass --workload and --capacity to choose others."
            }
        })
    }

    /// Compares the winner with a cache that differs from it in more than speed. When ranking by cost, that
    /// is our own baseline cache if it qualifies. Otherwise it is the best cache that does.
    fn against_others(&self) -> Option<String> {
        let (choice, ship) = (self.choice, self.choice.ship());
        let ours =
            choice.others().find(|it| it.contender == self.race.twin_of && !choice.is_by_memory);
        let other = ours.or(choice.others().next())?;
        let (winner, name) = (ship.contender, other.contender);
        let miss_cost_ns = self.log.assumed_miss_cost_ns();
        let (gain, saved_ns) = (ship.hit_ratio - other.hit_ratio, other.fetch_ns - ship.fetch_ns);
        Some(match other.memory_bytes {
            _ if other.served.falls_short => {
                format!(
                    "{name} does not reach the target hit ratio with the memory that {winner} uses."
                )
            }
            Some(memory) if choice.is_by_memory => format!(
                "For comparison, {name} uses {} of memory at capacity {}, for a hit ratio of {}.",
                bytes(memory as f64),
                amount(other.served.capacity, choice.point),
                percent(other.hit_ratio)
            ),
            _ if saved_ns > gain.max(0.0) * miss_cost_ns => {
                format!(
                    "Misses fetch fewer bytes with {winner} than with {name}, which saves {} per request.",
                    duration(saved_ns)
                )
            }
            _ => format!(
                "The hit ratio of {winner} is {} percentage points {} than that of {name}, a difference worth {} per request. The {} is {} for {winner} and {} for {name}.",
                figure(100.0 * gain.abs()),
                if gain > 0.0 { "higher" } else { "lower" },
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
            Some(ratio) if ratio.is_lead() => {
                format!("has {} the winner's {label}", times(ratio.value))
            }
            Some(ratio) if ratio.is_unclear() => {
                format!(
                    "cannot be told from the winner in {label}, because the timings are too noisy"
                )
            }
            Some(_) => format!("also ties with the winner in {label}"),
        };
        let rule = other
            .gives_way
            .then_some(" When one of our caches only ties with a published crate, the lab recommends the published crate.");
        let (name, respect) =
            (other.contender, if self.choice.is_by_memory { "memory" } else { "hit ratio" });
        Some(format!(
            "Of the caches that tie with the winner in {respect}, the next best is {name}, which {outcome}.{}",
            rule.unwrap_or_default()
        ))
    }

    /// Says so if another candidate fetches fewer bytes.
    fn about_bytes(&self) -> Option<String> {
        let own = 1.0 - self.choice.ship().byte_hit_ratio?;
        let candidates = self.choice.candidates.iter();
        let others = candidates.filter_map(|it| Some((1.0 - it.byte_hit_ratio?, it.contender)));
        let (least, name) = others.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let price = match self.log.bytes_per_second {
            _ if self.choice.is_by_memory => "",
            Some(_) => " The cost per request includes the time to fetch those bytes.",
            None => {
                " Pass --bandwidth to add the time to fetch those bytes to the cost per request."
            }
        };
        let [own_share, share] = [own, least].map(percent);
        (own > MORE_BYTES * least).then(|| {
            let winner = self.verdict.ship;
            format!("{winner} fetches more bytes than {name}: {winner} misses {own_share} of the requested bytes, and {name} misses {share}.{price}")
        })
    }

    fn break_even(&self) -> String {
        let turns = &self.choice.cheapest;
        let telling = turns.array_windows().filter(|[_, next]| next.from_miss_cost_ns >= 0.5);
        let below = telling.map(|[cheapest, next]| {
            format!(
                "{} if a miss costs under {}, ",
                cheapest.contender,
                duration(next.from_miss_cost_ns)
            )
        });
        match (below.collect::<String>(), turns[turns.len() - 1].contender) {
            (below, last) if below.is_empty() => {
                format!("{last} has the lowest cost per request, whatever a miss costs.")
            }
            (below, last) => format!(
                "The cache with the lowest cost per request is {below}and {last} if a miss costs more."
            ),
        }
    }

    /// How the figures were measured, and what they leave out.
    pub(super) fn limits(&self) -> Vec<String> {
        let Choice { cell, point, candidates, .. } = self.choice;
        let workload =
            (!self.results.is_on_a_log).then(|| format!(" of the workload {}", cell.workload));
        let requests = plural(point.requests, "request") + &workload.unwrap_or_default();
        let mut limits = vec![format!("The hit ratios were measured over {requests}.")];
        if cell.threads.is_some() && self.verdict.module().is_some() {
            limits[0] += " The requests were replayed one at a time, in their original order. When several threads miss the same key at once, the module loads the key once, which counts as one miss.";
        }
        if cell.runs.iter().all(|run| run.memory.is_none()) {
            limits.push("The memory figures count only the values, because the program's global allocator is not grimoire_lab::CountingAllocator.".to_owned());
        }
        limits.extend(self.log.too_few_timed_keys.map(|keys| {
            format!(
                "The sample of the log that was timed has only {}, too few to fill the cache, so the timings are those of a smaller cache.",
                plural(keys, "key")
            )
        }));
        limits.extend(
            words::conditions(self.log).into_iter().filter(|_| self.verdict.module().is_none()),
        );
        let rough = candidates.iter().filter(|it| it.is_time_rough);
        limits.extend(rough.map(|it| {
            format!("{} was so much slower than the other caches that its timing was stopped early, so its time per call is a rough figure.", it.contender)
        }));
        limits
    }
}
