//! The trait that both searches implement.

use crate::{Error, Fighter, Loadout, Shop};

/// An algorithm that finds the cheapest winning loadout and the most expensive losing loadout. It is
/// built once for a shop, and can then be used for many bosses.
///
/// Among loadouts of equal cost, a search chooses the one with the fewest items, and then the one whose
/// items come first in [`Shop::items`].
pub trait Search {
    /// Does the precomputation for a shop.
    ///
    /// # Errors
    /// Fails if the shop exceeds this search's size limits.
    fn new(shop: &Shop) -> Result<Self, Error>
    where
        Self: Sized;

    /// Finds both loadouts for a player with these hit points who fights this boss.
    fn solve(&self, hit_points: u64, boss: Fighter) -> Answers;
}

/// The two loadouts that a [`Search`] finds for one boss.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Answers {
    /// The cheapest loadout that beats the boss, or `None` if every loadout loses.
    pub cheapest_win: Option<Loadout>,
    /// The most expensive loadout that loses to the boss, or `None` if every loadout wins.
    pub dearest_loss: Option<Loadout>,
}
