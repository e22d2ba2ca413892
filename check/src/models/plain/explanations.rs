//! The intended design differences that could explain a finding, each with a script that tests the explanation.

use std::time::Duration;

use super::calls::{PlainVerb, put};
use super::rules::{ROOM, ROOMY, USES_COUNT};
use crate::api::finding::{Finding, MAX_TELLING_CALLS};
use crate::judge::problem::Kind;
use crate::models::model::{Explanation, MAX_FILLED_CAPACITY, Model, Remedy};
use crate::models::promises::{Expiry, Promises};
use crate::script::{Act, Call, Parameter, has_threads};

/// A difference of policy shows within this many calls.
const MAX_CALLS_OF_A_POLICY: usize = 1000;
/// The TTLs to try, in milliseconds, for a cache that has declared no expiry.
const LIFETIMES: [u64; 8] = [1, 2, 5, 10, 20, 50, 100, 200];

const fn remedy(when: &'static str, in_rust: &'static str, for_a_program: &'static str) -> Remedy {
    Remedy { when, in_rust, for_a_program }
}

const TOO_SMALL: Remedy = remedy(
    "the cache does not support so small a capacity",
    "raise LEAST_CAPACITY",
    "raise --least-capacity",
);
const LOOK_IS_A_USE: Remedy = remedy(
    "peek or contains is meant to count as a use of the entry",
    "leave that call out of the adapter",
    "answer \"not offered\" to that call",
);
const PUT_IS_NO_USE: Remedy = remedy(
    "a put of a cached key is not meant to count as a use",
    "make the adapter follow each put with a get",
    "make the program follow each put with a get",
);
const KEEPS_OLD_VALUE: Remedy = remedy(
    "the cache is meant to keep a value when a put is heavier than the whole budget",
    "remove the key instead of making that put",
    "remove the key instead of making that put",
);
const OTHER_ORDER: Remedy = remedy(
    "the cache is meant to evict in another order",
    "declare Policy::AnyWhenFull",
    "pass --policy any-when-full",
);
const DECLINES: Remedy = remedy(
    "the cache may decline a put or evict before it is full, as a sharded cache does",
    "declare Policy::Any",
    "pass --policy any",
);
const SHARDS: Remedy = remedy(
    "the cache is meant to exceed its capacity, as when shards round their size up",
    "give its true limit in `most_held`, and declare Policy::Any",
    "give its true limit with --most-held, and pass --policy any",
);
const IGNORES_USES: Remedy = remedy(
    "the cache is meant to ignore hits on a new entry, as FIFO, random eviction and the original 2Q do",
    "set USES_COUNT to false",
    "pass --ignores-uses",
);
const EXPIRES: Remedy = remedy(
    "the cache's entries are meant to expire",
    "declare EXPIRY",
    "pass --expire-after-write or --expire-after-use",
);
const OTHER_RENEWAL: Remedy = remedy(
    "you declared the wrong kind of expiry (whether or not a get restarts the TTL)",
    "swap AfterWrite and AfterUse in EXPIRY",
    "swap --expire-after-write and --expire-after-use",
);

