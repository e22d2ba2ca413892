//! Which cache to ship for a log: the one with which a request costs least or, given a target, the one
//! that reaches it in the least memory.
//!
//! A request costs the time of a call, plus the miss ratio times the cost of a miss, plus the time
//! that the missed bytes take.

use super::ratio::{RISK, Ratio, Ratios};
use crate::results::{Cell, Described, Goal, Log, Point, Run};

/// About a read from a fast disk, or a round trip within a data centre.
const USUAL_MISS_COST_NS: f64 = 100_000.0;
const USUAL_VALUE_BYTES: f64 = 1024.0;
/// Two sizes, or two costs of fetching, that differ by less than this factor are a tie.
const ALIKE: f64 = 1.01;

/// The candidates at one capacity, or for one target.
pub struct Choice<'a> {
    pub cell: &'a Cell,
    pub point: &'a Point,
    pub miss_cost_ns: f64,
    /// The one to ship first; never empty.
    pub offers: Vec<Offer<'a>>,
    ratios: Ratios<'a>,
    has_a_target: bool,
}

pub struct Offer<'a> {
    pub name: &'a str,
    pub run: &'a Run,
    pub capacity: u64,
    pub reaches_the_target: bool,
    pub call_ns: f64,
    /// What the bytes that it misses take, for each request.
    pub fetch_ns: f64,
    /// The mean over the seeds.
    pub hit_ratio: f64,
    pub byte_hit_ratio: Option<f64>,
    /// From the worst seed to the best.
    pub spread: f64,
    /// That of the best candidate with which it ties in hits.
    miss_ratio: f64,
    /// It is ours and came first, but only ties with a published crate.
    pub gives_way: bool,
}

impl Log {
    pub fn assumed_miss_cost_ns(&self) -> f64 {
        self.miss_cost_ns.unwrap_or(USUAL_MISS_COST_NS)
    }
}

impl Point {
    /// The mean size of a request, if the trace has sizes.
    pub fn assumed_value_bytes(&self) -> f64 {
        self.bytes.map_or(USUAL_VALUE_BYTES, |bytes| bytes as f64 / self.requests.max(1) as f64)
    }
}

impl<'a> Offer<'a> {
    fn new(run: &'a Run, point: &Point, goal: Goal, log: &Log) -> Option<Self> {
        let (hits, requests) =
            (point.hits_by_seed.get(&run.contender)?, point.requests.max(1) as f64);
        let spread = (hits.iter().max()? - hits.iter().min()?) as f64 / requests;
        // The hits are added first, so that equal hits give equal ratios to the last bit.
        let hit_ratio =
            hits.iter().map(|&hits| hits as f64).sum::<f64>() / hits.len() as f64 / requests;
        let timed = if goal == Goal::Latency { goal } else { Goal::Throughput };
        let bytes = point.own_hit_bytes.get(&run.contender).zip(point.bytes.filter(|&it| it > 0));
        let missed_bytes = bytes.map_or(0.0, |(hit, all)| (all - hit) as f64 / requests);
        let own_capacity = point.own_capacities.get(&run.contender).copied();
        Some(Self {
            name: &run.contender,
            run,
            capacity: own_capacity.unwrap_or(point.capacity),
            reaches_the_target: own_capacity.is_some(),
            call_ns: timed.figure(run).or(run.rough_ns_per_call)?,
            fetch_ns: log.bytes_per_second.map_or(0.0, |speed| 1e9 * missed_bytes / speed),
            hit_ratio,
            byte_hit_ratio: bytes.map(|(&hit, all)| hit as f64 / all as f64),
            spread,
            miss_ratio: 1.0 - hit_ratio,
            gives_way: false,
        })
    }

    pub fn cost_ns(&self, miss_cost_ns: f64) -> f64 {
        self.call_ns + self.fetch_ns + self.miss_ratio * miss_cost_ns
    }

    /// The bytes with which it reaches the target: its values, and the bookkeeping that was measured.
    pub fn size(&self, point: &Point) -> f64 {
        let bookkeeping = self.run.memory.map_or(0, |memory| memory.bytes) as f64;
        let values =
            self.capacity as f64 * if point.in_bytes { 1.0 } else { point.assumed_value_bytes() };
        if self.reaches_the_target { values + bookkeeping } else { f64::INFINITY }
    }

    /// The cost of a miss above which `other` is the cheaper. `None` unless it misses less.
    fn break_even(&self, other: &Self) -> Option<f64> {
        let saved = self.miss_ratio - other.miss_ratio;
        (saved > 0.0).then(|| (other.cost_ns(0.0) - self.cost_ns(0.0)) / saved)
    }
}

