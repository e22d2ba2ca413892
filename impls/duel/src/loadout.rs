//! A set of items from a shop, and the rules that make such a set a valid loadout.

use std::cmp::Ordering;

use crate::{Error, Fighter, Item, Kind, Shop};

const MAX_ITEMS: usize = 2 + Shop::MAX_RING_SLOTS;

/// A set of items from one shop, with their total cost, damage and armor. [`Shop::items_of`] lists the items.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Loadout {
    totals: Totals,
    len: u8,
    /// The first `len` elements are indices into the shop's items, in ascending order. The rest are 0.
    picks: [u16; MAX_ITEMS],
}

/// The summed stats of some items. The limits on a `Shop` ensure that the sums cannot overflow.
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

    /// Returns the total cost of the items.
    pub fn cost(&self) -> u64 {
        self.totals.cost
    }

    /// Returns the total damage of the items.
    pub fn damage(&self) -> u64 {
        self.totals.damage
    }

    /// Returns the total armor of the items.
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

    /// Returns this loadout with the shop's item at `index` added.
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

    /// Orders two loadouts of equal cost: the one with fewer items comes first, and then the one whose
    /// items are earlier in the shop. Adding the same item to both never changes this order, so a
    /// search can discard the later loadout.
    pub(crate) fn tie_break(&self, other: &Self) -> Ordering {
        (self.len, &self.picks).cmp(&(other.len, &other.picks))
    }
}

impl Shop {
    /// Builds a loadout from these indices into [`items`](Self::items).
    ///
    /// # Errors
    /// Fails if an index is repeated or out of range, or if the items are not one weapon, at most one
    /// armor and at most one ring for each ring slot.
    pub fn loadout(&self, indices: &[usize]) -> Result<Loadout, Error> {
        for (at, &index) in indices.iter().enumerate() {
            let item = self
                .items()
                .get(index)
                .ok_or_else(|| Error::Illegal(format!("the shop has no item {index}")))?;
            if indices[..at].contains(&index) {
                return Err(Error::Illegal(format!("{:?} is listed twice", item.name)));
            }
        }
        for (kind, allowed, rule) in [
            (Kind::Weapon, 1..=1, "exactly one weapon".to_owned()),
            (Kind::Armor, 0..=1, "at most one armor".to_owned()),
            (Kind::Ring, 0..=self.ring_slots(), format!("at most {} rings", self.ring_slots())),
        ] {
            let items = indices.iter().map(|&index| &self.items()[index]);
            let names: Vec<_> =
                items.filter(|item| item.kind == kind).map(|item| &item.name).collect();
            if !allowed.contains(&names.len()) {
                return Err(Error::Illegal(format!(
                    "it must have {rule}, but has {}: {names:?}",
                    names.len()
                )));
            }
        }
        Ok(indices.iter().fold(Loadout::EMPTY, |loadout, &index| loadout.with(self, index)))
    }

    /// Returns the items of a loadout from this shop, in the shop's order.
    pub fn items_of(&self, loadout: &Loadout) -> impl Iterator<Item = &Item> {
        loadout.picks().filter_map(|index| self.items().get(index))
    }
}
