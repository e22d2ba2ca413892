use std::cmp::Ordering;

use crate::{Fighter, Item, Shop};

const MAX_ITEMS: usize = 2 + Shop::MAX_RING_SLOTS;

/// Items from one shop, and their totals. [`Shop::items_of`] names them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Loadout {
    totals: Totals,
    len: u8,
    /// Indices into the shop, ascending. The rest are 0.
    picks: [u16; MAX_ITEMS],
}

/// The shop's limits keep these from overflowing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Totals {
    pub(crate) cost: u64,
    pub(crate) damage: u64,
    pub(crate) armor: u64,
}

impl Totals {
    #[inline]
    pub(crate) fn plus(self, other: Self) -> Self {
        Self {
            cost: self.cost + other.cost,
            damage: self.damage + other.damage,
            armor: self.armor + other.armor,
        }
    }

    #[inline]
    pub(crate) fn of(item: &Item) -> Self {
        Self { cost: item.cost, damage: item.damage, armor: item.armor }
    }

    #[inline]
    pub(crate) fn wins(self, hit_points: u64, boss: Fighter) -> bool {
        crate::fight::by_counting(Fighter::new(hit_points, self.damage, self.armor), boss)
            .player_wins
    }
}

impl Loadout {
    pub(crate) const EMPTY: Self =
        Self { totals: Totals { cost: 0, damage: 0, armor: 0 }, len: 0, picks: [0; MAX_ITEMS] };

    /// What the items cost together.
    pub fn cost(&self) -> u64 {
        self.totals.cost
    }

    /// The damage that they give.
    pub fn damage(&self) -> u64 {
        self.totals.damage
    }

    /// The armor that they give.
    pub fn armor(&self) -> u64 {
        self.totals.armor
    }

    #[inline]
    pub(crate) fn totals(&self) -> Totals {
        self.totals
    }

    #[inline]
    pub(crate) fn len(&self) -> u8 {
        self.len
    }

    pub(crate) fn picks(&self) -> impl Iterator<Item = usize> {
        self.picks[..usize::from(self.len)].iter().map(|&pick| pick.into())
    }

    /// With the shop's item at `index` too.
    #[inline]
    pub(crate) fn with(mut self, shop: &Shop, index: usize) -> Self {
        let mut at = usize::from(self.len);
        while at > 0 && usize::from(self.picks[at - 1]) > index {
            self.picks[at] = self.picks[at - 1];
            at -= 1;
        }
        self.picks[at] = index as u16;
        Self {
            totals: self.totals.plus(Totals::of(&shop.items()[index])),
            len: self.len + 1,
            ..self
        }
    }

    /// Between equal costs: fewer items first, then items earlier in the shop. Adding one item
    /// to both loadouts never changes this order, which lets a search discard the later one.
    pub(crate) fn tie_break(&self, other: &Self) -> Ordering {
        (self.len, &self.picks).cmp(&(other.len, &other.picks))
    }
}
