//! `Keys`: how each kind of cache generates the keys of its scripts.

use crate::script::Key;
use crate::search::dice::Dice;

/// Maps each index to a different key.
pub type KeyMaker = Box<dyn Fn(usize) -> Key>;

/// The keys of one kind of cache. None has a number above `most`.
pub trait Keys: Sync {
    /// The simplest keys, which a shrunk script uses.
    fn plainest(&self, index: usize) -> Key;

    /// Keys that a careless hash or comparison could confuse, for a short script of up to `size` entries.
    fn awkward(&self, dice: &mut Dice, size: usize, most: u64) -> KeyMaker;

    /// Keys for a long script. They look random, so that a 32-bit hash collides among enough of them.
    fn cheap(&self, dice: &mut Dice, most: u64) -> KeyMaker;

    /// For a fuzzer: mostly one of a few. A byte and its neighbour may give two that are alike.
    fn of_byte(&self, byte: u8) -> Key;

    /// For the search for slow calls. It also returns a description of the keys.
    fn shaped(&self, shape: KeyShape) -> (KeyMaker, &'static str);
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
) -> KeyMaker {
    if families[0] == families[1] {
        Box::new(move |index| key(families[0], index))
    } else {
        Box::new(move |index| key(families[index % 2], index / 2))
    }
}
