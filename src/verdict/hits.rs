//! A trace's hits in two runs. They do not depend on the machine, so any loss counts.

use std::collections::BTreeMap;

use grimoire_common::words::{count, plural};

use crate::results::Results;

/// The hits by seed, for each capacity and whose they are.
fn hits(results: &Results) -> BTreeMap<(&str, u64), &[u64]> {
    let curve = results
        .curve
        .iter()
        .map(|point| (("the curve", point.capacity), std::slice::from_ref(&point.hits)));
    let raced =
        results.races.iter().flat_map(|race| &race.cells).flat_map(|cell| &cell.replay).flat_map(
            |point| {
                point.hits_by_seed.iter().map(|(name, hits)| ((&**name, point.capacity), &hits[..]))
            },
        );
    curve.chain(raced).collect()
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
    for (place @ (name, capacity), before) in hits(old).into_iter().filter(|it| is_ours(it.0.0)) {
        let Some(after) = new.get(&place).and_then(|hits| hits.iter().max()) else {
            gone.push(place);
            continue;
        };
        changes.figures += 1;
        // A loss counts if it is past twice what the seed moved.
        let (least, most) = (before.iter().min().unwrap_or(&0), before.iter().max().unwrap_or(&0));
        if *after < least.saturating_sub((most - least).saturating_mul(2)) {
            let [capacity, least, after] = [capacity, *least, *after].map(count);
            changes
                .losses
                .push(format!("The hits of {name} at {capacity} fell from {least} to {after}."));
        }
    }
    changes.missing = gone.first().map(|(name, capacity)| {
        let (counts, capacity) = (plural(gone.len(), "count"), count(*capacity));
        format!("The new run is missing {counts} of hits, such as that of {name} at {capacity}.")
    });
    changes
}
