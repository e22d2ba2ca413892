//! The keys that scripts are written with.

use crate::script::Key;
use crate::search::dice::Dice;

/// Another key for each number.
pub type Spelling = Box<dyn Fn(usize) -> Key>;

/// The keys of one kind of cache. None has a number above `most`.
pub trait Keys: Sync {
    /// As a shrunk script has them.
    fn plainest(&self, index: usize) -> Key;

    /// Keys that a shortcut could confuse, for a short script of up to `size` entries.
    fn awkward(&self, dice: &mut Dice, size: usize, most: u64) -> Spelling;

    /// For a long script. They look random, so that a hash of 32 bits collides among enough of them.
    fn cheap(&self, dice: &mut Dice, most: u64) -> Spelling;

    /// For a fuzzer: mostly one of a few. A byte and its neighbour may give two that are alike.
    fn of_byte(&self, byte: u8) -> Key;

    /// For the hunt, with the words for them.
    fn shaped(&self, shape: KeyShape) -> (Spelling, &'static str);
}

/// The ways in which keys can make a cache slow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KeyShape {
    Usual,
    Large,
    Alike,
}

/// Takes keys from two families in turn.
pub(crate) fn mingled<F: Copy + PartialEq + 'static>(
    families: [F; 2],
    key: impl Fn(F, usize) -> Key + 'static,
) -> Spelling {
    if families[0] == families[1] {
        Box::new(move |index| key(families[0], index))
    } else {
        Box::new(move |index| key(families[index % 2], index / 2))
    }
}
