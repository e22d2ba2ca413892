//! The exact order of LRU.

use super::plain::calls::PlainVerb::{self, *};
use super::plain::exact::{Eviction, Exact};
use super::plain::ledger::Guarantee;
use super::plain::model::plain;
use super::plain::rules::{LOADING, broken_rule};
use crate::api::finding::{Finding, MAX_TELLING_CALLS};
use crate::models::model::Model;
use crate::models::promises::Promises;
use crate::models::state::State;
use crate::script::{Call, Parameter};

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

const ORDER: &str =
    "An entry keeps its value until the cache is full, and it is the one used longest ago.";
const WEIGHTS: &str = "A put evicts from the oldest until its entry fits, and no more. An entry over \
    the whole budget is not stored, and the key's old value goes.";

/// From the most particular rule to the most general.
#[rustfmt::skip]
const RULES: [(PlainVerb, When, &str); 14] = [
    (Duplicate, When::Anywhere, "A clone behaves exactly as its original would."),
    (Clear, When::Anywhere, "After clear, it is as a new cache of the same capacity."),
    (Resize, When::Anywhere, "resize sets the capacity, and evicts the oldest entries that no longer fit."),
    (Update, When::Anywhere, "update shows the key's value, and is then as a put."),
    (FailToLoad, When::Anywhere, LOADING),
    (GetOrLoad, When::Anywhere, LOADING),
    (KeysOldestFirst, When::BeforeTheLast, "keys_oldest_first is not a use."),
    (Contains, When::BeforeTheLast, "contains is not a use."),
    (Peek, When::BeforeTheLast, "peek is not a use."),
    (Put, When::OnAHeldKey, "A put of a held key replaces its value, is a use, and evicts nothing."),
    (Remove, When::Anywhere, "remove takes out one key, returns its value, and frees its place."),
    (PopOldest, When::BeforeTheLast, "pop_oldest takes out the entry that was used longest ago."),
    (Get, When::BeforeTheLast, "A get that hits is a use."),
    (KeysOldestFirst, When::Anywhere, "keys_oldest_first lists the held keys, from the one used longest ago."),
];

fn rule(finding: &Finding, promises: &Promises) -> &'static str {
    broken_rule(finding, || rule_of_order(&finding.calls, promises))
}

/// A shrunk script needs every call that it has, so the most particular of them points to the rule.
fn rule_of_order(calls: &[Call], promises: &Promises) -> &'static str {
    let mut values = calls.iter().filter_map(|call| call.number(Parameter::Value));
    if values.any(|value| promises.weight(value) > 1) {
        return WEIGHTS;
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
    at_stake.min().filter(|_| calls.len() <= MAX_TELLING_CALLS).map_or(ORDER, |at| RULES[at].2)
}
