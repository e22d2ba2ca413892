//! `Step`: an abstract call, such as "get the newest entry", before the model's state decides its key and
//! numbers.

use std::fmt;

use grimoire_common::worded;

use crate::script::{Parameter, Verb};
use crate::search::dice::Dice;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    pub verb: &'static Verb,
    pub who: Who,
    pub power: Power,
    pub amount: Amount,
}

worded!(Who {
    /// Held or not.
    Usual: "a usual key",
    New: "a new key",
    /// The same entry throughout a phase.
    Favourite: "one entry",
    AnyHeld: "a random entry",
    EachInTurn: "the next entry in turn",
    Candidate: "the next entry to be evicted",
    Newest: "the newest entry",
    Pinned: "a bound entry",
    /// That of the call before.
    Same: "the same key",
    Forgotten: "the key just evicted or removed",
});

worded!(Power {
    Usual: "",
    /// With random powers, strong entries would soon fill the cache, and every other entry would be refused.
    StrongEnough: " at a power high enough to be stored",
    JustTooWeak: " at a power just too low to be stored",
    Rising: " at rising power",
    Falling: " at falling power",
    Few: " at one of a few powers",
    Scattered: " at a random power",
    BelowAll: " at a power below all others",
});

worded!(
    /// Charges. For a resize, `One` goes down by one entry, and the next time up again.
    Amount { Usual: "", One: " with one charge", Endless: " with endless charges", }
);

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
    pub fn usual(verb: &'static Verb, who: Who) -> Self {
        Self { verb, who, power: Power::Usual, amount: Amount::Usual }
    }

    /// A store gets a power high enough to be accepted.
    pub(super) fn sure(verb: &'static Verb, who: Who) -> Self {
        Self { power: Power::StrongEnough, ..Self::usual(verb, who) }
    }

    pub(super) fn draw(dice: &mut Dice, verb: &'static Verb, who: Who) -> Self {
        use Power::*;
        let power =
            dice.pick(&[Usual, Usual, StrongEnough, StrongEnough, StrongEnough, JustTooWeak]);
        let amount = dice.pick(&[Amount::Usual, Amount::Usual, Amount::One, Amount::Endless]);
        Self { verb, who, power, amount }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.verb.word)?;
        self.verb.parameters.iter().try_for_each(|parameter| match parameter {
            Parameter::Name | Parameter::Key => write!(f, " {}", self.who.words()),
            Parameter::Power => f.write_str(self.power.words()),
            Parameter::Charges => f.write_str(self.amount.words()),
            Parameter::Capacity if self.amount == Amount::One => f.write_str(" by one"),
            Parameter::Capacity | Parameter::Value | Parameter::Milliseconds | Parameter::Nth => {
                Ok(())
            }
        })
    }
}
