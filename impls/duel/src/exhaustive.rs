//! The search that tries every loadout.

use crate::error::{Error, check_limit};
use crate::loadout::Totals;
use crate::{Answers, Fighter, Kind, Loadout, Search, Shop};

/// A [`Search`] that tries every loadout. It sums each set of rings in advance, decides each fight in
/// O(1) time, and skips the fight if the loadout's cost could improve neither answer.
///
/// It accepts a shop with at most 1,000,000,000 loadouts and at most 5,000,000 sets of rings.
#[derive(Clone, Debug)]
pub struct Exhaustive {
    shop: Shop,
    /// One loadout for each armor, and one for wearing no armor.
    armors: Vec<Loadout>,
    ring_sets: Vec<Loadout>,
    /// The totals of `ring_sets`, stored contiguously to speed up the inner loop.
    ring_totals: Vec<Totals>,
}

impl Search for Exhaustive {
    fn new(shop: &Shop) -> Result<Self, Error> {
        check_limit(shop.count_loadouts(), 1_000_000_000, "loadouts in an exhaustive search")?;
        check_limit(shop.count_ring_sets(), 5_000_000, "sets of rings in an exhaustive search")?;
        let mut by_size = vec![Vec::new(); shop.ring_slots() + 1];
        by_size[0].push(Loadout::EMPTY);
        for ring in shop.range(Kind::Ring) {
            for size in (1..by_size.len()).rev() {
                let (smaller, larger) = by_size.split_at_mut(size);
                larger[0]
                    .extend(smaller[size - 1].iter().map(|set: &Loadout| set.with(shop, ring)));
            }
        }
        let ring_sets = by_size.concat();
        let ring_totals = ring_sets.iter().map(Loadout::totals).collect();
        let armors = shop.range(Kind::Armor).map(|armor| Loadout::EMPTY.with(shop, armor));
        let armors = armors.chain([Loadout::EMPTY]).collect();
        Ok(Self { shop: shop.clone(), armors, ring_sets, ring_totals })
    }

    fn solve(&self, hit_points: u64, boss: Fighter) -> Answers {
        let mut answers = Answers { cheapest_win: None, dearest_loss: None };
        let (mut cheapest, mut dearest) = (u64::MAX, 0);
        for weapon in self.shop.range(Kind::Weapon) {
            for armor in &self.armors {
                let worn = armor.totals().plus(Totals::of(&self.shop.items()[weapon]));
                for (&ring_totals, rings) in self.ring_totals.iter().zip(&self.ring_sets) {
                    let totals = worn.plus(ring_totals);
                    if cheapest < totals.cost && totals.cost < dearest {
                        continue;
                    }
                    let (record, best) = match totals.wins(hit_points, boss) {
                        true if totals.cost <= cheapest => {
                            (&mut cheapest, &mut answers.cheapest_win)
                        }
                        false if totals.cost >= dearest => {
                            (&mut dearest, &mut answers.dearest_loss)
                        }
                        _ => continue,
                    };
                    let others = armor.picks().chain([weapon]);
                    let loadout =
                        others.fold(*rings, |loadout, index| loadout.with(&self.shop, index));
                    if best.is_none_or(|best| {
                        totals.cost != *record || loadout.tie_break(&best).is_lt()
                    }) {
                        (*record, *best) = (totals.cost, Some(loadout));
                    }
                }
            }
        }
        answers
    }
}
