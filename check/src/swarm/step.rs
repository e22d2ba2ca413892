//! A call as a phase describes it, before the state decides its name and numbers.

use super::dice::Dice;
use crate::script::Verb;

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) verb: Verb,
    pub(super) who: Who,
    pub(super) power: Power,
    pub(super) charges: Charges,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Who {
    /// One of the world's usual names, held or not.
    Usual,
    /// A name that the script has not used.
    New,
    /// The same entry throughout a phase.
    Favourite,
    AnyHeld,
    EachInTurn,
    Candidate,
    /// That of the call before.
    Same,
    Forgotten,
}

#[derive(Clone, Copy)]
pub(super) enum Power {
    Usual,
    /// Left to chance, strong spells would soon fill the grimoire and every prepare be refused.
    StrongEnough,
    JustTooWeak,
}

#[derive(Clone, Copy)]
pub(super) enum Charges {
    Usual,
    One,
    Endless,
}

impl Who {
    pub(super) fn draw(dice: &mut Dice) -> Self {
        use Who::*;
        dice.pick(&[
            Usual, Usual, Usual, New, Favourite, AnyHeld, AnyHeld, EachInTurn, Candidate, Same,
            Forgotten,
        ])
    }
}

impl Step {
    /// If it stores, it gets in.
    pub(super) fn new(verb: Verb, who: Who) -> Self {
        Self { verb, who, power: Power::StrongEnough, charges: Charges::Usual }
    }

    pub(super) fn draw(dice: &mut Dice, verb: Verb, who: Who) -> Self {
        let power = dice.pick(&[
            Power::Usual,
            Power::Usual,
            Power::StrongEnough,
            Power::StrongEnough,
            Power::StrongEnough,
            Power::JustTooWeak,
        ]);
        let charges = dice.pick(&[Charges::Usual, Charges::Usual, Charges::One, Charges::Endless]);
        Self { verb, who, power, charges }
    }
}
