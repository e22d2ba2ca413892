//! The capacity, names and numbers that one script is drawn from.

use compact_str::{CompactString, ToCompactString, format_compact};

use super::dice::Dice;
use crate::names::{counted, name_of};
use crate::script::Dialect;

pub(super) struct World {
    pub(super) capacity: usize,
    /// The capacity, unless that is too large to fill.
    pub(super) size: usize,
    /// How many names ordinary calls choose among.
    pub(super) pool: usize,
    families: [Family; 2],
    pub(super) powers: Numbers,
    pub(super) charges: Numbers,
}

impl World {
    /// A world for a short script that holds up to `size` entries, with no number above `most`.
    pub(super) fn varied(dice: &mut Dice, dialect: Dialect, size: usize, most: u64) -> Self {
        // Most plain caches allocate their capacity ahead.
        let capacity = if !dialect.is_plain() && dice.one_in(12) {
            let edge: u64 = dice.pick(&[1 << 32, 1 << 16, 1 << 31, 1 << 40, 1 << 63, u64::MAX]);
            usize::try_from(edge.saturating_add(dice.up_to(3)).min(most)).unwrap_or(usize::MAX)
        } else {
            size
        };
        // Long names make every call dear, so only small worlds have them.
        let longest_pad = match size {
            ..=6 if dice.one_in(200) => 70_000,
            ..=12 => 1100,
            _ => 12,
        };
        let family = |dice: &mut Dice| {
            if dialect.is_plain() {
                Family::of_keys(dice, most)
            } else {
                Family::of_names(dice, longest_pad)
            }
        };
        let first = family(dice);
        let second = if dice.one_in(3) { family(dice) } else { first };
        let (powers, charges) = (Numbers::draw(dice, most), Numbers::draw(dice, most));
        let pool = size + dice.pick(&[1, 2, size / 2 + 1, 2 * size + 3]);
        Self { capacity, size, pool, families: [first, second], powers, charges }
    }

    /// A world whose calls are cheap, for a long script. Its names look random, so that a hash of 32
    /// bits collides among enough of them. By `turn`, its powers are all different, equal or few.
    pub(super) fn cheap(
        dice: &mut Dice,
        dialect: Dialect,
        size: usize,
        turn: usize,
        most: u64,
    ) -> Self {
        let scattered = Family::Scattered((1 + dice.up_to(255)) << 32);
        let families = match dialect {
            Dialect::Plain { .. } => [
                Family::Stride { first: dice.up_to(most), step: SCATTERING_STEP, most },
                Family::of_keys(dice, most),
            ],
            // Too long to be stored inline.
            Dialect::Grimoire if dice.one_in(6) => [scattered, Family::Padded(24, 0)],
            Dialect::Grimoire => [scattered; 2],
        };
        let spread = [1 << 40, 0, 1 + dice.size(300) as u64][turn % 3];
        let (powers, charges) = (Numbers::from(2, spread, most), Numbers::from(2, 1, most));
        Self { capacity: size, size, pool: size + size / 4 + 2, families, powers, charges }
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
    /// Keys that are evenly spaced, and wrap around after `most`.
    Stride {
        first: u64,
        step: u64,
        most: u64,
    },
}

/// Odd, and with no pattern in its bits.
const SCATTERING_STEP: u64 = 0x9e37_79b9_7f4a_7c15;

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
    /// Keys from 0, across the edge of an integer type, alike in their low bits, or scattered.
    fn of_keys(dice: &mut Dice, most: u64) -> Self {
        let edge = dice.pick(&[1 << 8, 1 << 16, 1 << 31, 1 << 32, 1 << 63, 0_u64]);
        let (first, step) = match dice.below(8) {
            0..3 => (0, 1),
            3 => (edge.wrapping_sub(2), 1),
            4 => (most, u64::MAX),
            5 => (dice.up_to(1), 1 << dice.pick(&[32, 32, 8, 16, 40, 48])),
            6 => (dice.up_to(1), 1 << dice.up_to(60)),
            _ => (dice.up_to(most), SCATTERING_STEP),
        };
        Self::Stride { first, step, most }
    }

    fn of_names(dice: &mut Dice, longest_pad: usize) -> Self {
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
            Self::Stride { first, step, most } => {
                (first.wrapping_add(step.wrapping_mul(index as u64)) & most).to_compact_string()
            }
            Self::Scattered(first) => name_of(first + index as u64),
            Self::Keywords => KEYWORDS.get(index).map_or_else(|| counted(index, 26), |&w| w.into()),
        }
    }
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
