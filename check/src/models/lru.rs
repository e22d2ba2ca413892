//! The exact order of LRU.

use super::plain::calls::PlainVerb::{self, *};
use super::plain::exact::{Eviction, Exact};
use super::plain::ledger::Guarantee;
use super::plain::model::plain;
use super::plain::rules::{LOADING, OTHER_ORDER, broken_rule};
use crate::failure::{Failure, MAX_TELLING_CALLS};
use crate::model::Model;
use crate::promises::Promises;
use crate::rule::{Bridge, Rule};
use crate::script::{Call, Parameter};
use crate::state::State;

pub(super) const LRU: Model = Model { keeps_lru_order: true, ..plain::<Lru>(rule) };

#[derive(Clone, Default)]
struct Lru;

impl Eviction for Lru {
    const LISTS_IN_ORDER: bool = true;
    const GUARANTEE: Guarantee = Guarantee::Newest;

    fn on_use(&mut self, _: u64) -> bool {
        true
    }
}

/// Where a call must stand for a rule to be at stake.
#[derive(Clone, Copy)]
enum When {
    Anywhere,
    BeforeTheLast,
    OnAHeldKey,
}

const LEAVE_OUT: Bridge = Bridge {
    when: "that call is a use by design",
    in_rust: "leave it out of the adapter",
    for_a_program: "answer \"not offered\" to it",
};
const FOLLOW_UP: Bridge = Bridge::alike(
    "only the order is wrong, and such a put is no use by design",
    "follow it with a get",
);
const REVERSE: Bridge = Bridge::alike("it lists them from the newest", "reverse them");
const ORDER: &str =
    "An entry keeps its value until the cache is full, and it is the one used longest ago.";
const WEIGHTS: &str = "A put evicts from the oldest until its entry fits, and no more. An entry over \
    the whole budget is not stored, and the key's old value goes.";

/// From the most particular rule to the most general.
#[rustfmt::skip]
const RULES: [(PlainVerb, When, &str, &[Bridge]); 14] = [
    (Duplicate, When::Anywhere, "A clone behaves exactly as its original would.", &[]),
    (Clear, When::Anywhere, "After clear, it is as a new cache of the same capacity.", &[]),
    (Resize, When::Anywhere, "resize sets the capacity, and evicts the oldest entries that no longer fit.", &[]),
    (Update, When::Anywhere, "update shows the key's value, and is then as a put.", &[]),
    (FailToLoad, When::Anywhere, LOADING, &[]),
    (GetOrLoad, When::Anywhere, LOADING, &[]),
    (KeysOldestFirst, When::BeforeTheLast, "keys_oldest_first is not a use.", &[LEAVE_OUT]),
    (Contains, When::BeforeTheLast, "contains is not a use.", &[LEAVE_OUT]),
    (Peek, When::BeforeTheLast, "peek is not a use.", &[LEAVE_OUT]),
    (Put, When::OnAHeldKey, "A put of a held key replaces its value, is a use, and evicts nothing.", &[FOLLOW_UP, OTHER_ORDER]),
    (Remove, When::Anywhere, "remove takes out one key, returns its value, and frees its place.", &[]),
    (PopOldest, When::BeforeTheLast, "pop_oldest takes out the entry that was used longest ago.", &[]),
    (Get, When::BeforeTheLast, "A get that hits is a use.", &[OTHER_ORDER]),
    (KeysOldestFirst, When::Anywhere, "keys_oldest_first lists the held keys, from the one used longest ago.", &[REVERSE, OTHER_ORDER]),
];

fn rule(failure: &Failure, promises: &Promises) -> Rule {
    broken_rule(failure, promises, || rule_of_order(&failure.calls, promises))
}

/// A shrunk script needs every call that it has, so the most particular of them points to the rule.
fn rule_of_order(calls: &[Call], promises: &Promises) -> Rule {
    let mut values = calls.iter().filter_map(|call| call.number(Parameter::Value));
    if values.any(|value| promises.weight(value) > 1) {
        return Rule { words: WEIGHTS, bridges: vec![OTHER_ORDER] };
    }
    let mut state = Exact::<Lru>::new(*promises, 0);
    let at_stake = calls.iter().enumerate().filter_map(|(at, call)| {
        let was_held = state.peek(&call.key).is_some();
        state.step(call);
        RULES.iter().position(|&(verb, when, ..)| match when {
            _ if verb != PlainVerb::of(call) => false,
            When::Anywhere => true,
            When::BeforeTheLast => at + 1 < calls.len(),
            When::OnAHeldKey => was_held,
        })
    });
    match at_stake.min().filter(|_| calls.len() <= MAX_TELLING_CALLS).map(|at| RULES[at]) {
        Some((.., words, bridges)) => Rule { words, bridges: bridges.to_vec() },
        None => Rule { words: ORDER, bridges: vec![OTHER_ORDER] },
    }
}
