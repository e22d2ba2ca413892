//! The search that tries only the loadouts on the Pareto frontier.
//!
//! More damage or armor never turns a win into a loss. So the search for the cheapest win can skip a
//! loadout if a cheaper one has at least as much damage and armor. Likewise, the search for the most
//! expensive loss can skip a loadout if a more expensive one has at most as much of both.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;

use crate::error::{Error, check_limit};
use crate::loadout::Totals;
use crate::{Answers, Fighter, Kind, Loadout, Search, Shop};

const MAX_TOTALS: u64 = 500_000;
const MAX_STEPS: u64 = 30_000_000;

/// A [`Search`] that precomputes the few loadouts that can be an answer for any boss (the Pareto
/// frontier), and tries them in order of cost.
///
/// It builds those loadouts one item at a time, and keeps only the best loadout for each *total*, which
/// is a pair of total damage and total armor. It refuses a shop that needs more than 500,000 totals at
/// once or more than 30,000,000 steps. The size of the items' stats does not matter.
#[derive(Clone, Debug)]
pub struct Frontier {
    cheapest_first: Vec<Loadout>,
    dearest_first: Vec<Loadout>,
}

impl Search for Frontier {
    fn new(shop: &Shop) -> Result<Self, Error> {
        let build = |goal| Builder { shop, goal, prunes: true, steps: 0 }.build();
        Ok(Self { cheapest_first: build(Goal::Cheapest)?, dearest_first: build(Goal::Dearest)? })
    }

    fn solve(&self, hit_points: u64, boss: Fighter) -> Answers {
        let wins = |loadout: &&Loadout| loadout.totals().wins(hit_points, boss);
        Answers {
            cheapest_win: self.cheapest_first.iter().find(wins).copied(),
            dearest_loss: self.dearest_first.iter().find(|loadout| !wins(loadout)).copied(),
        }
    }
}

/// Returns the cheapest loadout for each combination of total damage and total armor that the shop
/// offers, sorted by cost.
///
/// # Errors
/// Fails if the shop exceeds the limits of a [`Frontier`].
pub fn cheapest_for_each_total(shop: &Shop) -> Result<Vec<Loadout>, Error> {
    Builder { shop, goal: Goal::Cheapest, prunes: false, steps: 0 }.build()
}

#[derive(Clone, Copy)]
enum Goal {
    Cheapest,
    Dearest,
}

impl Goal {
    /// Reverses the order of values for `Dearest`, so that the code that prefers cheap and strong
    /// loadouts prefers expensive and weak ones.
    #[inline]
    fn mirror(self, value: u64) -> u64 {
        match self {
            Self::Cheapest => value,
            Self::Dearest => !value,
        }
    }

    #[inline]
    fn order(self, a: &Loadout, b: &Loadout) -> Ordering {
        self.mirror(a.cost()).cmp(&self.mirror(b.cost())).then_with(|| a.tie_break(b))
    }
}

/// A loadout's mirrored cost, number of items and first item. These sort as `Goal::order` does.
///
/// Rings are added from last to first, then armors, then weapons. So a newly added item is always a
/// loadout's first item, and two competing loadouts with the same total never have the same first item.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SortKey(u64, u8, u16);

/// The best loadout for each total of damage and armor.
#[derive(Default)]
struct BestByTotal {
    loadouts: Vec<Loadout>,
    by_total: HashMap<(u64, u64), (SortKey, u32)>,
    len_when_pruned: usize,
}

struct Builder<'a> {
    shop: &'a Shop,
    goal: Goal,
    prunes: bool,
    steps: u64,
}

