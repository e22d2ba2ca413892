//! The shop and the items that it sells.

use std::ops::Range;

use crate::error::{Error, check_limit};

/// Whether an item is a weapon, an armor or a ring.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Kind {
    /// A weapon. A loadout has exactly one weapon.
    Weapon,
    /// An armor. A loadout has at most one armor.
    Armor,
    /// A ring. A loadout has at most one ring for each ring slot.
    Ring,
}

/// An item in a shop. A loadout can include each item only once.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Item {
    /// Whether the item is a weapon, an armor or a ring.
    pub kind: Kind,
    /// The item's name.
    pub name: String,
    /// The item's price.
    pub cost: u64,
    /// The damage that the item adds to the player's stats.
    pub damage: u64,
    /// The armor that the item adds to the player's stats.
    pub armor: u64,
}

impl Item {
    /// Creates an item with these stats.
    pub fn new(kind: Kind, name: impl Into<String>, cost: u64, damage: u64, armor: u64) -> Self {
        Self { kind, name: name.into(), cost, damage, armor }
    }
}

/// Items for sale, and the number of rings that a player can wear.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shop {
    /// Weapons, then armors, then rings.
    items: Vec<Item>,
    /// This is never more than the number of rings in the shop.
    ring_slots: usize,
}

impl Shop {
    /// The maximum number of items in a shop.
    pub const MAX_ITEMS: usize = 10_000;
    /// The maximum number of rings that a player can wear at once.
    pub const MAX_RING_SLOTS: usize = 16;
    /// The maximum cost, damage or armor of one item. This limit keeps a loadout's totals from overflowing.
    pub const MAX_STAT: u64 = 10_u64.pow(18);
    /// The puzzle's number of ring slots.
    pub const STANDARD_RING_SLOTS: usize = 2;

    /// Creates a shop. The items are sorted by kind, and items of the same kind keep their order.
    ///
    /// # Errors
    /// Fails if there is no weapon, or if one of the `MAX_` limits of this type is exceeded.
    pub fn new(mut items: Vec<Item>, ring_slots: usize) -> Result<Self, Error> {
        check_limit(items.len() as u64, Self::MAX_ITEMS as u64, "items in a shop")?;
        let largest = items.iter().map(|item| item.cost.max(item.damage).max(item.armor)).max();
        check_limit(largest.unwrap_or(0), Self::MAX_STAT, "for an item's cost, damage or armor")?;
        items.sort_by_key(|item| item.kind);
        let mut shop = Self { items, ring_slots };
        shop.ring_slots = ring_slots.min(shop.range(Kind::Ring).len());
        check_limit(shop.ring_slots as u64, Self::MAX_RING_SLOTS as u64, "ring slots")?;
        if shop.range(Kind::Weapon).is_empty() { Err(Error::NoWeapon) } else { Ok(shop) }
    }

    /// Returns the shop from the Advent of Code puzzle.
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

    /// Returns all items: first the weapons, then the armors, then the rings.
    pub fn items(&self) -> &[Item] {
        &self.items
    }

    /// Returns how many rings a player can wear, which is never more than the number of rings in the shop.
    pub fn ring_slots(&self) -> usize {
        self.ring_slots
    }

    /// Returns the number of valid loadouts, saturating at `u64::MAX`.
    pub fn count_loadouts(&self) -> u64 {
        let [weapons, armors] =
            [Kind::Weapon, Kind::Armor].map(|kind| self.range(kind).len() as u64);
        self.count_ring_sets().saturating_mul(weapons * (armors + 1))
    }

    pub(crate) fn count_ring_sets(&self) -> u64 {
        // This builds one row of Pascal's triangle for each ring, so `sets[k]` counts the sets of k rings.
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
