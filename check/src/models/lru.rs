//! The model of `Policy::Lru`, and the rule to quote when a cache departs from LRU order.

use super::plain::calls::PlainVerb::{self, *};
use super::plain::contents::Guarantee;
use super::plain::exact::{Eviction, Exact};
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

/// Where in the script a call must stand for its rule to apply.
#[derive(Clone, Copy)]
enum When {
    Anywhere,
    BeforeTheLast,
    OnAHeldKey,
}

const ORDER: &str = "An entry keeps its value until it is evicted. Only a full cache evicts, and it \
    evicts the least recently used entry.";
const WEIGHTS: &str = "A put evicts the least recently used entries until the new entry fits, and no more. An \
    entry with a weight over the whole budget is not stored, and the key's old value is removed.";

/// From the most specific rule to the most general.
#[rustfmt::skip]
const RULES: [(PlainVerb, When, &str); 14] = [
    (Duplicate, When::Anywhere, "A clone behaves exactly as its original would."),
    (Clear, When::Anywhere, "After clear, the cache behaves like a new cache of the same capacity."),
    (Resize, When::Anywhere, "resize sets the capacity, and evicts the least recently used entries that no longer fit."),
    (Update, When::Anywhere, "update passes the key's old value to its closure, and then acts as a put."),
    (FailToLoad, When::Anywhere, LOADING),
    (GetOrLoad, When::Anywhere, LOADING),
    (KeysOldestFirst, When::BeforeTheLast, "keys_oldest_first does not change the LRU order."),
    (Contains, When::BeforeTheLast, "contains does not change the LRU order."),
    (Peek, When::BeforeTheLast, "peek does not change the LRU order."),
    (Put, When::OnAHeldKey, "A put of a cached key replaces its value, makes it the most recently used, and evicts nothing."),
    (Remove, When::Anywhere, "remove takes one key out of the cache, returns its value, and frees its space."),
    (PopOldest, When::BeforeTheLast, "pop_oldest removes the least recently used entry."),
    (Get, When::BeforeTheLast, "A get that hits makes the entry the most recently used."),
    (KeysOldestFirst, When::Anywhere, "keys_oldest_first lists all cached keys, the least recently used first."),
];

fn rule(finding: &Finding, promises: &Promises) -> &'static str {
    broken_rule(finding, || rule_of_order(&finding.calls, promises))
}

/// A shrunk script needs every one of its calls, so the most specific call points to the rule.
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
