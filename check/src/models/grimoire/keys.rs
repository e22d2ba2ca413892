//! Generates spell names for scripts, including names that a careless hash or comparison would confuse.

use compact_str::{CompactString, format_compact};

use super::names::{counted, name_of};
use crate::models::keys::{KeyMaker, KeyShape, Keys, mingled};
use crate::script::Key;
use crate::search::dice::Dice;

const PREFIX: &str = "asharedprefixthatgoesonforsomewhatlongerthanashorthashreadsofit";
/// Shorter, so that the middle of a name is shared too.
const SUFFIX: &str = "andasharedsuffixthatgoesonforsomewhatlonger";

pub(super) struct Names;

impl Keys for Names {
    fn plainest(&self, index: usize) -> Key {
        counted(index, 26).into()
    }

    fn awkward(&self, dice: &mut Dice, size: usize, _: u64) -> KeyMaker {
        // Long names make every call slow, so only small caches get them.
        let longest_pad = match size {
            ..=6 if dice.one_in(200) => 70_000,
            ..=12 => 1100,
            _ => 12,
        };
        let first = Family::draw(dice, longest_pad);
        let second = if dice.one_in(3) { Family::draw(dice, longest_pad) } else { first };
        mingled([first, second], |family, index| family.name(index).into())
    }

    fn cheap(&self, dice: &mut Dice, _: u64) -> KeyMaker {
        let scattered = Family::Scattered((1 + dice.up_to(255)) << 32);
        // Too long to be stored inline.
        let second = if dice.one_in(6) { Family::Padded(24, 0) } else { scattered };
        mingled([scattered, second], |family, index| family.name(index).into())
    }

    fn of_byte(&self, byte: u8) -> Key {
        let (family, names) = match byte {
            ..96 => (Family::Counting(26), 2),
            96..176 => (Family::Counting(26), 8),
            176..208 => (Family::Padded(usize::from(byte - 176) / 2 + 1, 0), 2),
            208..224 => (Family::Padded(33, 0), 2),
            224..240 => (Family::Padded(9, 9), 2),
            240..248 => (Family::Padded(0, 20), 2),
            248.. => (Family::Padded(257, 0), 2),
        };
        family.name(usize::from(byte % names)).into()
    }

    fn shaped(&self, shape: KeyShape) -> (KeyMaker, &'static str) {
        let (spell, words): (fn(CompactString) -> CompactString, _) = match shape {
            KeyShape::Usual => (|name| name, "short names"),
            KeyShape::Large => (|name| name.repeat(8), "long names"),
            KeyShape::Alike => {
                (|name| format_compact!("{PREFIX}{name}{SUFFIX}"), "names that share both ends")
            }
        };
        (Box::new(move |index| spell(name_of(index as u64)).into()), words)
    }
}

/// A group of similar names that a careless hash or comparison could confuse.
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

const KEYWORDS: &str = "constructor length null prototype true false new held undefined nan inf none nil \
                        size cast prepare keys get";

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
            Self::Keywords => {
                KEYWORDS.split(' ').nth(index).map_or_else(|| counted(index, 26), Into::into)
            }
        }
    }
}
