//! The model of a plain cache, but for its policy.

use super::calls::{PlainVerb, TABLE, put, statement};
use super::keys::Numbers;
use crate::failure::{Failure, Problem};
use crate::model::{Case, InRust, Model, Rule};
use crate::scribe::Scribe;
use crate::script::{Answer, Call, Key};
use crate::state::State;

/// An empty cache of this capacity must keep a key that is put this many times in a row. That leaves
/// room for shards, and for admission by chance or on second sight.
pub const ROOMY: usize = 16;
pub const INSISTENT_PUTS: usize = 200;

pub const WITHIN_CAPACITY: &str = "A cache never holds more than its capacity.";
const ZERO: &str = "If it refuses this capacity or gives it another meaning, raise LEAST_CAPACITY.";
const SOFT_BOUND: &str =
    "If its bound is soft by design, give it a share of the capacity in `new`.";

/// For a policy that gives the answers of `state`.
pub const fn plain(state: fn() -> Box<dyn State>, broken_rule: fn(&Failure) -> Rule) -> Model {
    Model {
        table: TABLE,
        keys: &Numbers,
        least_capacity: 1,
        may_allocate_ahead: true,
        keeps_lru_order: false,
        // Its small world is tiny, and says nothing of a policy's own state.
        small_scripts: 8,
        state,
        duties: None,
        compare_closely: None,
        cases,
        forget: |scribe, key| scribe.write(PlainVerb::Remove.on(key)),
        end_phase: |_, _| (),
        end: |it, the_other| {
            if the_other { turn_over(it) } else { take_census(it, it.state.keys()) }
        },
        end_briefly: |scribe, _| turn_over(scribe),
        revealing_endings: &[],
        broken_rule,
        in_rust: InRust {
            trait_path: "grimoire_check::PlainCache",
            checker: "check_plain",
            stand_in: None,
            statement,
        },
    }
}

/// There is one, which a cache that keeps nothing cannot pass.
fn cases(model: &Model, _: u64, _: bool) -> Vec<Case> {
    let mut calls = vec![Call::new(model.least_capacity.max(ROOMY))];
    calls.resize(1 + INSISTENT_PUTS, put(Key::Number(1)));
    calls.push(PlainVerb::Get.on(1));
    vec![("it keeps what it is given", calls)]
}

/// Looks up every key that may be held, between two calls of `len`.
pub fn take_census(scribe: &mut Scribe, keys: Vec<Key>) {
    scribe.write(PlainVerb::Len.bare());
    scribe.write_all(keys.into_iter().map(|key| PlainVerb::Get.on(key)));
    scribe.write(PlainVerb::Len.bare());
}

/// Pushes out as many entries as fit, and looks for each when it should just have gone.
fn turn_over(scribe: &mut Scribe) {
    for _ in 0..scribe.state.capacity() {
        let victim = scribe.play(put(scribe.filler(Key::Number))).forgotten;
        scribe.write_all(victim.map(|key| PlainVerb::Get.on(key)));
    }
    scribe.write(PlainVerb::Len.bare());
}

/// The rule that a failure breaks, unless that is a rule of the policy.
pub fn common_rule(Failure { calls, problem, .. }: &Failure) -> Option<Rule> {
    let capacities = || calls.iter().filter_map(Call::capacity);
    let zero = capacities().any(|capacity| capacity == 0).then_some(ZERO);
    let soft_bound = zero.or(Some(SOFT_BOUND));
    let (words, advice) = match problem {
        Problem::Duty(WITHIN_CAPACITY, _) => (WITHIN_CAPACITY, soft_bound),
        Problem::Duty(duty, _) => (*duty, zero),
        Problem::Answer { .. } if zero.is_some() => ("Capacity 0 holds nothing.", zero),
        Problem::Answer { actual: Answer::Len(len), .. } if capacities().all(|it| *len > it) => {
            (WITHIN_CAPACITY, soft_bound)
        }
        Problem::Answer { .. } => return None,
        _ => {
            let last = &calls[calls.len() - 1];
            let is_refused =
                (last.is_new() || last.capacity() == Some(1)) && *problem != Problem::Hung;
            let words = "Every call returns, promptly and without a panic.";
            (words, zero.or(is_refused.then_some(ZERO)))
        }
    };
    Some(Rule { words, advice })
}
