//! The capacity, names and numbers that one script is drawn from.

use compact_str::{CompactString, format_compact};

use super::LONG;
use super::dice::Dice;
use crate::names::{counted, name_of};

pub(super) struct World {
    pub(super) capacity: usize,
    /// How many names ordinary calls choose among.
    pub(super) pool: usize,
    families: [Family; 2],
    pub(super) powers: Numbers,
    pub(super) charges: Numbers,
}

impl World {
    /// A world that a script of `length` calls can fill, with no number above `most`.
    pub(super) fn draw(dice: &mut Dice, length: usize, most: u64) -> Self {
        let spells = match length {
            ..1000 => dice.size(length / 4),
            1000..LONG if dice.one_in(2) => dice.below(600.min(length / 4)),
            LONG.. if dice.one_in(2) => 1000 + dice.size(length / 6),
            _ if dice.one_in(4) => (1 << dice.up_to(8)) + dice.below(3) - 1,
            _ => 2 + dice.size(60),
        };
        let capacity = if dice.one_in(12) {
            let edge: u64 = dice.pick(&[1 << 32, 1 << 16, 1 << 31, 1 << 40, 1 << 63, u64::MAX]);
            usize::try_from(edge.saturating_add(dice.up_to(3)).min(most)).unwrap_or(usize::MAX)
        } else {
            spells
        };
        let spare = dice.pick(&[1, 2, spells / 2 + 1, 2 * spells + 3]);
        // Long names make every call dear, so only small worlds have them.
        let longest_pad = match (length, spells) {
            (..100, ..=6) if dice.one_in(16) => 70_000,
            (..LONG, ..=12) => 1100,
            _ => 12,
        };
        let first = Family::draw(dice, longest_pad);
        let second = if dice.one_in(3) { Family::draw(dice, longest_pad) } else { first };
        let (powers, charges) = (Numbers::draw(dice, most), Numbers::draw(dice, most));
        Self { capacity, pool: spells + spare, families: [first, second], powers, charges }
    }

    /// A world of any size, with few charges. Its names look random, so that a hash of 32 bits
    /// collides among enough of them.
    pub(super) fn plain(dice: &mut Dice, capacity: usize, powers: Numbers) -> Self {
        let family = Family::Scattered((1 + dice.up_to(255)) << 32);
        let charges = Numbers::from(2, 1, powers.most);
        Self { capacity, pool: capacity + capacity / 4 + 2, families: [family; 2], powers, charges }
    }

    /// The same world, with every other name too long to be stored inline.
    pub(super) fn with_long_names(self) -> Self {
        Self { families: [self.families[0], Family::Padded(24, 0)], ..self }
    }

    pub(super) fn name(&self, index: usize) -> CompactString {
        let [even, odd] = self.families;
        if even == odd { even.name(index) } else { self.families[index % 2].name(index / 2) }
    }
}

/// Names that are alike in some way that a shortcut could confuse.
#[derive(Clone, Copy, PartialEq)]
enum Family {
    /// The shortest names over this many letters: each is a prefix and a suffix of others.
    Counting(usize),
    /// Alike but for a few letters, with this many others before and after them.
    Padded(usize, usize),
    /// One letter, repeated: they differ in length alone, by multiples of this.
    Runs(usize),
    Anagrams,
    Scattered(u64),
    /// Words that mean something to a language, to JSON or to the protocol.
    Keywords,
}

const KEYWORDS: [&str; 18] = [
    "constructor",
    "length",
    "null",
    "prototype",
    "true",
    "false",
    "new",
    "held",
    "undefined",
    "nan",
    "inf",
    "none",
    "nil",
    "size",
    "cast",
    "prepare",
    "keys",
    "get",
];

impl Family {
    fn draw(dice: &mut Dice, longest_pad: usize) -> Self {
        let pad = |dice: &mut Dice| {
            longest_pad.min(match dice.below(8) {
                0..4 => dice.below(34),
                4..7 => (1 << (2 + dice.below(7))) + dice.below(3) - 2,
                _ => dice.size(2 * longest_pad),
            })
        };
        match dice.below(12) {
            0..3 => Self::Counting(26),
            3 => Self::Counting(2),
            4 | 5 => Self::Padded(pad(dice), 0),
            6 => Self::Padded(0, pad(dice)),
            7 => Self::Padded(pad(dice), pad(dice)),
            8 => Self::Runs(if longest_pad > 256 && dice.one_in(2) { 256 } else { 1 }),
            9 => Self::Anagrams,
            10 => Self::Scattered(dice.up_to(255) << 24),
            _ => Self::Keywords,
        }
    }

    fn name(self, index: usize) -> CompactString {
        match self {
            Self::Counting(letters) => counted(index, letters),
            Self::Padded(before, after) => {
                [&"m".repeat(before), &*counted(index, 26), &"m".repeat(after)].concat().into()
            }
            Self::Runs(step) => {
                let lengths = if step == 1 { 40 } else { 4 };
                let len = 1 + step * (index % lengths);
                format_compact!("{:z<len$}", counted(index / lengths, 26))
            }
            Self::Anagrams => {
                let (mut letters, mut rest) = (*b"abcdefgz", index);
                for at in 1..letters.len() {
                    letters.swap(at, at - rest % (at + 1));
                    rest /= at + 1;
                }
                letters.into_iter().map(char::from).collect()
            }
            Self::Scattered(first) => name_of(first + index as u64),
            Self::Keywords => KEYWORDS.get(index).map_or_else(|| counted(index, 26), |&w| w.into()),
        }
    }
}

/// Powers or charges: one of `bases`, plus up to `spread`.
pub(super) struct Numbers {
    bases: Vec<u64>,
    spread: u64,
    pub(super) most: u64,
}

impl Numbers {
    pub(super) fn from(least: u64, spread: u64, most: u64) -> Self {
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
