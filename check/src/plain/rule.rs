//! Names the rule that a plain cache breaks, and says when it may be a difference by design.

use super::duties::Duty;
use crate::oracle::Oracle;
use crate::rule::MAX_TELLING_CALLS;
use crate::script::{Answer, Call};
use crate::subject::{Failure, Problem};

/// The rules of an LRU cache, from the most particular to the most general.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rule {
    Duplicate,
    CapacityZero,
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

const ZERO: &str = "If it refuses this capacity or gives it another meaning, raise LEAST_CAPACITY.";
const SOFT_BOUND: &str =
    "If its bound is soft by design, give it a share of the capacity in `new`.";
const ANY_POLICY: &str = "If it is no exact LRU by design, and may decline a put or evict another entry, declare Policy::Any.";

/// The rule in a sentence, and advice if the cache may mean to differ.
pub(crate) fn broken_by(
    Failure { calls, problem, .. }: &Failure,
) -> (&'static str, Option<&'static str>) {
    let zero = has_capacity_zero(calls).then_some(ZERO);
    match problem {
        Problem::Duty(duty, _) => {
            (duty_text(*duty), zero.or((*duty == Duty::Capacity).then_some(SOFT_BOUND)))
        }
        Problem::Answer { actual, .. } => {
            let is_over = matches!((actual, &calls[0]), (Answer::Len(len), Call::New(capacity)) if len > capacity);
            match most_particular(calls) {
                Rule::Order if is_over => (duty_text(Duty::Capacity), Some(SOFT_BOUND)),
                rule => rule.text(),
            }
        }
        _ => {
            let is_refused = matches!(calls.last(), Some(Call::New(_) | Call::Resize(..=1)))
                && *problem != Problem::Hung;
            (
                "Every call returns, promptly and without a panic.",
                zero.or(is_refused.then_some(ZERO)),
            )
        }
    }
}

fn has_capacity_zero(calls: &[Call]) -> bool {
    calls.iter().any(|call| matches!(call, Call::New(0) | Call::Resize(0)))
}

/// A shrunk script needs every call that it has, so the most particular of them points to the rule.
fn most_particular(calls: &[Call]) -> Rule {
    let (mut oracle, mut rules) = (Oracle::new(0), Vec::new());
    for (at, call) in calls.iter().enumerate() {
        let is_last = at + 1 == calls.len();
        rules.push(match call {
            Call::New(0) | Call::Resize(0) => Rule::CapacityZero,
            Call::Duplicate => Rule::Duplicate,
            Call::Clear => Rule::Clear,
            Call::Resize(_) => Rule::Resize,
            Call::KeysOldestFirst if is_last => Rule::Listing,
            Call::KeysOldestFirst => Rule::ListingIsNoUse,
            Call::Contains(_) if !is_last => Rule::ContainsIsNoUse,
            Call::Peek(_) if !is_last => Rule::PeekIsNoUse,
            Call::Put { key, .. } if oracle.peek(key).is_some() => Rule::PutAgain,
            Call::Remove(_) => Rule::Remove,
            Call::PopOldest if !is_last => Rule::Pop,
            Call::Get(_) if !is_last => Rule::GetIsAUse,
            _ => Rule::Order,
        });
        oracle.answer(call);
    }
    rules.into_iter().min().filter(|_| calls.len() <= MAX_TELLING_CALLS).unwrap_or(Rule::Order)
}

impl Rule {
    fn text(self) -> (&'static str, Option<&'static str>) {
        let leave_out = Some("If that call is a use by design, leave it out of the adapter.");
        match self {
            Self::Duplicate => ("A clone behaves exactly as its original would.", None),
            Self::CapacityZero => ("Capacity 0 holds nothing.", Some(ZERO)),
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

fn duty_text(duty: Duty) -> &'static str {
    match duty {
        Duty::LastValue => "A key has no value but the last one put.",
        Duty::StaysGone => {
            "A key that was removed, or reported missing, stays gone until it is put again."
        }
        Duty::Capacity => "A cache never holds more than its capacity.",
        Duty::Len => "len is the number of keys that can be found.",
        Duty::KeepsSomething => "An empty cache with room keeps a key that is put again and again.",
    }
}
