//! The model of a plain cache, given the rules of its policy.

use super::calls::{PlainVerb, TABLE, put, statement};
use super::endings::{INSISTENT_PUTS, ROOMY, take_census, turn_over};
use super::keys::Numbers;
use crate::dice::Dice;
use crate::failure::{Failure, Problem};
use crate::keys::Keys;
use crate::model::{InRust, Model, Rule};
use crate::referee::Referee;
use crate::scribe::Scribe;
use crate::script::{Answer, Call, Key, Table};
use crate::state::State;

pub const WITHIN_CAPACITY: &str = "A cache never holds more than its capacity.";
const ZERO: &str = "If it refuses this capacity or gives it another meaning, raise LEAST_CAPACITY.";
const SOFT_BOUND: &str =
    "If its bound is soft by design, give it a share of the capacity in `new`.";

/// What sets one policy apart. The defaults suit a policy that fixes every answer. The methods that
/// `Model` has too mean the same here.
pub trait PolicyRules: Sync {
    fn state(&self) -> Box<dyn State>;

    /// The rule that a script breaks, whose last answer is not that of the state.
    fn rule_at_stake(&self, _: &[Call]) -> Rule {
        Rule { words: "Every answer is the one that its policy gives.", advice: None }
    }

    fn keeps_lru_order(&self) -> bool {
        false
    }

    fn referee(&self) -> Referee {
        Referee::new(self.state())
    }

    fn end_phase(&self, _: &mut Scribe, _: &mut Dice) {}

    fn end(&self, scribe: &mut Scribe, the_other: bool) {
        if the_other { turn_over(scribe) } else { take_census(scribe, scribe.state.keys()) }
    }
}

pub struct Plain {
    pub rules: &'static dyn PolicyRules,
    pub least_capacity: usize,
}

impl Model for Plain {
    fn table(&self) -> Table {
        TABLE
    }

    fn keys(&self) -> &'static dyn Keys {
        &Numbers
    }

    fn least_capacity(&self) -> usize {
        self.least_capacity
    }

    fn may_allocate_ahead(&self) -> bool {
        true
    }

    fn keeps_lru_order(&self) -> bool {
        self.rules.keeps_lru_order()
    }

    fn state(&self) -> Box<dyn State> {
        self.rules.state()
    }

    fn referee(&self) -> Referee {
        self.rules.referee()
    }

    /// There is one, which a cache that keeps nothing cannot pass.
    fn cases(&self, _: u64, _: bool) -> Vec<(&'static str, Vec<Call>)> {
        let mut calls = vec![Call::new(self.least_capacity.max(ROOMY))];
        calls.resize(1 + INSISTENT_PUTS, put(Key::Number(1)));
        calls.push(PlainVerb::Get.on(1));
        vec![("it keeps what it is given", calls)]
    }

    fn forget(&self, scribe: &mut Scribe, key: Key) {
        scribe.write(PlainVerb::Remove.on(key));
    }

    fn end_phase(&self, scribe: &mut Scribe, dice: &mut Dice) {
        self.rules.end_phase(scribe, dice);
    }

    fn end(&self, scribe: &mut Scribe, the_other: bool) {
        self.rules.end(scribe, the_other);
    }

    fn broken_rule(&self, Failure { calls, problem, .. }: &Failure) -> Rule {
        let capacities = || calls.iter().filter_map(Call::capacity);
        let zero = capacities().any(|capacity| capacity == 0).then_some(ZERO);
        let soft_bound = zero.or(Some(SOFT_BOUND));
        let (words, advice) = match problem {
            Problem::Duty(WITHIN_CAPACITY, _) => (WITHIN_CAPACITY, soft_bound),
            Problem::Duty(duty, _) => (*duty, zero),
            Problem::Answer { .. } if zero.is_some() => ("Capacity 0 holds nothing.", zero),
            Problem::Answer { actual: Answer::Len(len), .. }
                if capacities().all(|it| *len > it) =>
            {
                (WITHIN_CAPACITY, soft_bound)
            }
            Problem::Answer { .. } => return self.rules.rule_at_stake(calls),
            _ => {
                let last = &calls[calls.len() - 1];
                let is_refused =
                    (last.is_new() || last.capacity() == Some(1)) && *problem != Problem::Hung;
                let words = "Every call returns, promptly and without a panic.";
                (words, zero.or(is_refused.then_some(ZERO)))
            }
        };
        Rule { words, advice }
    }

    fn in_rust(&self) -> InRust {
        let trait_path = "grimoire_check::PlainCache";
        InRust { trait_path, checker: "check_plain", stand_in: None, statement }
    }
}