/// The narrowest explanation comes first. `loosened` is the same model under `AnyWhenFull` and under `Any`.
pub(crate) fn explanations(
    model: &Model,
    finding: &Finding,
    loosened: [Model; 2],
) -> Vec<Explanation> {
    let (calls, kind, promises) = (&finding.calls, finding.problem.kind, model.promises);
    // If the failure needs a race, a `via` or a panic, the cache is right without it, so its design is not the
    // cause.
    let is_special = |call: &Call| !call.verb.via.is_empty() || call.verb.act == Act::Panic;
    if has_threads(calls) || calls.iter().any(is_special) {
        return Vec::new();
    }
    let mut explanations = Vec::new();
    let mut add = |is_due: bool, remedy, model: Model, calls: Vec<Call>| {
        explanations.extend(is_due.then_some(Explanation { remedy, model, calls }));
    };
    let mapped =
        |change: &dyn Fn(&Call) -> Vec<Call>| Vec::from_iter(calls.iter().flat_map(change));
    let with_gets = |after: fn(&Call) -> bool| {
        mapped(&|it| {
            [it.clone()]
                .into_iter()
                .chain(after(it).then(|| PlainVerb::Get.on(it.key.clone())))
                .collect()
        })
    };
    let (last, capacities) = (&calls[calls.len() - 1], calls.iter().filter_map(Call::capacity));
    let (least, most) = (capacities.clone().min().unwrap_or(0), capacities.max().unwrap_or(0));

    let raised = match kind {
        Kind::Duty(ROOM) => ROOMY,
        Kind::Broke if last.capacity() == Some(least) && least < ROOMY => (2 * least).max(1),
        _ => 1,
    };
    let larger =
        mapped(&|call| vec![call.changed(Parameter::Capacity, |it| it.max(raised as u64))]);
    add(least < raised, TOO_SMALL, *model, larger);
    if !matches!(kind, Kind::Answer { .. } | Kind::State | Kind::Duty(_)) {
        return explanations;
    }

    // If the cache counts a peek as a use, a get after each peek makes the model agree.
    let looks = with_gets(|call| call.verb.act == Act::Peek);
    add(
        looks.len() > calls.len() + usize::from(last.verb.act == Act::Peek),
        LOOK_IS_A_USE,
        *model,
        looks,
    );
    let stores = || calls.iter().filter(|call| call.verb.act == Act::Store);
    let is_short = calls.len() <= MAX_TELLING_CALLS;
    let puts_again =
        is_short && stores().any(|it| stores().filter(|other| other.key == it.key).count() > 1);
    add(
        puts_again && model.keeps_lru_order,
        PUT_IS_NO_USE,
        *model,
        with_gets(|it| it.verb.act == Act::Store),
    );
    let is_too_heavy = |call: &Call| {
        promises.is_weighted
            && call.number(Parameter::Value).is_some_and(|it| promises.weight(it) > least as u64)
    };
    let lighter = mapped(&|it| {
        vec![if is_too_heavy(it) { PlainVerb::Remove.on(it.key.clone()) } else { it.clone() }]
    });
    add(calls.iter().any(is_too_heavy), KEEPS_OLD_VALUE, *model, lighter);

    let promising = |model: Model, promises| Model { promises, ..model };
    let ignoring_uses = promising(*model, Promises { uses_count: false, ..promises });
    add(kind == Kind::Duty(USES_COUNT), IGNORES_USES, ignoring_uses, calls.clone());

    // A different policy shows in the basic calls. A looser policy allows so much that it must also pass an
    // overfill.
    let is_usual = |call: &Call| {
        !call.verb.is_optional || matches!(call.verb.act, Act::List | Act::Pop | Act::Peek)
    };
    let may_be_a_policy = calls.len() <= MAX_CALLS_OF_A_POLICY
        && most <= MAX_FILLED_CAPACITY
        && calls.iter().all(is_usual);
    let overfilled = [&calls[..], &[PlainVerb::Overfill.bare()]].concat();
    let [when_full, any] = loosened;
    let sharded = promising(any, Promises { most_held: &|it| 2 * it + 64, ..promises });
    for (remedy, looser) in [(OTHER_ORDER, when_full), (DECLINES, any), (SHARDS, sharded)] {
        add(may_be_a_policy && kind != Kind::Duty(ROOM), remedy, looser, overfilled.clone());
    }

    let expiring = |expiry| promising(*model, Promises { expiry, ..promises });
    let has_waits = calls.iter().any(|call| call.verb.act == Act::Wait);
    match promises.expiry {
        Expiry::AfterWrite(it) => {
            add(has_waits, OTHER_RENEWAL, expiring(Expiry::AfterUse(it)), calls.clone())
        }
        Expiry::AfterUse(it) => {
            add(has_waits, OTHER_RENEWAL, expiring(Expiry::AfterWrite(it)), calls.clone())
        }
        // An undeclared expiry shows in a script that takes time. The cache must also be seen to expire an
        // entry.
        Expiry::Never => {
            let takes_time = !is_short || last.verb.stands_for_many() || !finding.is_minimal();
            for lifetime in LIFETIMES {
                let (start, wait) = (
                    Call::new(least.max(ROOMY)),
                    PlainVerb::Wait.call(0, [5 * lifetime / 2 + 2, 0]),
                );
                let expiry = [start, put(1.into()), wait, PlainVerb::Get.on(1)];
                let model = expiring(Expiry::AfterWrite(Duration::from_millis(lifetime)));
                add(takes_time, EXPIRES, model, [&expiry, &calls[..]].concat());
            }
        }
    }
    explanations
}
