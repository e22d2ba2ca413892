use std::ops::Range;

use crate::error::{Error, within};

/// Where an item is worn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Kind {
    /// A loadout has exactly one.
    Weapon,
    /// A loadout has at most one.
    Armor,
    /// A loadout has at most one for each ring slot.
    Ring,
}

/// Something that a shop sells, once.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Item {
    /// Where it is worn.
    pub kind: Kind,
    /// What it is called.
    pub name: String,
    /// Its price.
    pub cost: u64,
    /// The damage that it adds.
    pub damage: u64,
    /// The armor that it adds.
    pub armor: u64,
}

impl Item {
    /// An item with these stats.
    pub fn new(kind: Kind, name: impl Into<String>, cost: u64, damage: u64, armor: u64) -> Self {
        Self { kind, name: name.into(), cost, damage, armor }
    }
}

/// Items for sale, and the number of rings that a player can wear.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shop {
    /// Weapons, then armors, then rings.
    items: Vec<Item>,
    /// No more than there are rings.
    ring_slots: usize,
}

impl Shop {
    /// The most items in a shop.
    pub const MAX_ITEMS: usize = 10_000;
    /// The most rings that can be worn at once.
    pub const MAX_RING_SLOTS: usize = 16;
    /// The largest cost, damage or armor of an item. No loadout's total can overflow.
    pub const MAX_STAT: u64 = 10_u64.pow(18);
    /// The puzzle's number of ring slots.
    pub const STANDARD_RING_SLOTS: usize = 2;

    /// A shop of these items. Within a kind, they keep their order.
    ///
    /// # Errors
    /// If there is no weapon, or a limit above is passed.
    pub fn new(mut items: Vec<Item>, ring_slots: usize) -> Result<Self, Error> {
        within(items.len() as u64, Self::MAX_ITEMS as u64, "items in a shop")?;
        let largest = items.iter().map(|item| item.cost.max(item.damage).max(item.armor)).max();
        within(largest.unwrap_or(0), Self::MAX_STAT, "for an item's cost, damage or armor")?;
        items.sort_by_key(|item| item.kind);
        let mut shop = Self { items, ring_slots };
        shop.ring_slots = ring_slots.min(shop.range(Kind::Ring).len());
        within(shop.ring_slots as u64, Self::MAX_RING_SLOTS as u64, "ring slots")?;
        if shop.range(Kind::Weapon).is_empty() { Err(Error::NoWeapon) } else { Ok(shop) }
    }

    /// The puzzle's shop.
    pub fn standard() -> Self {
        use Kind::{Armor, Ring, Weapon};
        let items = [
            (Weapon, "Dagger", 8, 4, 0),
            (Weapon, "Shortsword", 10, 5, 0),
            (Weapon, "Warhammer", 25, 6, 0),
            (Weapon, "Longsword", 40, 7, 0),
            (Weapon, "Greataxe", 74, 8, 0),
            (Armor, "Leather", 13, 0, 1),
            (Armor, "Chainmail", 31, 0, 2),
            (Armor, "Splintmail", 53, 0, 3),
            (Armor, "Bandedmail", 75, 0, 4),
            (Armor, "Platemail", 102, 0, 5),
            (Ring, "Damage +1", 25, 1, 0),
            (Ring, "Damage +2", 50, 2, 0),
            (Ring, "Damage +3", 100, 3, 0),
            (Ring, "Defense +1", 20, 0, 1),
            (Ring, "Defense +2", 40, 0, 2),
            (Ring, "Defense +3", 80, 0, 3),
        ];
        let items = items
            .map(|(kind, name, cost, damage, armor)| Item::new(kind, name, cost, damage, armor));
        Self { items: items.into(), ring_slots: Self::STANDARD_RING_SLOTS }
    }

    /// Weapons, then armors, then rings.
    pub fn items(&self) -> &[Item] {
        &self.items
    }

    /// How many rings can be worn: no more than the shop has.
    pub fn ring_slots(&self) -> usize {
        self.ring_slots
    }

    /// How many loadouts there are, or `u64::MAX` if more.
    pub fn count_loadouts(&self) -> u64 {
        let [weapons, armors] =
            [Kind::Weapon, Kind::Armor].map(|kind| self.range(kind).len() as u64);
        self.count_ring_sets().saturating_mul(weapons * (armors + 1))
    }

    pub(crate) fn count_ring_sets(&self) -> u64 {
        // Pascal's triangle, a row for each ring.
        let mut sets = vec![0_u64; self.ring_slots + 1];
        sets[0] = 1;
        for _ in self.range(Kind::Ring) {
            (1..sets.len())
                .rev()
                .for_each(|worn| sets[worn] = sets[worn].saturating_add(sets[worn - 1]));
        }
        sets.into_iter().fold(0, u64::saturating_add)
    }

    pub(crate) fn range(&self, kind: Kind) -> Range<usize> {
        let start = self.items.partition_point(|item| item.kind < kind);
        start..self.items.partition_point(|item| item.kind <= kind)
    }
}
