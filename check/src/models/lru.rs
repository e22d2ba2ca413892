//! The exact order of LRU.

use super::plain::calls::PlainVerb::{self, *};
use super::plain::exact::{Eviction, Exact};
use super::plain::model::{common_rule, plain};
use crate::failure::{Failure, MAX_TELLING_CALLS};
use crate::model::{Model, Rule};
use crate::state::State;

pub(super) const LRU: Model =
    Model { keeps_lru_order: true, ..plain(|| Box::<Exact<Lru>>::default(), broken_rule) };

#[derive(Clone, Default)]
struct Lru;

impl Eviction for Lru {
    const LISTS_IN_ORDER: bool = true;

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

const LEAVE_OUT: &str = "If that call is a use by design, leave it out of the adapter.";
const ANY_POLICY: &str = "If it is no exact LRU by design, and may decline a put or evict another entry, declare Policy::Any.";
const ORDER: &str =
    "An entry keeps its value until the cache is full, and it is the one used longest ago.";

/// From the most particular rule to the most general, each with any advice.
#[rustfmt::skip]
const RULES: [(PlainVerb, When, &str, Option<&str>); 11] = [
    (Duplicate, When::Anywhere, "A clone behaves exactly as its original would.", None),
    (Clear, When::Anywhere, "After clear, it is as a new cache of the same capacity.", None),
    (Resize, When::Anywhere, "resize sets the capacity, and evicts the oldest entries that no longer fit.", None),
    (KeysOldestFirst, When::BeforeTheLast, "keys_oldest_first is not a use.", Some(LEAVE_OUT)),
    (Contains, When::BeforeTheLast, "contains is not a use.", Some(LEAVE_OUT)),
    (Peek, When::BeforeTheLast, "peek is not a use.", Some(LEAVE_OUT)),
    (Put, When::OnAHeldKey, "A put of a held key replaces its value, is a use, and evicts nothing.",
        Some("If only the order is wrong, and such a put is no use by design, follow it with a get.")),
    (Remove, When::Anywhere, "remove takes out one key, returns its value, and frees its place.", None),
    (PopOldest, When::BeforeTheLast, "pop_oldest takes out the entry that was used longest ago.", None),
    (Get, When::BeforeTheLast, "A get that hits is a use.", Some(ANY_POLICY)),
    (KeysOldestFirst, When::Anywhere, "keys_oldest_first lists the held keys, from the one used longest ago.",
        Some("If it lists them from the newest, reverse them. If it is no exact LRU by design, declare Policy::Any.")),
];

/// A shrunk script needs every call that it has, so the most particular of them points to the rule.
fn broken_rule(failure @ Failure { calls, .. }: &Failure) -> Rule {
    let mut state = Exact::<Lru>::default();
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
    let rule = at_stake.min().filter(|_| calls.len() <= MAX_TELLING_CALLS).map(|at| RULES[at]);
    let (words, advice) = rule.map_or((ORDER, Some(ANY_POLICY)), |rule| (rule.2, rule.3));
    common_rule(failure).unwrap_or(Rule { words, advice })
}
