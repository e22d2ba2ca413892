//! Builds the model of a plain cache from its eviction policy, with its named cases and script endings.

use super::calls::{PlainVerb, TABLE, put, statement, stored_keys};
use super::duties::Duties;
use super::exact::{Eviction, Exact};
use super::keys::Numbers;
use super::rules::{INSISTENT_PUTS, ROOMY};
use super::{overfill, steady_use};
use crate::api::finding::Finding;
use crate::models::model::{Calls, Case, InRust, Model};
use crate::models::promises::Promises;
use crate::models::writer::ScriptWriter;
use crate::script::{Act, Call, Key};

/// For a policy that chooses its victims as `E` does.
pub const fn plain<E: Eviction>(broken_rule: fn(&Finding, &Promises) -> &'static str) -> Model {
    Model {
        table: TABLE,
        keys: &Numbers,
        least_capacity: 1,
        promises: Promises::NONE,
        may_hide_lost_room: false,
        checks_drops: true,
        may_allocate_ahead: true,
        keeps_lru_order: false,
        // The exhaustive search has few states here, and does not cover a policy's own state.
        small_scripts: 8,
        state: |promises| Box::new(Exact::<E>::new(promises, 0)),
        answer_check: |model| Box::new(Duties::exact(model, E::GUARANTEE)),
        spell_out,
        compare_closely: None,
        cases,
        forget: |script, key| script.write(PlainVerb::Remove.on(key)),
        end_phase: |_, _| (),
        end: |it, the_other| {
            if the_other { turn_over(it) } else { take_census(it, it.state.keys()) }
        },
        end_briefly: |script, _| turn_over(script),
        revealing_endings: &[],
        broken_rule,
        explanations: |_, _| Vec::new(),
        in_rust: InRust {
            trait_path: "grimoire_check::PlainCache",
            checker: "check_plain",
            stand_in: None,
            statement,
        },
    }
}

/// A cache is settled before it is counted. The calls that follow the first `new` change nothing, but find out
/// whether the cache has background work, a listener and a test clock.
fn spell_out(model: &Model, calls: &[Call]) -> Option<Calls> {
    let last = calls.last()?;
    match last.verb.act {
        Act::New if calls.len() == 1 => {
            let wait = model.promises.lifetime().map(|_| PlainVerb::Wait.bare());
            let probes = Vec::from_iter(wait.into_iter().chain(model.tidying()));
            Some(Box::new([last.clone()].into_iter().chain(probes)))
        }
        Act::Count | Act::List | Act::Pop | Act::Hear => {
            Some(Box::new([PlainVerb::Settle.bare(), last.clone()].into_iter()))
        }
        Act::Overfill => Some(Box::new(overfill::spell_out(calls))),
        Act::SteadyUse => Some(Box::new(steady_use::spell_out(calls[calls.len() - 2].capacity()?))),
        Act::Join => {
            let lookups = stored_keys(calls).into_iter().map(|key| PlainVerb::Get.on(key));
            let count = [PlainVerb::Settle.bare(), PlainVerb::Len.bare()];
            Some(Box::new(count.clone().into_iter().chain(lookups).chain(count)))
        }
        _ => None,
    }
}

/// There is one case for each way to store a value. A cache that stores nothing cannot pass them.
fn cases(model: &Model, _: u64, _: bool) -> Vec<Case> {
    let case = |(name, verb): (_, PlainVerb)| {
        let mut calls = vec![Call::new(model.least_capacity.max(ROOMY))];
        calls.resize(1 + INSISTENT_PUTS, verb.call(1, [1, 0]));
        calls.push(PlainVerb::Get.on(1));
        (name, calls)
    };
    let ways = [
        ("put stores its value", PlainVerb::Put),
        ("get_or_load stores its value", PlainVerb::GetOrLoad),
        ("it keeps what it updates", PlainVerb::Update),
    ];
    ways.map(case).into()
}

/// Looks up every key that may be held, between two calls of `len`.
pub fn take_census(script: &mut ScriptWriter, keys: Vec<Key>) {
    script.write(PlainVerb::Len.bare());
    script.write_all(keys.into_iter().map(|key| PlainVerb::Get.on(key)));
    script.write(PlainVerb::Len.bare());
}

/// Inserts as many new keys as the capacity, and looks up each victim just after it should have been evicted.
fn turn_over(script: &mut ScriptWriter) {
    script.write(PlainVerb::Len.bare());
    for _ in 0..script.state.capacity() {
        let victim = script.play(put(script.filler(Key::Number))).forgotten;
        script.write_all(victim.map(|key| PlainVerb::Get.on(key)));
    }
    script.write(PlainVerb::Len.bare());
}