impl Builder<'_> {
    fn build(mut self) -> Result<Vec<Loadout>, Error> {
        // `ringed[n]` holds loadouts of at most n rings. Updating from high n to low n adds each ring
        // only once.
        let mut ringed: Vec<BestByTotal> = (0..=self.shop.ring_slots())
            .map(|_| BestByTotal::of(vec![Loadout::EMPTY], self.goal))
            .collect();
        for ring in self.shop.range(Kind::Ring).rev() {
            // Pruning may shrink a list, so the estimate assumes that half of each list remains.
            let kept: usize = ringed.iter().rev().skip(1).map(|best| best.loadouts.len() / 2).sum();
            self.check_step_limit(kept, ring + 1 - self.shop.range(Kind::Ring).start)?;
            for worn in (1..ringed.len()).rev() {
                let (fewer, more) = ringed.split_at_mut(worn);
                self.extend(&mut more[0], &fewer[worn - 1].loadouts, ring)?;
            }
        }
        let ringed = self.sorted_and_pruned(ringed.pop().unwrap_or_default());
        let armored =
            self.with_each(Kind::Armor, BestByTotal::of(ringed.clone(), self.goal), &ringed)?;
        self.with_each(Kind::Weapon, BestByTotal::default(), &armored)
    }

    fn with_each(
        &mut self,
        kind: Kind,
        mut best: BestByTotal,
        from: &[Loadout],
    ) -> Result<Vec<Loadout>, Error> {
        self.check_step_limit(from.len(), self.shop.range(kind).len())?;
        self.shop.range(kind).try_for_each(|index| self.extend(&mut best, from, index))?;
        Ok(self.sorted_and_pruned(best))
    }

    /// Fails in advance if adding each of `items` to each of `loadouts` would exceed the step limit.
    fn check_step_limit(&self, loadouts: usize, items: usize) -> Result<(), Error> {
        let steps = self.steps + loadouts as u64 * items as u64;
        check_limit(steps, MAX_STEPS, "steps to precompute a shop's loadouts")
    }

    /// Adds the item at `index` to each loadout in `from`, and keeps each result that is the best for
    /// its total.
    fn extend(
        &mut self,
        best: &mut BestByTotal,
        from: &[Loadout],
        index: usize,
    ) -> Result<(), Error> {
        self.steps += from.len() as u64;

        let (goal, item) = (self.goal, Totals::of(&self.shop.items()[index]));
        for loadout in from {
            let Totals { cost, damage, armor } = loadout.totals().plus(item);
            let sort_key = SortKey(goal.mirror(cost), loadout.len() + 1, index as u16);
            match best.by_total.entry((damage, armor)) {
                Entry::Vacant(vacant) => {
                    vacant.insert((sort_key, best.loadouts.len() as u32));
                    best.loadouts.push(loadout.with(self.shop, index));
                }
                Entry::Occupied(mut known) if sort_key < known.get().0 => {
                    known.get_mut().0 = sort_key;
                    best.loadouts[known.get().1 as usize] = loadout.with(self.shop, index);
                }
                Entry::Occupied(_) => {}
            }
        }
        if self.prunes && best.loadouts.len() > 4 * best.len_when_pruned + 1000 {
            *best = BestByTotal::of(self.sorted_and_pruned(std::mem::take(best)), goal);
        }
        check_limit(best.loadouts.len() as u64, MAX_TOTALS, "different totals of damage and armor")
    }

    /// Sorts the loadouts with the best first. If pruning is on, it drops each loadout that an earlier
    /// one dominates in both damage and armor.
    fn sorted_and_pruned(&self, BestByTotal { mut loadouts, .. }: BestByTotal) -> Vec<Loadout> {
        loadouts.sort_unstable_by(|a, b| self.goal.order(a, b));
        // Maps a damage to the highest armor among the kept loadouts with at least that damage.
        let mut stairs: BTreeMap<u64, u64> = BTreeMap::new();
        let mut is_unmatched = |damage: u64, armor: u64| {
            if stairs.range(damage..).next().is_some_and(|(_, &most)| most >= armor) {
                return false;
            }
            while let Some((&lower, _)) =
                stairs.range(..damage).next_back().filter(|step| *step.1 <= armor)
            {
                stairs.remove(&lower);
            }
            stairs.insert(damage, armor);
            true
        };
        if self.prunes {
            let mirror = |value| self.goal.mirror(value);
            loadouts.retain(|it| is_unmatched(mirror(it.damage()), mirror(it.armor())));
        }
        loadouts
    }
}

impl BestByTotal {
    fn of(loadouts: Vec<Loadout>, goal: Goal) -> Self {
        let by_total = loadouts.iter().zip(0..).map(|(loadout, at)| {
            let first = loadout.picks().next().unwrap_or(0) as u16;
            let sort_key = SortKey(goal.mirror(loadout.cost()), loadout.len(), first);
            ((loadout.damage(), loadout.armor()), (sort_key, at))
        });
        Self { len_when_pruned: loadouts.len(), by_total: by_total.collect(), loadouts }
    }
}
