//! The policies that leave the choice of a victim to the cache.

use super::lru::LRU;
use super::plain::calls::{PlainVerb, put, stored_keys};
use super::plain::duties::Duties;
use super::plain::ledger::Guarantee;
use super::plain::model::take_census;
use super::plain::rules::{INSISTENT_PUTS, ROOMY, broken_duty};
use crate::dice::Dice;
use crate::model::Model;
use crate::scribe::Scribe;
use crate::script::Key;

/// Its scripts are written as for an LRU cache, which is a fair guess at what it holds.
pub(super) const ANY: Model = Model {
    keeps_lru_order: false,
    may_hide_lost_room: true,
    standard: |model| Box::new(Duties::new(model, Guarantee::Nothing)),
    end_phase,
    end,
    end_briefly: |scribe, _| end(scribe, true),
    broken_rule: broken_duty,
    ..LRU
};

pub(super) const ANY_WHEN_FULL: Model =
    Model { standard: |model| Box::new(Duties::new(model, Guarantee::WhileAllFit)), ..ANY };

fn end_phase(scribe: &mut Scribe, dice: &mut Dice) {
    // A census is as long as the script so far.
    if scribe.calls.len() < 1000 && dice.one_in(4) {
        take_census(scribe, every_key_stored(scribe));
    }
}

/// The other ending empties the cache and insists on one key, which it must keep whatever it has
/// been through.
fn end(scribe: &mut Scribe, the_other: bool) {
    let keys = every_key_stored(scribe);
    take_census(scribe, keys.clone());
    if the_other && scribe.state.capacity() >= ROOMY {
        scribe.write_all(keys.into_iter().map(|key| PlainVerb::Remove.on(key)));
        let key = scribe.filler(Key::Number);
        scribe.write_all(vec![put(key.clone()); INSISTENT_PUTS]);
        scribe.write(PlainVerb::Remove.on(key));
    }
}

fn every_key_stored(scribe: &Scribe) -> Vec<Key> {
    stored_keys(&scribe.calls).into_iter().map(Key::Number).collect()
}