impl<'a> Choice<'a> {
    /// For the goal of memory, the one to ship is the smallest. `None` if none has a time and hits.
    pub fn new(ratios: Ratios<'a>, cell: &'a Cell, log: &Log) -> Option<Self> {
        let (point, goal, miss_cost_ns) =
            (cell.replay.as_ref()?, ratios.goal, log.assumed_miss_cost_ns());
        let mut offers =
            Vec::from_iter(cell.runs.iter().filter_map(|run| Offer::new(run, point, goal, log)));
        offers.sort_by(|a, b| b.hit_ratio.total_cmp(&a.hit_ratio));
        // A difference in hits that a seed could make is a tie.
        let (mut best, mut spread) = offers.first().map(|it| (it.hit_ratio, it.spread))?;
        for offer in &mut offers {
            if best - offer.hit_ratio > spread.max(offer.spread) {
                (best, spread) = (offer.hit_ratio, offer.spread);
            }
            offer.miss_ratio = 1.0 - best;
        }
        let has_a_target = log.target.is_some();
        let figure = |offer: &Offer<'_>| match goal {
            Goal::Memory => goal.figure(offer.run).unwrap_or(f64::INFINITY),
            _ if has_a_target => offer.call_ns,
            _ => offer.cost_ns(miss_cost_ns),
        };
        offers
            .sort_by(|a, b| figure(a).total_cmp(&figure(b)).then(a.call_ns.total_cmp(&b.call_ns)));
        if has_a_target {
            let least = offers.iter().map(|it| it.size(point)).fold(f64::INFINITY, f64::min);
            let size = |offer: &Offer<'_>| offer.size(point).max(ALIKE * least);
            offers.sort_by(|a, b| size(a).total_cmp(&size(b)));
        }
        let mut choice = Self { cell, point, miss_cost_ns, offers, ratios, has_a_target };
        choice.prefer_a_published_crate();
        Some(choice)
    }

    /// Ours is on no registry and has had fewer users, so it must be better to be worth shipping.
    fn prefer_a_published_crate(&mut self) {
        let race = self.ratios.race;
        let is = |name, kind: fn(&Described) -> bool| {
            race.everyone().any(|it| it.name == name && kind(it))
        };
        let mut ties = self.equals().filter(|(_, ratio)| ratio.is_some_and(|it| !it.is_lead()));
        let published =
            ties.find(|(it, _)| is(it.name, Described::is_plain_crate)).map(|(it, _)| it.name);
        drop(ties);
        let at = self.offers.iter().position(|offer| Some(offer.name) == published);
        if let Some(at) = at.filter(|_| is(self.ship().name, Described::is_ours)) {
            self.offers[..at].iter_mut().for_each(|offer| offer.gives_way = true);
            self.offers[..=at].rotate_right(1);
        }
    }

    /// Whether only the goal can tell them apart.
    pub fn are_equal(&self, one: &Offer<'_>, other: &Offer<'_>) -> bool {
        let are_alike = |a: f64, b: f64| a.max(b) <= ALIKE * a.min(b);
        match self.has_a_target {
            true => are_alike(one.size(self.point), other.size(self.point)),
            false => one.miss_ratio == other.miss_ratio && are_alike(one.fetch_ns, other.fetch_ns),
        }
    }

    /// The equals of the one to ship, and how many times worse they are in the goal. One that was cut
    /// off has no ratio.
    pub fn equals(&self) -> impl Iterator<Item = (&Offer<'a>, Option<Ratio>)> {
        let equals = self.offers[1..].iter().filter(|it| self.are_equal(self.ship(), it));
        equals.map(|it| (it, self.ratios.over(&[self.cell], it.name, self.ship().name, RISK)))
    }

    pub fn ship(&self) -> &Offer<'a> {
        &self.offers[0]
    }

    /// As the cost of a miss rises from 0: who becomes the cheapest, and from which cost on.
    pub fn cheapest_by_miss_cost(&self) -> Vec<(f64, &Offer<'a>)> {
        let least = |a: &(f64, &Offer<'_>), b: &(f64, &Offer<'_>)| {
            a.0.total_cmp(&b.0).then(a.1.miss_ratio.total_cmp(&b.1.miss_ratio))
        };
        let offers = self.offers.iter().filter(|offer| !offer.gives_way);
        let fastest = offers.clone().map(|offer| (offer.cost_ns(0.0), offer)).min_by(least);
        let successors =
            std::iter::successors(fastest.map(|(_, it)| (0.0, it)), |(_, cheapest)| {
                offers.clone().filter_map(|it| Some((cheapest.break_even(it)?, it))).min_by(least)
            });
        successors.collect()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::results::Race;
    use crate::verdict::tests::race;

    fn choice<'a>(race: &'a Race, log: &Log) -> Choice<'a> {
        Choice::new(Ratios { race, goal: Goal::Throughput }, &race.cells[0], log).unwrap()
    }

    fn by_name<T>(figures: [T; 3]) -> BTreeMap<String, T> {
        ["a", "b", "c"].map(String::from).into_iter().zip(figures).collect()
    }

    fn raced(times: [f64; 4], point: Point) -> Race {
        let mut race = race(&[times]);
        race.cells[0].replay = Some(Point { requests: 1000, ..point });
        race
    }

    #[test]
    fn a_price_on_bytes_can_outweigh_more_hits() {
        let (hits_by_seed, own_hit_bytes) =
            (by_name([vec![500], vec![700], vec![0]]), by_name([6_000_000, 4_000_000, 0]));
        let race = raced(
            [10.0; 4],
            Point { hits_by_seed, own_hit_bytes, bytes: Some(10_000_000), ..Point::default() },
        );
        // b saves 20 µs a request in misses, and fetches 2,000 bytes more.
        let ship = |bytes_per_second| {
            choice(&race, &Log { bytes_per_second, ..Log::default() }).ship().name
        };
        assert_eq!([None, Some(1.1e8), Some(0.9e8)].map(ship), ["b", "b", "a"]);
    }

    #[test]
    fn for_a_target_the_smallest_wins_and_then_the_fastest() {
        let ship = |capacities| {
            let point = Point {
                hits_by_seed: by_name([vec![450], vec![400], vec![400]]),
                own_capacities: by_name(capacities),
                ..Point::default()
            };
            let race = raced([10.0, 30.0, 500.0, 10.0], point);
            let choice = choice(&race, &Log { target: Some(400_000), ..Log::default() });
            (choice.ship().name.to_owned(), choice.ship().capacity)
        };
        assert_eq!(ship([3000, 2000, 1500]), ("c".into(), 1500));
        assert_eq!(ship([3000, 1510, 1500]), ("b".into(), 1510));
    }

    #[test]
    fn ours_gives_way_to_a_published_crate_that_it_only_ties_with() {
        let ship = |time_of_b| {
            let hits_by_seed = by_name([vec![500], vec![500], vec![500]]);
            let mut race =
                raced([100.0, time_of_b, 500.0, 100.0], Point { hits_by_seed, ..Point::default() });
            race.contenders[0].type_path = Some("grimoire_cache::Cache".into());
            (race.contenders[1].type_path, race.contenders[1].published) =
                (Some("b::B".into()), true);
            let choice = choice(&race, &Log::default());
            assert_eq!(choice.cheapest_by_miss_cost()[0].1.name, choice.ship().name);
            choice.ship().name.to_owned()
        };
        assert_eq!([101.0, 110.0].map(ship), ["b", "a"]);
    }

    /// a, b and c take 10, 30 and 500 ns a call. Each has its hits in 1,000 requests, by seed.
    fn choose(hits: [&[u64]; 3], miss_cost_ns: f64) -> (String, Vec<(u64, String)>) {
        let hits_by_seed = by_name(hits.map(Vec::from));
        let race = raced([10.0, 30.0, 500.0, 10.0], Point { hits_by_seed, ..Point::default() });
        let log = Log { miss_cost_ns: Some(miss_cost_ns), ..Log::default() };
        let choice = choice(&race, &log);
        let turns = choice
            .cheapest_by_miss_cost()
            .into_iter()
            .map(|(from, it)| (from.round() as u64, it.name.into()));
        (choice.ship().name.into(), turns.collect())
    }

    #[test]
    fn a_point_of_hits_outweighs_nanoseconds_once_a_miss_is_dear() {
        let hits: [&[u64]; 3] = [&[500], &[510], &[520]];
        assert_eq!(
            [100.0, 3000.0, USUAL_MISS_COST_NS].map(|cost| choose(hits, cost).0),
            ["a", "b", "c"]
        );
        assert_eq!(
            choose(hits, 0.0).1,
            [(0, "a".into()), (2000, "b".into()), (47_000, "c".into())]
        );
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
