//! The capacity, names and numbers that one script is drawn from.

use compact_str::{CompactString, format_compact};

use super::dice::Dice;
use super::{LONG, MARATHON};
use crate::workload::name_of;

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
    pub(super) fn draw(dice: &mut Dice<'_>, length: usize, most: u64) -> Self {
        let spells = match length {
            ..1000 => dice.size(length / 4),
            MARATHON.. => 4 + dice.size(20),
            1000..LONG if dice.one_in(2) => dice.below(600.min(length / 4)),
            LONG.. if dice.one_in(2) => 1000 + dice.size(length / 6),
            _ if dice.one_in(4) => (1 << dice.up_to(8)) + dice.below(3) - 1,
            _ => 2 + dice.size(60),
        };
        let capacity = if length < MARATHON && dice.one_in(12) {
            let edge: u64 = dice.pick(&[1 << 32, 1 << 16, 1 << 31, 1 << 40, 1 << 63, u64::MAX]);
            usize::try_from(edge.saturating_add(dice.up_to(3)).min(most)).unwrap_or(usize::MAX)
        } else {
            spells
        };
        let spare = dice.pick(&[1, 2, spells / 2 + 1, 2 * spells + 3]);
        // The oracle compares every name on every call.
        let longest = if length < LONG && spells <= 12 { 1100 } else { 12 };
        let first = Family::draw(dice, longest);
        let families = [first, if dice.one_in(3) { Family::draw(dice, longest) } else { first }];
        let (mut powers, charges) = (Numbers::draw(dice, most), Numbers::draw(dice, most));
        if length >= MARATHON {
            // Only among equal powers does the clock decide.
            powers = Numbers { bases: vec![1], spread: dice.up_to(1), most };
        }
        Self { capacity, pool: spells + spare, families, powers, charges }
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
    /// One letter, repeated: they differ in length alone.
    Runs,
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
    fn draw(dice: &mut Dice<'_>, longest_pad: usize) -> Self {
        let pad = |dice: &mut Dice<'_>| {
            longest_pad.min(match dice.below(8) {
                0..4 => dice.below(34),
                4..7 => (1 << (2 + dice.below(7))) + dice.below(3) - 2,
                _ => dice.size(longest_pad),
            })
        };
        match dice.below(12) {
            0..3 => Self::Counting(26),
            3 => Self::Counting(2),
            4 | 5 => Self::Padded(pad(dice), 0),
            6 => Self::Padded(0, pad(dice)),
            7 => Self::Padded(pad(dice), pad(dice)),
            8 => Self::Runs,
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
            Self::Runs => {
                format_compact!("{:z<len$}", counted(index / 40, 26), len = 1 + index % 40)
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

/// a, b, … z, aa, ba, …
pub(in crate::check) fn counted(index: usize, letters: usize) -> CompactString {
    let digits = std::iter::successors(Some(index), |rest| (rest / letters).checked_sub(1));
    digits.map(|digit| char::from(b'a' + (digit % letters) as u8)).collect()
}

/// Powers or charges: one of `bases`, plus up to `spread`.
pub(super) struct Numbers {
    bases: Vec<u64>,
    spread: u64,
    pub(super) most: u64,
}

impl Numbers {
    fn draw(dice: &mut Dice<'_>, most: u64) -> Self {
        let edge = |dice: &mut Dice<'_>| {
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

    pub(super) fn roll(&self, dice: &mut Dice<'_>) -> u64 {
        dice.pick(&self.bases).saturating_add(dice.up_to(self.spread)).clamp(1, self.most)
    }
}
