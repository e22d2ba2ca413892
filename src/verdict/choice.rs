//! Chooses which plain cache to ship for a log. The winner has the lowest cost per request or, given a
//! target hit ratio, reaches that target in the least memory.
//!
//! The cost of a request is the time of a call, plus the miss ratio times the cost of a miss, plus the time
//! to fetch the missed bytes.

use serde::Serialize;

use super::ratio::{RISK, Ratio, Ratios};
use crate::results::{Cell, Described, Goal, Log, Point, Race, Run, Served};

/// The default cost of a miss: about a read from a fast disk, or a round trip within a data centre.
const USUAL_MISS_COST_NS: f64 = 100_000.0;
/// Two sizes, or two costs of fetching, that differ by less than this factor are a tie.
pub const ALIKE: f64 = 1.01;

/// The candidates at one capacity, or for one target.
#[derive(Serialize)]
pub struct Choice<'a> {
    /// The capacity to configure the winner with.
    pub capacity: u64,
    in_bytes: bool,
    threads: usize,
    /// The winner comes first. The list is never empty.
    pub candidates: Vec<Candidate<'a>>,
    /// Which candidate is the cheapest as the cost of a miss rises from 0.
    pub cheapest: Vec<Cheapest<'a>>,
    /// The caches that could not be kept within the capacity.
    pub left_out: Vec<&'a str>,

    /// Whether the least memory wins, and not the least cost.
    #[serde(skip)]
    pub is_by_memory: bool,
    /// Whether a candidate's `call_ns` and `deficit` measure the usual time of a call or its p99.9.
    #[serde(skip)]
    pub timed: Goal,
    #[serde(skip)]
    pub were_threads_apart: bool,
    #[serde(skip)]
    pub cell: &'a Cell,
    #[serde(skip)]
    pub point: &'a Point,
}

#[derive(Serialize)]
pub struct Candidate<'a> {
    pub contender: &'a str,
    /// `None` if it does not reach the target.
    capacity: Option<u64>,
    /// The mean over all replays.
    pub hit_ratio: f64,
    pub byte_hit_ratio: Option<f64>,
    pub memory_bytes: Option<u64>,
    pub call_ns: f64,
    pub request_ns: f64,

    #[serde(skip)]
    pub served: &'a Served,
    /// Whether its timing was stopped early, because it was far slower than the others.
    #[serde(skip)]
    pub is_time_rough: bool,
    /// The time to fetch the bytes that it misses, per request.
    #[serde(skip)]
    pub fetch_ns: f64,
    /// The miss ratio of the best candidate with which it ties, so that tied candidates get the same
    /// figure.
    #[serde(skip)]
    miss_ratio: f64,
    /// Whether it ties with the winner in everything but the time of a call.
    #[serde(skip)]
    pub is_equal: bool,
    /// The time of its call divided by the winner's. `None` if its timing was stopped early.
    #[serde(skip)]
    pub deficit: Option<Ratio>,
    /// Whether it ranked above the winner, and was passed over because our cache only tied with a published
    /// crate.
    #[serde(skip)]
    pub gives_way: bool,
}

#[derive(Serialize)]
pub struct Cheapest<'a> {
    pub from_miss_cost_ns: f64,
    pub contender: &'a str,
}

impl Log {
    pub fn assumed_miss_cost_ns(&self) -> f64 {
        self.miss_cost_ns.unwrap_or(USUAL_MISS_COST_NS)
    }
}

