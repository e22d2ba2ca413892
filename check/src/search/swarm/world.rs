//! `World`: the capacity, keys and numbers that one random script draws from.

use crate::models::keys::KeyMaker;
use crate::models::model::{MAX_FILLED_CAPACITY, Model};
use crate::search::dice::Dice;

pub struct World {
    pub capacity: usize,
    /// About how many entries fill it, unless the capacity is too large to fill.
    pub(super) size: usize,
    /// What an entry weighs, on average.
    pub(super) weight: usize,
    /// Whether some entries weigh as much as the room that is left, or the whole budget, or more.
    pub(super) has_awkward_weights: bool,
    /// How many keys ordinary calls choose among.
    pub(super) pool: usize,
    pub(super) key: KeyMaker,
    pub(super) powers: Numbers,
    pub(super) amounts: Numbers,
}

impl World {
    /// A world for a short script that holds up to `size` entries, with no number above `most`.
    pub(super) fn varied(dice: &mut Dice, model: &Model, size: usize, most: u64) -> Self {
        let weight = mean_weight(dice, model, size);
        let capacity = if !model.may_allocate_ahead && dice.one_in(12) {
            let edge: u64 = dice.pick(&[1 << 32, 1 << 16, 1 << 31, 1 << 40, 1 << 63, u64::MAX]);
            usize::try_from(edge.saturating_add(dice.up_to(3)).min(most)).unwrap_or(usize::MAX)
        } else {
            size * weight
        };
        let key = model.keys.awkward(dice, size, most);
        let (powers, amounts) = (Numbers::draw(dice, most), Numbers::draw(dice, most));
        let pool = size + dice.pick(&[1, 2, size / 2 + 1, 2 * size + 3]);
        Self { capacity, size, weight, has_awkward_weights: true, pool, key, powers, amounts }
    }

    /// A world whose calls are cheap, for a long script. `turn` decides whether its powers are all different,
    /// all equal, or of a few values.
    pub(super) fn cheap(
        dice: &mut Dice,
        model: &Model,
        size: usize,
        turn: usize,
        most: u64,
    ) -> Self {
        let key = model.keys.cheap(dice, most);
        let spread = [1 << 40, 0, 1 + dice.size(300) as u64][turn % 3];
        let (powers, amounts) = (Numbers::from(2, spread, most), Numbers::from(2, 1, most));
        let (weight, pool) = (mean_weight(dice, model, size), size + size / 4 + 2);
        let (capacity, has_awkward_weights) = (size * weight, true);
        Self { capacity, size, weight, has_awkward_weights, pool, key, powers, amounts }
    }

    /// A world for the search for slow calls, where only the steps vary. It has no pool of keys, so a step that
    /// finds no suitable entry takes a new key. Its numbers can move far up or down.
    pub fn even(model: &Model, size: usize, key: KeyMaker) -> Self {
        let [powers, amounts] = [(); 2].map(|()| Numbers::from(1 << 32, 0, u64::MAX));
        let weight = if model.promises.is_weighted { 4 } else { 1 };
        let (capacity, has_awkward_weights) = (size * weight, false);
        Self { capacity, size, weight, has_awkward_weights, pool: 0, key, powers, amounts }
    }
}

/// The weight is small enough that a script can still resize to twice the capacity.
fn mean_weight(dice: &mut Dice, model: &Model, size: usize) -> usize {
    let most = (MAX_FILLED_CAPACITY / (2 * size + 2)).max(1);
    if model.promises.is_weighted { dice.pick(&[1, 1, 2, 3, 10, 1000]).min(most) } else { 1 }
}

/// Powers, charges or values: one of `bases`, plus up to `spread`.
pub(super) struct Numbers {
    bases: Vec<u64>,
    spread: u64,
    pub(super) most: u64,
}

impl Numbers {
    fn from(least: u64, spread: u64, most: u64) -> Self {
        Self { bases: vec![least], spread, most }
    }

    fn draw(dice: &mut Dice, most: u64) -> Self {
        let edge = |dice: &mut Dice| {
            let edge = match dice.below(6) {
                0..4 => 1_u128 << dice.pick(&[32, 53, 64, 31, 24, 16, 8, 63, 15, 7]),
                4 => 1 << dice.up_to(64),
                _ => 10_u128.pow(1 + dice.below(19) as u32),
            };
            edge.min(u128::from(most)) as u64
        };
        let (bases, spread) = match dice.below(10) {
            0 | 1 => (vec![1], 1 + dice.up_to(3)),
            2 => (vec![1], 0),
            3 => (vec![1], dice.size(2000) as u64),
            4 => (vec![1], edge(dice)),
            5 => (vec![edge(dice)], 0),
            6 => (vec![edge(dice).saturating_sub(2)], 4),
            // Equal to small numbers in their low bits.
            7 => (vec![1, edge(dice)], 2),
            _ => (vec![1, edge(dice).saturating_sub(2), edge(dice).saturating_sub(2)], 3),
        };
        Self { bases, spread, most }
    }

    pub(super) fn roll(&self, dice: &mut Dice) -> u64 {
        dice.pick(&self.bases).saturating_add(dice.up_to(self.spread)).clamp(1, self.most)
    }
}
