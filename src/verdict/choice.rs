//! Which cache to ship for a log: the one with which a request costs least.
//!
//! A request costs the time of a call, plus the miss ratio times the cost of a miss.

use crate::results::{Cell, Goal, Log, Point, Run};

/// About a read from a fast disk, or a round trip within a data centre.
const USUAL_MISS_COST_NS: f64 = 100_000.0;

/// The candidates at one capacity.
pub struct Choice<'a> {
    pub cell: &'a Cell,
    pub point: &'a Point,
    pub miss_cost_ns: f64,
    /// The one to ship first; never empty.
    pub offers: Vec<Offer<'a>>,
}

pub struct Offer<'a> {
    pub name: &'a str,
    pub run: &'a Run,
    pub call_ns: f64,
    /// The mean over the seeds.
    pub hit_ratio: f64,
    /// From the worst seed to the best.
    pub spread: f64,
    /// That of the best candidate with which it ties in hits.
    pub miss_ratio: f64,
}

impl Log {
    pub fn assumed_miss_cost_ns(&self) -> f64 {
        self.miss_cost_ns.unwrap_or(USUAL_MISS_COST_NS)
    }
}

impl<'a> Offer<'a> {
    fn new(run: &'a Run, point: &Point, goal: Goal) -> Option<Self> {
        let hits = point.hits_by_seed.get(&run.contender)?;
        let share = |hits: &u64| *hits as f64 / point.requests.max(1) as f64;
        let spread = share(hits.iter().max()?) - share(hits.iter().min()?);
        // The hits are added first, so that equal hits give equal ratios to the last bit.
        let hit_ratio = (hits.iter().map(|&hits| hits as f64).sum::<f64>() / hits.len() as f64)
            / point.requests.max(1) as f64;
        let timed = if goal == Goal::Latency { goal } else { Goal::Throughput };
        let call_ns = timed.figure(run).or(run.rough_ns_per_call)?;
        Some(Self {
            name: &run.contender,
            run,
            call_ns,
            hit_ratio,
            spread,
            miss_ratio: 1.0 - hit_ratio,
        })
    }

    pub fn cost_ns(&self, miss_cost_ns: f64) -> f64 {
        self.call_ns + self.miss_ratio * miss_cost_ns
    }

    /// The cost of a miss above which `other` is the cheaper. `None` unless it misses less.
    fn break_even(&self, other: &Self) -> Option<f64> {
        let saved = self.miss_ratio - other.miss_ratio;
        (saved > 0.0).then(|| (other.call_ns - self.call_ns) / saved)
    }
}

impl<'a> Choice<'a> {
    /// For the goal of memory, the one to ship is the smallest. `None` if none has a time and hits.
    pub fn new(cell: &'a Cell, goal: Goal, miss_cost_ns: f64) -> Option<Self> {
        let point = cell.replay.as_ref()?;
        let mut offers =
            Vec::from_iter(cell.runs.iter().filter_map(|run| Offer::new(run, point, goal)));
        offers.sort_by(|a, b| b.hit_ratio.total_cmp(&a.hit_ratio));
        // A difference in hits that a seed could make is a tie.
        let (mut best, mut spread) = offers.first().map(|it| (it.hit_ratio, it.spread))?;
        for offer in &mut offers {
            if best - offer.hit_ratio > spread.max(offer.spread) {
                (best, spread) = (offer.hit_ratio, offer.spread);
            }
            offer.miss_ratio = 1.0 - best;
        }
        let figure = |offer: &Offer<'_>| match goal {
            Goal::Memory => goal.figure(offer.run).unwrap_or(f64::INFINITY),
            _ => offer.cost_ns(miss_cost_ns),
        };
        offers
            .sort_by(|a, b| figure(a).total_cmp(&figure(b)).then(a.call_ns.total_cmp(&b.call_ns)));
        Some(Self { cell, point, miss_cost_ns, offers })
    }

    pub fn ship(&self) -> &Offer<'a> {
        &self.offers[0]
    }

    /// As the cost of a miss rises from 0: who becomes the cheapest, and from which cost on.
    pub fn cheapest_by_miss_cost(&self) -> Vec<(f64, &Offer<'a>)> {
        let least = |a: &(f64, &Offer<'_>), b: &(f64, &Offer<'_>)| {
            a.0.total_cmp(&b.0).then(a.1.miss_ratio.total_cmp(&b.1.miss_ratio))
        };
        let fastest = self.offers.iter().map(|offer| (offer.call_ns, offer)).min_by(least);
        let successors =
            std::iter::successors(fastest.map(|(_, it)| (0.0, it)), |(_, cheapest)| {
                self.offers
                    .iter()
                    .filter_map(|it| Some((cheapest.break_even(it)?, it)))
                    .min_by(least)
            });
        successors.collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::verdict::tests::race;

    /// a, b and c take 10, 30 and 500 ns a call. Each has its hits in 1,000 requests, by seed.
    fn choose(hits: [&[u64]; 3], miss_cost_ns: f64) -> (String, Vec<(u64, String)>) {
        let mut race = race(&[[10.0, 30.0, 500.0, 10.0]]);
        let hits_by_seed =
            ["a", "b", "c"].into_iter().zip(hits).map(|(name, hits)| (name.into(), hits.into()));
        race.cells[0].replay = Some(Point {
            requests: 1000,
            hits_by_seed: hits_by_seed.collect(),
            ..Point::default()
        });
        let choice = Choice::new(&race.cells[0], Goal::Throughput, miss_cost_ns).unwrap();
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
