//! A trace's hits in two runs. They do not depend on the machine, so any loss counts.

use std::collections::BTreeMap;

use grimoire_common::words::{count, plural};

use crate::results::Results;

/// However alike a few plays were, the next threads may move the hits by one in this many requests.
const REQUESTS_PER_HIT_OF_LUCK: u64 = 100;

/// Whose hits they are, at which capacity, and in which cell if any.
type Place<'a> = (&'a str, u64, Option<(&'a str, u64, Option<usize>)>);

/// The hits by seed, and by how many more they may move.
fn hits(results: &Results) -> BTreeMap<Place<'_>, (&[u64], u64)> {
    let curve = results.curve.iter();
    let mut hits = BTreeMap::from_iter(
        curve.map(|it| (("the curve", it.capacity, None), (std::slice::from_ref(&it.hits), 0))),
    );
    for cell in results.races.iter().flat_map(|race| &race.cells) {
        let Some(point) = &cell.replay else { continue };
        let luck =
            u64::from(point.hits_are_from_threads) * point.requests / REQUESTS_PER_HIT_OF_LUCK;
        for (name, by_seed) in &point.hits_by_seed {
            hits.insert((name, cell.capacity, Some(cell.identity())), (by_seed, luck));
        }
    }
    hits
}

#[derive(Default)]
pub(super) struct HitChanges {
    pub(super) figures: usize,
    pub(super) losses: Vec<String>,
    pub(super) missing: Option<String>,
}

/// The runs must be on one trace.
pub(super) fn compare(old: &Results, new: &Results) -> HitChanges {
    let mut changes = HitChanges::default();
    // Another version of a published crate may have another policy.
    let is_ours = |name: &str| old.races.iter().all(|race| !race.is_published(name));
    let (new, mut gone) = (hits(new), Vec::new());
    for (place @ (name, capacity, _), (before, luck)) in
        hits(old).into_iter().filter(|it| is_ours(it.0.0))
    {
        let Some(after) = new.get(&place).and_then(|(hits, _)| hits.iter().max()) else {
            gone.push(place);
            continue;
        };
        changes.figures += 1;
        // A loss counts if it is past twice what the seed moved.
        let (least, most) = (before.iter().min().unwrap_or(&0), before.iter().max().unwrap_or(&0));
        if *after < least.saturating_sub((most - least).saturating_mul(2).max(luck)) {
            let [capacity, least, after] = [capacity, *least, *after].map(count);
            changes
                .losses
                .push(format!("The hits of {name} at {capacity} fell from {least} to {after}."));
        }
    }
    changes.missing = gone.first().map(|(name, capacity, _)| {
        let (counts, capacity) = (plural(gone.len(), "count"), count(*capacity));
        format!("The new run is missing {counts} of hits, such as that of {name} at {capacity}.")
    });
    changes
}
