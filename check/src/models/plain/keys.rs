//! Generates `u64` keys for scripts, including keys that a careless hash or comparison would confuse.

use std::hash::BuildHasher;

use crate::api::hashers::LabHasher;
use crate::models::keys::{KeyMaker, KeyShape, Keys, mingled};
use crate::script::Key;
use crate::search::dice::Dice;

/// Odd, and with no pattern in its bits.
const SCATTERING_STEP: u64 = 0x9e37_79b9_7f4a_7c15;

pub(super) struct Numbers;

/// Keys that are evenly spaced, and wrap around after `most`.
#[derive(Clone, Copy, PartialEq)]
struct Stride {
    first: u64,
    step: u64,
    most: u64,
}

impl Stride {
    /// From 0, across the edge of an integer type, alike in their low bits, or scattered.
    fn draw(dice: &mut Dice, most: u64) -> Self {
        let edge = dice.pick(&[1 << 8, 1 << 16, 1 << 31, 1 << 32, 1 << 63, 0_u64]);
        let (first, step) = match dice.below(8) {
            0..3 => (0, 1),
            3 => (edge.wrapping_sub(2), 1),
            4 => (most, u64::MAX),
            5 => (dice.up_to(1), 1 << dice.pick(&[32, 32, 8, 16, 40, 48])),
            6 => (dice.up_to(1), 1 << dice.up_to(60)),
            _ => (dice.up_to(most), SCATTERING_STEP),
        };
        Self { first, step, most }
    }

    fn key(self, index: usize) -> Key {
        (self.first.wrapping_add(self.step.wrapping_mul(index as u64)) & self.most).into()
    }
}

impl Keys for Numbers {
    fn plainest(&self, index: usize) -> Key {
        (index as u64 + 1).into()
    }

    fn awkward(&self, dice: &mut Dice, _: usize, most: u64) -> KeyMaker {
        let first = Stride::draw(dice, most);
        mingled([first, if dice.one_in(3) { Stride::draw(dice, most) } else { first }], Stride::key)
    }

    fn cheap(&self, dice: &mut Dice, most: u64) -> KeyMaker {
        let scattered = Stride { first: dice.up_to(most), step: SCATTERING_STEP, most };
        mingled([scattered, Stride::draw(dice, most)], Stride::key)
    }

    fn of_byte(&self, byte: u8) -> Key {
        let small = u64::from(byte % 8);
        Key::Number(match byte {
            ..96 => 1 + small % 3,
            96..208 => u64::from(byte % 16),
            208..240 => small << 32 | 1,
            240.. => u64::MAX - small,
        })
    }

    fn shaped(&self, shape: KeyShape) -> (KeyMaker, &'static str) {
        let (key, words): (fn(u64) -> u64, _) = match shape {
            KeyShape::Usual => (|at| LabHasher::default().hash_one(at), "random keys"),
            KeyShape::Large => (|at| (1 << 63) + at, "large keys in sequence"),
            KeyShape::Alike => (|at| at << 32, "keys that share their low 32 bits"),
        };
        (Box::new(move |index| key(index as u64).into()), words)
    }
}
