//! The duties of a plain cache in words, and the ways to bridge what is no bug.

use crate::drops::LEVELS_OFF;
use crate::failure::{Failure, MAX_TELLING_CALLS, Problem};
use crate::finding::Finding;
use crate::promises::Promises;
use crate::rule::{Bridge, Rule};
use crate::script::{Act, Answer, Call, Parameter, has_threads};

/// An empty cache of this capacity must keep a key that is stored this many times in a row. That
/// leaves room for shards, and for admission by chance.
pub const ROOMY: usize = 16;
pub const INSISTENT_PUTS: usize = 200;
/// A difference of policy shows within this many calls.
const MAX_CALLS_OF_A_POLICY: usize = 1000;

pub(super) const LAST_VALUE: &str = "A key has no value but the last one put.";
pub(super) const STAYS_GONE: &str =
    "A key that was removed, or reported missing, stays gone until it is put again.";
pub(super) const WITHIN_CAPACITY: &str = "A cache never holds more than its capacity.";
pub(super) const LEN: &str = "len is the number of keys that can be found.";
pub(super) const KEEPS_SOMETHING: &str =
    "An empty cache with room keeps a key that is put again and again.";
pub(super) const KEEPS_ALL: &str =
    "While all that it may hold fits, it loses and declines nothing.";
pub(super) const KEEPS_NEWEST: &str =
    "An entry is served until it expires, or is the one used longest ago in a full cache.";
pub(super) const ROOM: &str = "A cache has room for 75% of its capacity, whatever it has been \
    through. overfill puts over ten times the capacity in new keys, gets each twice, and counts \
    what can be found.";
pub(super) const EXPIRES: &str = "Nothing is served after its time.";
pub(super) const HEARS_ALL: &str = "The listener hears of each entry that was evicted or expired.";
pub(super) const HEARS_ONCE: &str =
    "The listener hears of an entry once, with its value, and never while that is still held.";
pub const LOADING: &str = "A hit runs no loader. A miss runs it once, gives what it gives, and \
    stores that unless it is nothing.";
const AFTER_THREADS: &str = "Once the threads have ended and the cache is settled, it holds no more \
    than its capacity, and len is the number of keys that can be found. join looks each key up to see.";
const RETURNS: &str = "Every call returns, promptly and without a panic.";

const ZERO: Bridge = Bridge {
    when: "it refuses this capacity or gives it another meaning",
    in_rust: "raise LEAST_CAPACITY",
    for_a_program: "raise --least-capacity",
};
const BACKGROUND: Bridge = Bridge {
    when: "it counts or evicts in the background",
    in_rust: "finish that work in `settle`",
    for_a_program: "finish that work when it is told to `settle`",
};
const SHARDS: Bridge = Bridge {
    when: "it holds more by design, as shards that round up do",
    in_rust: "say how many in `most_held`, and declare Policy::Any",
    for_a_program: "say how many with --most-held, and pass --policy any",
};
const LATE_PUT: Bridge =
    Bridge::alike("a put or a remove takes effect only later", "wait for it within that call");
const ROUGH_LEN: Bridge =
    Bridge::alike("its count is clamped or an estimate", "count its keys one by one");
const EXPIRING: Bridge = Bridge {
    when: "its entries expire",
    in_rust: "declare EXPIRY",
    for_a_program: "pass --expire-after-write or --expire-after-use",
};
const OTHER_LIFETIME: Bridge = Bridge {
    when: "its entries live for another time, or a get renews them otherwise",
    in_rust: "correct EXPIRY",
    for_a_program: "correct --expire-after-write or --expire-after-use",
};
const COARSE_CLOCK: Bridge = Bridge::alike(
    "its clock ticks more coarsely than once a millisecond",
    "give it a lifetime of 100 ticks or more, or a test clock that ticks once for each millisecond",
);
const PEEK_RENEWS: Bridge = Bridge {
    when: "a peek or a contains renews an entry by design",
    in_rust: "leave it out of the adapter",
    for_a_program: "answer \"not offered\" to it",
};
const TOO_SMALL: Bridge = Bridge { when: "it is not meant for so small a capacity", ..ZERO };
const KEEPS_OLD_VALUE: Bridge = Bridge::alike(
    "it keeps the old value or the new one when a put is too heavy",
    "remove the key instead of making that put",
);
const CHARGES_MORE: Bridge = Bridge::alike(
    "it charges more for an entry than its weight",
    "give it a weight that much less",
);
pub const ANY_POLICY: Bridge = Bridge {
    when: "it may decline a put or lose an entry while it has room, as a cache in shards does",
    in_rust: "declare Policy::Any",
    for_a_program: "pass --policy any",
};
pub const OTHER_ORDER: Bridge = Bridge {
    when: "it evicts in another order by design",
    in_rust: "declare Policy::AnyWhenFull or Policy::Any",
    for_a_program: "pass --policy any-when-full or --policy any",
};

