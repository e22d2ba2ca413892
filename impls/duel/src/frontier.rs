//! More damage or armor never turns a win into a loss. So the cheapest win is among the loadouts
//! that no cheaper one matches in both, and the dearest loss among their mirror image.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;

use crate::error::{Error, within};
use crate::loadout::Totals;
use crate::{Answers, Fighter, Kind, Loadout, Search, Shop};

const MAX_TOTALS: u64 = 500_000;
const MAX_STEPS: u64 = 30_000_000;

/// The few loadouts that can ever be an answer, in order of cost. Solving tries them in turn.
///
/// They are built an item at a time, keeping the best way to each total of damage and armor. That
/// takes up to 500,000 totals at once and 30,000,000 steps, whatever the size of the stats.
#[derive(Clone, Debug)]
pub struct Frontier {
    cheapest_first: Vec<Loadout>,
    dearest_first: Vec<Loadout>,
}

impl Search for Frontier {
    fn new(shop: &Shop) -> Result<Self, Error> {
        let build = |aim| Builder { shop, aim, prunes: true, steps: 0 }.build();
        Ok(Self { cheapest_first: build(Aim::Cheapest)?, dearest_first: build(Aim::Dearest)? })
    }

    fn solve(&self, hit_points: u64, boss: Fighter) -> Answers {
        let wins = |loadout: &&Loadout| loadout.totals().wins(hit_points, boss);
        Answers {
            cheapest_win: self.cheapest_first.iter().find(wins).copied(),
            dearest_loss: self.dearest_first.iter().find(|loadout| !wins(loadout)).copied(),
        }
    }
}

/// The cheapest loadout for every total of damage and armor that the shop allows, cheapest first.
///
/// # Errors
/// If the shop is past the limits of a [`Frontier`].
pub fn cheapest_for_each_total(shop: &Shop) -> Result<Vec<Loadout>, Error> {
    Builder { shop, aim: Aim::Cheapest, prunes: false, steps: 0 }.build()
}

#[derive(Clone, Copy)]
enum Aim {
    Cheapest,
    Dearest,
}

impl Aim {
    /// Turns the search for the dearest and weakest into one for the cheapest and strongest.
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

/// Mirrored cost, number of items, and first item: enough to decide as `Aim::order` would.
///
/// Rings are added from last to first, then armors, then weapons. So a new item is a loadout's
/// first, and no two ways to one total share it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Merit(u64, u8, u16);

/// The best loadout for each total of damage and armor.
#[derive(Default)]
struct Ways {
    loadouts: Vec<Loadout>,
    by_total: HashMap<(u64, u64), (Merit, u32)>,
    len_when_pruned: usize,
}

struct Builder<'a> {
    shop: &'a Shop,
    aim: Aim,
    prunes: bool,
    steps: u64,
}

impl Builder<'_> {
    fn build(mut self) -> Result<Vec<Loadout>, Error> {
        // `ringed[n]` has at most n rings. Going down keeps a ring from being added twice.
        let mut ringed: Vec<Ways> = (0..=self.shop.ring_slots())
            .map(|_| Ways::of(vec![Loadout::EMPTY], self.aim))
            .collect();
        for ring in self.shop.range(Kind::Ring).rev() {
            // Pruning may shrink a list, so half of each is taken to stay.
            let kept: usize = ringed.iter().rev().skip(1).map(|ways| ways.loadouts.len() / 2).sum();
            self.foresee(kept, ring + 1 - self.shop.range(Kind::Ring).start)?;
            for worn in (1..ringed.len()).rev() {
                let (fewer, more) = ringed.split_at_mut(worn);
                self.extend(&mut more[0], &fewer[worn - 1].loadouts, ring)?;
            }
        }
        let ringed = self.sorted_and_pruned(ringed.pop().unwrap_or_default());
        let armored = self.with_each(Kind::Armor, Ways::of(ringed.clone(), self.aim), &ringed)?;
        self.with_each(Kind::Weapon, Ways::default(), &armored)
    }

    fn with_each(
        &mut self,
        kind: Kind,
        mut ways: Ways,
        from: &[Loadout],
    ) -> Result<Vec<Loadout>, Error> {
        self.foresee(from.len(), self.shop.range(kind).len())?;
        self.shop.range(kind).try_for_each(|index| self.extend(&mut ways, from, index))?;
        Ok(self.sorted_and_pruned(ways))
    }

    /// Refuses before the work is done, not after.
    fn foresee(&self, loadouts: usize, items: usize) -> Result<(), Error> {
        within(self.steps + loadouts as u64 * items as u64, MAX_STEPS, "steps to prepare a shop")
    }

    /// Offers `ways` each of `from` with one more item.
    fn extend(&mut self, ways: &mut Ways, from: &[Loadout], index: usize) -> Result<(), Error> {
        self.steps += from.len() as u64;

        let (aim, item) = (self.aim, Totals::of(&self.shop.items()[index]));
        for loadout in from {
            let Totals { cost, damage, armor } = loadout.totals().plus(item);
            let merit = Merit(aim.mirror(cost), loadout.len() + 1, index as u16);
            match ways.by_total.entry((damage, armor)) {
                Entry::Vacant(vacant) => {
                    vacant.insert((merit, ways.loadouts.len() as u32));
                    ways.loadouts.push(loadout.with(self.shop, index));
                }
                Entry::Occupied(mut known) if merit < known.get().0 => {
                    known.get_mut().0 = merit;
                    ways.loadouts[known.get().1 as usize] = loadout.with(self.shop, index);
                }
                Entry::Occupied(_) => {}
            }
        }
        if self.prunes && ways.loadouts.len() > 4 * ways.len_when_pruned + 1000 {
            *ways = Ways::of(self.sorted_and_pruned(std::mem::take(ways)), aim);
        }
        within(ways.loadouts.len() as u64, MAX_TOTALS, "different totals of damage and armor")
    }

    /// Best first, without any that an earlier one matches in both damage and armor.
    fn sorted_and_pruned(&self, Ways { mut loadouts, .. }: Ways) -> Vec<Loadout> {
        loadouts.sort_unstable_by(|a, b| self.aim.order(a, b));
        // Of those kept, the most armor with each damage or more. It falls as damage rises.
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
            loadouts.retain(|way| {
                is_unmatched(self.aim.mirror(way.damage()), self.aim.mirror(way.armor()))
            });
        }
        loadouts
    }
}

impl Ways {
    fn of(loadouts: Vec<Loadout>, aim: Aim) -> Self {
        let by_total = loadouts.iter().zip(0..).map(|(way, at)| {
            let merit =
                Merit(aim.mirror(way.cost()), way.len(), way.picks().next().unwrap_or(0) as u16);
            ((way.damage(), way.armor()), (merit, at))
        });
        Self { len_when_pruned: loadouts.len(), by_total: by_total.collect(), loadouts }
    }
}
