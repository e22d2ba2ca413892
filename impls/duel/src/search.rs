use crate::{Error, Fighter, Loadout, Shop};

/// A way to answer both questions, prepared once for a shop.
///
/// Of loadouts with equal cost, the one with fewer items is chosen, and then the one whose items
/// come first in [`Shop::items`].
pub trait Search {
    /// Prepares for a shop.
    ///
    /// # Errors
    /// If the shop is past this search's limits.
    fn new(shop: &Shop) -> Result<Self, Error>
    where
        Self: Sized;

    /// The answers for a player with these hit points.
    fn solve(&self, hit_points: u64, boss: Fighter) -> Answers;
}

/// The two answers for one boss.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Answers {
    /// `None` if no loadout wins.
    pub cheapest_win: Option<Loadout>,
    /// `None` if no loadout loses.
    pub dearest_loss: Option<Loadout>,
}