impl<'a> Candidate<'a> {
    fn new(run: &'a Run, point: &'a Point, timed: Goal, log: &Log) -> Option<Self> {
        let (served, requests) =
            (point.candidates.get(&run.contender)?, point.requests.max(1) as f64);
        let bytes = served.hit_bytes.zip(point.bytes.filter(|&it| it > 0));
        let missed_bytes = bytes.map_or(0.0, |(hit, all)| (all - hit) as f64 / requests);
        Some(Self {
            contender: &run.contender,
            capacity: (!served.falls_short).then_some(served.capacity),
            hit_ratio: served.mean_hits() / requests,
            byte_hit_ratio: bytes.map(|(hit, all)| hit as f64 / all as f64),
            memory_bytes: served.memory_bytes,
            call_ns: timed.figure(run).or(run.rough_ns_per_call)?,
            request_ns: 0.0,
            served,
            is_time_rough: run.skipped.is_some(),
            fetch_ns: log.bytes_per_second.map_or(0.0, |speed| 1e9 * missed_bytes / speed),
            miss_ratio: 1.0,
            is_equal: false,
            deficit: None,
            gives_way: false,
        })
    }

    fn cost_ns(&self, miss_cost_ns: f64) -> f64 {
        self.call_ns + self.fetch_ns + self.miss_ratio * miss_cost_ns
    }

    /// The memory by which the candidate is ranked. It is infinite if the candidate misses the target or
    /// was given less than the `asked` capacity, so that it cannot win by holding less.
    fn size(&self, asked: Option<u64>) -> f64 {
        let capacity = self.capacity.filter(|&own| ALIKE * own as f64 >= asked.unwrap_or(0) as f64);
        capacity.and(self.memory_bytes).map_or(f64::INFINITY, |bytes| bytes as f64)
    }

    /// The cost of a miss above which `other` is cheaper than this candidate. `None` unless `other` misses
    /// less.
    fn break_even(&self, other: &Self) -> Option<f64> {
        let saved = self.miss_ratio - other.miss_ratio;
        (saved > 0.0).then(|| (other.cost_ns(0.0) - self.cost_ns(0.0)) / saved)
    }
}

impl<'a> Choice<'a> {
    /// `None` if no candidate has a time and hits.
    pub fn new(race: &'a Race, cell: &'a Cell, goal: Goal, log: &Log) -> Option<Self> {
        let (point, is_by_memory) =
            (cell.replay.as_ref()?, log.target.is_some() || goal == Goal::Memory);
        let timed = if goal == Goal::Latency { goal } else { Goal::Throughput };
        let mut all = Vec::from_iter(
            cell.runs.iter().filter_map(|run| Candidate::new(run, point, timed, log)),
        );
        price(&mut all, point.requests, log.assumed_miss_cost_ns())?;

        // Where the goal is memory itself, any saving counts.
        let alike = if goal == Goal::Memory { 1.0 } else { ALIKE };
        let asked = log.target.is_none().then_some(point.capacity);
        let least = all.iter().map(|it| it.size(asked)).fold(f64::INFINITY, f64::min);
        let figure = |it: &Candidate<'_>| {
            if is_by_memory { it.size(asked).max(alike * least) } else { it.request_ns }
        };
        all.sort_by(|a, b| figure(a).total_cmp(&figure(b)).then(a.call_ns.total_cmp(&b.call_ns)));
        let ratios = Ratios { race, goal: timed };
        let compare_with_the_first = |all: &mut [Candidate<'a>]| {
            for at in 1..all.len() {
                let [ship, other] = all.get_disjoint_mut([0, at]).expect("they differ");
                let (low, high) =
                    (ship.fetch_ns.min(other.fetch_ns), ship.fetch_ns.max(other.fetch_ns));
                other.is_equal = match is_by_memory {
                    true => figure(ship) == figure(other),
                    false => ship.miss_ratio == other.miss_ratio && high <= ALIKE * low,
                };
                other.deficit = ratios.over(&[cell], other.contender, ship.contender, RISK);
            }
        };
        compare_with_the_first(&mut all);
        prefer_a_published_crate(&mut all, race);
        compare_with_the_first(&mut all);

