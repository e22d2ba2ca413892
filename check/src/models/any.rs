//! The policies that leave the choice of a victim to the cache.

use super::lru::LRU;
use super::plain::bridges::bridges;
use super::plain::calls::{PlainVerb, put, stored_keys};
use super::plain::duties::Duties;
use super::plain::ledger::Guarantee;
use super::plain::model::take_census;
use super::plain::rules::{INSISTENT_PUTS, ROOMY, broken_duty};
use crate::models::model::Model;
use crate::models::writer::ScriptWriter;
use crate::script::Key;
use crate::search::dice::Dice;

/// Its scripts are written as for an LRU cache, which is a fair guess at what it holds.
pub(super) const ANY: Model = Model {
    keeps_lru_order: false,
    may_hide_lost_room: true,
    standard: |model| Box::new(Duties::new(model, Guarantee::Nothing)),
    end_phase,
    end,
    end_briefly: |script, _| end(script, true),
    broken_rule: broken_duty,
    ..LRU
};

pub(super) const ANY_WHEN_FULL: Model =
    Model { standard: |model| Box::new(Duties::new(model, Guarantee::WhileAllFit)), ..ANY };

/// What could explain a finding of a plain cache, whatever its policy.
pub(super) fn with_bridges(model: Model) -> Model {
    let bridges = |model: &Model, finding: &_| {
        bridges(
            model,
            finding,
            [ANY_WHEN_FULL, ANY].map(|it| Model { standard: it.standard, ..*model }),
        )
    };
    Model { bridges, ..model }
}

fn end_phase(script: &mut ScriptWriter, dice: &mut Dice) {
    // A census is as long as the script so far.
    if script.calls.len() < 1000 && dice.one_in(4) {
        take_census(script, every_key_stored(script));
    }
}

/// The other ending empties the cache and insists on one key, which it must keep whatever it has
/// been through.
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