impl Finding {
    /// Whether all that it shows is a wrong `len` after threads.
    #[doc(hidden)]
    pub fn is_miscount_after_threads(&self) -> bool {
        has_threads(self.calls())
            && match &self.failure().problem {
                Problem::Duty(WITHIN_CAPACITY, how) => how.starts_with("len is"),
                Problem::Duty(LEN, how) => how.contains("len "),
                _ => false,
            }
    }
}

/// For a policy that fixes no answer.
pub fn broken_duty(failure: &Failure, promises: &Promises) -> Rule {
    broken_rule(failure, promises, || Rule::plain(RETURNS))
}

/// `of_the_policy` is asked if an answer was not the one that the policy fixes.
pub fn broken_rule(
    failure @ Failure { calls, problem, .. }: &Failure,
    promises: &Promises,
    of_the_policy: impl FnOnce() -> Rule,
) -> Rule {
    let (last, capacities) = (&calls[calls.len() - 1], || calls.iter().filter_map(Call::capacity));
    let has_zero = capacities().any(|capacity| capacity == 0);
    let rule = |words, bridges: &[Bridge]| Rule { words, bridges: bridges.to_vec() };
    let mut rule = match problem {
        Problem::Duty(duty, _) | Problem::Drops(duty, _) => rule(
            duty,
            match *duty {
                WITHIN_CAPACITY => &[BACKGROUND, SHARDS],
                LEN => &[BACKGROUND, ROUGH_LEN],
                LAST_VALUE | STAYS_GONE => &[LATE_PUT],
                KEEPS_ALL => &[ANY_POLICY],
                KEEPS_NEWEST => &[OTHER_ORDER],
                ROOM if capacities().any(|capacity| capacity < ROOMY) => &[TOO_SMALL],
                HEARS_ALL | LEVELS_OFF => &[BACKGROUND],
                _ => &[],
            },
        ),
        Problem::Answer { .. } | Problem::State { .. } if last.verb.act == Act::Join => {
            rule(AFTER_THREADS, &[])
        }
        Problem::Answer { .. } if has_zero => rule("Capacity 0 holds nothing.", &[]),
        Problem::Answer { actual: Answer::Len(len), .. } if capacities().all(|it| *len > it) => {
            rule(WITHIN_CAPACITY, &[BACKGROUND, SHARDS])
        }
        Problem::Answer { .. } | Problem::State { .. } => {
            let mut rule = of_the_policy();
            rule.bridges.retain(|_| calls.len() <= MAX_CALLS_OF_A_POLICY);
            rule.bridges.splice(..0, (last.verb.act == Act::Count).then_some(BACKGROUND));
            rule
        }
        Problem::Broke(_) if last.is_new() || last.capacity() == Some(1) => rule(RETURNS, &[ZERO]),
        Problem::Broke(_) | Problem::Hung(_) => rule(RETURNS, &[]),
        Problem::Race { rule, .. } => return Rule::clone(rule),
    };
    if has_threads(calls) {
        // One thread would have shown a difference of design, and the script would have shrunk to that.
        rule.bridges.clear();
    } else if has_zero {
        rule.bridges = vec![ZERO];
    } else if matches!(problem, Problem::Duty(..) | Problem::Answer { .. }) {
        let has_weights =
            promises.is_weighted && ![EXPIRES, HEARS_ALL, HEARS_ONCE].contains(&rule.words);
        rule.bridges
            .extend(has_weights.then(|| for_weights(calls, promises, rule.words)).flatten());
        rule.bridges.extend(for_time(failure, promises, rule.words));
    }
    rule
}

fn for_weights(calls: &[Call], promises: &Promises, rule: &str) -> Option<Bridge> {
    let budget = calls.iter().filter_map(Call::capacity).min().unwrap_or(0) as u64;
    let mut values = calls.iter().filter_map(|call| call.number(Parameter::Value));
    match values.any(|value| promises.weight(value) > budget) {
        true => Some(KEEPS_OLD_VALUE),
        false => (![LAST_VALUE, STAYS_GONE, WITHIN_CAPACITY, LEN].contains(&rule))
            .then_some(CHARGES_MORE),
    }
}

/// An expiry that was not declared shows in a script that is long or was held up.
fn for_time(
    Failure { calls, is_fleeting, .. }: &Failure,
    promises: &Promises,
    rule: &str,
) -> Vec<Bridge> {
    let is_a_loss =
        ![LAST_VALUE, STAYS_GONE, WITHIN_CAPACITY, HEARS_ALL, HEARS_ONCE, LOADING].contains(&rule);
    let took_time =
        *is_fleeting || calls.len() > MAX_TELLING_CALLS || (rule == ROOM && calls.len() == 2);
    let has = |act| calls.iter().any(|call| call.verb.act == act);
    match promises.lifetime() {
        None if is_a_loss && took_time => vec![EXPIRING],
        Some(_) if is_a_loss && rule != ROOM && (took_time || has(Act::Wait)) => {
            let peek = (rule == EXPIRES && has(Act::Peek)).then_some(PEEK_RENEWS);
            peek.into_iter().chain([OTHER_LIFETIME, COARSE_CLOCK]).collect()
        }
        _ => Vec::new(),
    }
}