        let names = cell.runs.iter().map(|run| &*run.contender);
        Some(Self {
            capacity: all[0].served.capacity,
            in_bytes: point.in_bytes,
            threads: cell.threads.unwrap_or(1),
            cheapest: cheapest_by_miss_cost(&all),
            candidates: all,
            left_out: names.filter(|&name| !point.candidates.contains_key(name)).collect(),
            is_by_memory,
            timed,
            were_threads_apart: cell.has_threads_apart(),
            cell,
            point,
        })
    }

    pub fn ship(&self) -> &Candidate<'a> {
        &self.candidates[0]
    }

    pub fn equals(&self) -> impl Iterator<Item = &Candidate<'a>> + Clone {
        self.candidates[1..].iter().filter(|it| it.is_equal)
    }

    /// The candidates that differ from the winner in more than the time of a call.
    pub fn others(&self) -> impl Iterator<Item = &Candidate<'a>> + Clone {
        self.candidates[1..].iter().filter(|it| !it.is_equal)
    }
}

/// Sets each candidate's cost per request. Hit ratios that differ by no more than they vary between replays
/// count as equal.
fn price(all: &mut [Candidate<'_>], requests: u64, miss_cost_ns: f64) -> Option<()> {
    all.sort_by(|a, b| b.hit_ratio.total_cmp(&a.hit_ratio));
    let with_spread =
        |it: &Candidate<'_>| (it.hit_ratio, it.served.spread() as f64 / requests.max(1) as f64);
    let mut best = with_spread(all.first()?);
    for candidate in all {
        let own = with_spread(candidate);
        best = if best.0 - own.0 > best.1.max(own.1) { own } else { best };
        candidate.miss_ratio = 1.0 - best.0;
        candidate.request_ns = candidate.cost_ns(miss_cost_ns);
    }
    Some(())
}

/// Our crate is not on crates.io and has had fewer users, so it must beat a published crate to be
/// recommended.
fn prefer_a_published_crate(all: &mut [Candidate<'_>], race: &Race) {
    let is = |it: &Candidate<'_>, kind: fn(&Described) -> bool| {
        race.everyone().any(|listed| listed.name == it.contender && kind(listed))
    };
    let ties = |it: &Candidate<'_>| it.is_equal && it.deficit.is_some_and(|it| !it.is_lead());
    let published = all.iter().position(|it| ties(it) && is(it, Described::is_plain_crate));
    if let Some(at) = published.filter(|_| is(&all[0], Described::is_ours)) {
        all[..at].iter_mut().for_each(|it| it.gives_way = true);
        all[..=at].rotate_right(1);
    }
}

fn cheapest_by_miss_cost<'a>(all: &[Candidate<'a>]) -> Vec<Cheapest<'a>> {
    let least = |a: &(f64, &Candidate<'_>), b: &(f64, &Candidate<'_>)| {
        a.0.total_cmp(&b.0).then(a.1.miss_ratio.total_cmp(&b.1.miss_ratio))
    };
    let all = all.iter().filter(|it| !it.gives_way);
    let fastest = all.clone().map(|it| (it.cost_ns(0.0), it)).min_by(least);
    let turns = std::iter::successors(fastest.map(|(_, it)| (0.0, it)), |(_, cheapest)| {
        all.clone().filter_map(|it| Some((cheapest.break_even(it)?, it))).min_by(least)
    });
    turns
        .map(|(from_miss_cost_ns, it)| Cheapest { from_miss_cost_ns, contender: it.contender })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::verdict::tests::race;

    fn choice<'a>(race: &'a Race, log: &Log) -> Choice<'a> {
        Choice::new(race, &race.cells[0], Goal::Throughput, log).unwrap()
    }

    fn hitting(hits: &[u64]) -> Served {
        Served { hits: hits.to_vec(), ..Served::default() }
    }

    /// A race of the caches a, b and c, on 1,000 requests for 10 MB in all.
    fn raced(times: [f64; 4], served: [Served; 3]) -> Race {
        let mut race = race(&[times]);
        let candidates = ["a", "b", "c"].map(String::from).into_iter().zip(served).collect();
        let bytes = Some(10_000_000);
        race.cells[0].replay =
            Some(Point { requests: 1000, bytes, candidates, ..Point::default() });
        race
    }

    #[test]
    fn a_price_on_bytes_can_outweigh_more_hits() {
        let served = [(500, 6_000_000), (700, 4_000_000), (0, 0)];
        let served =
            served.map(|(hits, bytes)| Served { hit_bytes: Some(bytes), ..hitting(&[hits]) });
        let race = raced([10.0; 4], served);
        // b saves 20 µs a request in misses, and fetches 2,000 bytes more.
        let ship = |bytes_per_second| {
            choice(&race, &Log { bytes_per_second, ..Log::default() }).ship().contender
        };
        assert_eq!([None, Some(1.1e8), Some(0.9e8)].map(ship), ["b", "b", "a"]);
    }

    #[test]
    fn for_a_target_the_smallest_that_reaches_it_wins_and_then_the_fastest() {
        let ship = |sizes: [u64; 3]| {
            let served = sizes.map(|size| Served {
                capacity: 10_000 - size,
                memory_bytes: Some(size),
                falls_short: size < 1000,
                ..hitting(&[400])
            });
            let race = raced([10.0, 30.0, 500.0, 10.0], served);
            let choice = choice(&race, &Log { target: Some(400_000), ..Log::default() });
            (choice.ship().contender.to_owned(), choice.capacity)
        };
        assert_eq!(ship([3000, 2000, 1500]), ("c".into(), 8500));
        assert_eq!(ship([3000, 1510, 1500]), ("b".into(), 8490));
        assert_eq!(ship([900, 2000, 3000]), ("b".into(), 8000));
    }

    #[test]
    fn ours_gives_way_to_a_published_crate_that_it_only_ties_with() {
        let ship = |time_of_b| {
            let mut race = raced([100.0, time_of_b, 500.0, 100.0], [&[500][..]; 3].map(hitting));
            race.contenders[0].type_path = Some("grimoire_cache::Cache".into());
            (race.contenders[1].type_path, race.contenders[1].published) =
                (Some("b::B".into()), true);
            let choice = choice(&race, &Log::default());
            assert_eq!(choice.cheapest[0].contender, choice.ship().contender);
            choice.ship().contender.to_owned()
        };
        assert_eq!([101.0, 110.0].map(ship), ["b", "a"]);
    }

    /// a, b and c take 10, 30 and 500 ns a call. Each has its hits in 1,000 requests, by seed.
    fn choose(hits: [&[u64]; 3], miss_cost_ns: f64) -> (String, Vec<(u64, String)>) {
        let race = raced([10.0, 30.0, 500.0, 10.0], hits.map(hitting));
        let choice = choice(&race, &Log { miss_cost_ns: Some(miss_cost_ns), ..Log::default() });
        let turn = |it: &Cheapest<'_>| (it.from_miss_cost_ns.round() as u64, it.contender.into());
        (choice.ship().contender.into(), choice.cheapest.iter().map(turn).collect())
    }

    #[test]
    fn a_point_of_hits_outweighs_nanoseconds_once_a_miss_is_dear() {
        let hits: [&[u64]; 3] = [&[500], &[510], &[520]];
        let winners = [100.0, 3000.0, USUAL_MISS_COST_NS].map(|cost| choose(hits, cost).0);
        assert_eq!(winners, ["a", "b", "c"]);
        let turns = choose(hits, 0.0).1;
        assert_eq!(turns, [(0, "a".into()), (2000, "b".into()), (47_000, "c".into())]);
    }

    #[test]
    fn hits_within_what_the_seed_moves_are_a_tie() {
        assert_eq!(choose([&[500], &[501, 509], &[400]], 1e9), ("a".into(), vec![(0, "a".into())]));
        for hits in 1..1000 {
            assert_eq!(choose([&[hits], &[hits; 5], &[hits]], 1e9).1.len(), 1);
        }
        assert_eq!(choose([&[500], &[504, 506], &[400]], 1e9).0, "b");
    }
}
