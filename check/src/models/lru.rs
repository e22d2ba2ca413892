//! The exact order of LRU.

use super::plain::calls::PlainVerb;
use super::plain::exact::{Eviction, Exact};
use super::plain::model::PolicyRules;
use crate::failure::MAX_TELLING_CALLS;
use crate::model::Rule;
use crate::script::Call;
use crate::state::State;

#[derive(Clone, Default)]
pub(super) struct Lru;

impl Eviction for Lru {
    const LISTS_IN_ORDER: bool = true;

    fn on_use(&mut self, _: u64) -> bool {
        true
    }
}

impl PolicyRules for Lru {
    fn state(&self) -> Box<dyn State> {
        Box::<Exact<Self>>::default()
    }

    fn keeps_lru_order(&self) -> bool {
        true
    }

    /// A shrunk script needs every call that it has, so the most particular of them points to the rule.
    fn rule_at_stake(&self, calls: &[Call]) -> Rule {
        let mut state = self.state();
        let topics = calls.iter().enumerate().map(|(at, call)| {
            let is_last = at + 1 == calls.len();
            let topic = match PlainVerb::of(call) {
                PlainVerb::Duplicate => Topic::Duplicate,
                PlainVerb::Clear => Topic::Clear,
                PlainVerb::Resize => Topic::Resize,
                PlainVerb::KeysOldestFirst if is_last => Topic::Listing,
                PlainVerb::KeysOldestFirst => Topic::ListingIsNoUse,
                PlainVerb::Contains if !is_last => Topic::ContainsIsNoUse,
                PlainVerb::Peek if !is_last => Topic::PeekIsNoUse,
                PlainVerb::Put if state.peek(&call.key).is_some() => Topic::PutAgain,
                PlainVerb::Remove => Topic::Remove,
                PlainVerb::PopOldest if !is_last => Topic::Pop,
                PlainVerb::Get if !is_last => Topic::GetIsAUse,
                _ => Topic::Order,
            };
            state.step(call);
            topic
        });
        let (words, advice) = topics
            .min()
            .filter(|_| calls.len() <= MAX_TELLING_CALLS)
            .unwrap_or(Topic::Order)
            .text();
        Rule { words, advice }
    }
}

/// The rules of an LRU cache, from the most particular to the most general.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Topic {
    Duplicate,
    Clear,
    Resize,
    ListingIsNoUse,
    ContainsIsNoUse,
    PeekIsNoUse,
    PutAgain,
    Remove,
    Pop,
    GetIsAUse,
    Listing,
    Order,
}

const ANY_POLICY: &str = "If it is no exact LRU by design, and may decline a put or evict another entry, declare Policy::Any.";

impl Topic {
    fn text(self) -> (&'static str, Option<&'static str>) {
        let leave_out = Some("If that call is a use by design, leave it out of the adapter.");
        match self {
            Self::Duplicate => ("A clone behaves exactly as its original would.", None),
            Self::Clear => ("After clear, it is as a new cache of the same capacity.", None),
            Self::Resize => (
                "resize sets the capacity, and evicts the oldest entries that no longer fit.",
                None,
            ),
            Self::ListingIsNoUse => ("keys_oldest_first is not a use.", leave_out),
            Self::ContainsIsNoUse => ("contains is not a use.", leave_out),
            Self::PeekIsNoUse => ("peek is not a use.", leave_out),
            Self::PutAgain => (
                "A put of a held key replaces its value, is a use, and evicts nothing.",
                Some(
                    "If only the order is wrong, and such a put is no use by design, follow it with a get.",
                ),
            ),
            Self::Remove => {
                ("remove takes out one key, returns its value, and frees its place.", None)
            }
            Self::Pop => ("pop_oldest takes out the entry that was used longest ago.", None),
            Self::GetIsAUse => ("A get that hits is a use.", Some(ANY_POLICY)),
            Self::Listing => (
                "keys_oldest_first lists the held keys, from the one used longest ago.",
                Some(
                    "If it lists them from the newest, reverse them. If it is no exact LRU by design, declare Policy::Any.",
                ),
            ),
            Self::Order => (
                "An entry keeps its value until the cache is full, and it is the one used longest ago.",
                Some(ANY_POLICY),
            ),
        }
    }
}
