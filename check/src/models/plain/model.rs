//! The model of a plain cache, but for its policy.

use super::calls::{PlainVerb, TABLE, put, statement, stored_keys};
use super::duties::Duties;
use super::exact::{Eviction, Exact};
use super::keys::Numbers;
use super::rules::{INSISTENT_PUTS, ROOMY};
use super::{room, steady_use};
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
        owes_drops: true,
        may_allocate_ahead: true,
        keeps_lru_order: false,
        // Its small world is tiny, and says nothing of a policy's own state.
        small_scripts: 8,
        state: |promises| Box::new(Exact::<E>::new(promises, 0)),
        standard: |model| Box::new(Duties::exact(model, E::GUARANTEE)),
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
        bridges: |_, _| Vec::new(),
        in_rust: InRust {
            trait_path: "grimoire_check::PlainCache",
            checker: "check_plain",
            stand_in: None,
            statement,
        },
    }
}

/// A cache is settled before it is counted. The calls that follow the first `new` change nothing, but
/// tell how to judge it: whether it has work in the background, a listener and a test clock.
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
        Act::Overfill => Some(Box::new(room::spell_out(calls))),
        Act::SteadyUse => Some(Box::new(steady_use::spell_out(calls[calls.len() - 2].capacity()?))),
        Act::Join => {
            let lookups = stored_keys(calls).into_iter().map(|key| PlainVerb::Get.on(key));
            let count = [PlainVerb::Settle.bare(), PlainVerb::Len.bare()];
            Some(Box::new(count.clone().into_iter().chain(lookups).chain(count)))
        }
        _ => None,
    }
}

/// There is one for each way to store, which a cache that keeps nothing cannot pass.
fn cases(model: &Model, _: u64, _: bool) -> Vec<Case> {
    let case = |(name, verb): (_, PlainVerb)| {
        let mut calls = vec![Call::new(model.least_capacity.max(ROOMY))];
        calls.resize(1 + INSISTENT_PUTS, verb.call(1, [1, 0]));
        calls.push(PlainVerb::Get.on(1));
        (name, calls)
    };
    let ways = [
        ("it keeps what it is given", PlainVerb::Put),
        ("it keeps what it loads", PlainVerb::GetOrLoad),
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

/// Pushes out as many entries as fit, and looks for each when it should just have gone.
fn turn_over(script: &mut ScriptWriter) {
    script.write(PlainVerb::Len.bare());
    for _ in 0..script.state.capacity() {
        let victim = script.play(put(script.filler(Key::Number))).forgotten;
        script.write_all(victim.map(|key| PlainVerb::Get.on(key)));
    }
    script.write(PlainVerb::Len.bare());
}
