//! The models of `Policy::Any` and `Policy::AnyWhenFull`, which let the cache choose what to evict.

use super::lru::LRU;
use super::plain::calls::{PlainVerb, put, stored_keys};
use super::plain::contents::Guarantee;
use super::plain::duties::Duties;
use super::plain::explanations::explanations;
use super::plain::model::take_census;
use super::plain::rules::{INSISTENT_PUTS, ROOMY, broken_duty};
use crate::models::model::Model;
use crate::models::writer::ScriptWriter;
use crate::script::Key;
use crate::search::dice::Dice;

/// Scripts are generated as for an LRU cache, which is a fair guess at what such a cache holds.
pub(super) const ANY: Model = Model {
    keeps_lru_order: false,
    may_hide_lost_room: true,
    answer_check: |model| Box::new(Duties::new(model, Guarantee::Nothing)),
    end_phase,
    end,
    end_briefly: |script, _| end(script, true),
    broken_rule: broken_duty,
    ..LRU
};

pub(super) const ANY_WHEN_FULL: Model =
    Model { answer_check: |model| Box::new(Duties::new(model, Guarantee::WhileAllFit)), ..ANY };

/// Adds the design differences that could explain a finding, whatever the policy.
pub(super) fn with_explanations(model: Model) -> Model {
    let explanations = |model: &Model, finding: &_| {
        explanations(
            model,
            finding,
            [ANY_WHEN_FULL, ANY].map(|it| Model { answer_check: it.answer_check, ..*model }),
        )
    };
    Model { explanations, ..model }
}

fn end_phase(script: &mut ScriptWriter, dice: &mut Dice) {
    // Looking up every key takes as many calls as the script has so far.
    if script.calls.len() < 1000 && dice.one_in(4) {
        take_census(script, every_key_stored(script));
    }
}

/// Looks up every key. With `the_other`, it then empties the cache and puts one key many times, which the cache
/// must keep whatever came before.
fn end(script: &mut ScriptWriter, the_other: bool) {
    let keys = every_key_stored(script);
    take_census(script, keys.clone());
    if the_other && script.state.capacity() >= ROOMY {
        script.write_all(keys.into_iter().map(|key| PlainVerb::Remove.on(key)));
        let key = script.filler(Key::Number);
        script.write_all(vec![put(key.clone()); INSISTENT_PUTS]);
        script.write(PlainVerb::Remove.on(key));
    }
}

fn every_key_stored(script: &ScriptWriter) -> Vec<Key> {
    stored_keys(&script.calls).into_iter().map(Key::Number).collect()
}
