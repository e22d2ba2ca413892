//! Compares the hits of two runs on the same log, for `grimoire compare`. Hits do not depend on the
//! machine, so any loss beyond the effect of random seeds is a regression.

use std::collections::BTreeMap;

use grimoire_common::words::{count, plural};

use crate::results::{Point, Results};

/// Even if a few replays agreed, another search for a target can move the hits by one per this many
/// requests. So can thread scheduling, in runs stored before format 4.
const REQUESTS_PER_TOLERATED_HIT: u64 = 100;

/// Identifies a hit count: the cache's name, the capacity, and the cell if there is one.
type Place<'a> = (&'a str, u64, Option<(&'a str, u64, Option<usize>)>);

/// The capacity that reaches a target may grow by this factor, which covers the error of the search.
const MOST_GROWTH: f64 = 1.05;

struct Hits<'a> {
    by_seed: &'a [u64],
    requests: u64,
    /// A loss of up to this many hits is always tolerated.
    tolerance: u64,
    /// The capacity at which the cache reached the target, if there was a target.
    own_capacity: Option<u64>,
}

fn hits(results: &Results) -> BTreeMap<Place<'_>, Hits<'_>> {
    let mut hits = BTreeMap::new();
    for point @ &Point { capacity, requests, .. } in &results.curve {
        let by_seed = std::slice::from_ref(&point.hits);
        let own = Hits { by_seed, requests, tolerance: 0, own_capacity: None };
        hits.insert(("the LRU curve", capacity, None), own);
    }
    for cell in results.races.iter().flat_map(|race| &race.cells) {
        let Some(point @ &Point { requests, .. }) = cell.replay.as_ref() else { continue };
        let has_a_target = results.log.as_ref().is_some_and(|log| log.target.is_some());
        let is_from_threads = cell.threads.is_some() && results.predates_modules();
        let tolerance =
            u64::from(has_a_target || is_from_threads) * requests / REQUESTS_PER_TOLERATED_HIT;
        for (name, served) in &point.candidates {
            let own_capacity = (has_a_target && !served.falls_short).then_some(served.capacity);
            let own = Hits { by_seed: &served.hits, requests, tolerance, own_capacity };
            hits.insert((name, cell.capacity, Some(cell.identity())), own);
        }
    }
    hits
}

impl Hits<'_> {
    /// Describes any regression in `after`, in words that follow "The hits of X at capacity N".
    fn loss(&self, after: &Self) -> Option<String> {
        if let Some(before) = self.own_capacity
            && after.own_capacity.is_none_or(|it| it as f64 > MOST_GROWTH * before as f64)
        {
            return Some(format!(
                "no longer reach the target with a capacity of {}",
                count(before)
            ));
        }
        // The new mean must be below the old minimum by more than twice the old range over the seeds.
        let (least, most) = (*self.by_seed.iter().min()?, *self.by_seed.iter().max()?);
        let bound = least.saturating_sub((most - least).saturating_mul(2).max(self.tolerance));
        let sum: u128 = after.by_seed.iter().map(|&it| u128::from(it)).sum();
        let mean = (sum / after.by_seed.len().max(1) as u128) as u64;
        let has_fallen = u128::from(mean) * u128::from(self.requests)
            < u128::from(bound) * u128::from(after.requests);
        let words = |hits: u64, requests: u64| match self.requests == after.requests {
            true => count(hits),
            false => format!("{} of {}", count(hits), plural(requests, "request")),
        };
        let (old, new) = (words(least, self.requests), words(mean, after.requests));
        has_fallen.then(|| format!("fell from {old} to {new}"))
    }
}

#[derive(Default)]
pub(super) struct HitChanges {
    pub(super) figures: usize,
    pub(super) losses: Vec<String>,
    pub(super) missing: Option<String>,
}

/// Both runs must be on the same log.
pub(super) fn compare(old: &Results, new: &Results) -> HitChanges {
    let mut changes = HitChanges::default();
    // Another version of a published crate may have another policy.
    let is_ours = |name: &str| old.races.iter().all(|race| !race.is_published(name));
    let (new, mut gone) = (hits(new), Vec::new());
    for (place @ (name, capacity, _), before) in hits(old).into_iter().filter(|it| is_ours(it.0.0))
    {
        let Some(after) = new.get(&place) else {
            gone.push(place);
            continue;
        };
        changes.figures += 1;
        let loss = before
            .loss(after)
            .map(|loss| format!("The hits of {name} at capacity {} {loss}.", count(capacity)));
        changes.losses.extend(loss);
    }
    changes.missing = gone.first().map(|(name, capacity, _)| {
        let (counts, capacity) = (plural(gone.len(), "hit count"), count(*capacity));
        format!("The new run is missing {counts} that the old run has, such as that of {name} at capacity {capacity}.")
    });
    changes
}

#[test]
fn a_loss_on_four_seeds_of_five_counts_and_so_do_more_requests_with_the_same_hits() {
    let hits = |by_seed, requests| Hits { by_seed, requests, tolerance: 0, own_capacity: None };
    let before = hits(&[500, 501, 502, 500, 501], 1000);
    assert_eq!(before.loss(&hits(&[499, 498, 500, 502, 497], 1000)), None);
    assert!(before.loss(&hits(&[500, 400, 400, 400, 400], 1000)).is_some());
    assert!(before.loss(&hits(before.by_seed, 2000)).is_some());
}
