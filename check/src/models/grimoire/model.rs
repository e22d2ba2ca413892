//! The parts of the model, put together.

use super::calls::{GrimoireVerb, TABLE, prepare, statement};
use super::keys::Names;
use super::oracle::Oracle;
use super::rule::Topic;
use super::{cases, compare, endings};
use crate::failure::{Divergence, Failure, Mode, Reach, View};
use crate::keys::Keys;
use crate::limit::Limit;
use crate::model::{InRust, Model, Rule};
use crate::player::Start;
use crate::scribe::Scribe;
use crate::script::{Call, Key, Table};
use crate::state::State;

pub struct GrimoireModel;

impl Model for GrimoireModel {
    fn table(&self) -> Table {
        TABLE
    }

    fn keys(&self) -> &'static dyn Keys {
        &Names
    }

    fn least_capacity(&self) -> usize {
        0
    }

    fn may_allocate_ahead(&self) -> bool {
        false
    }

    fn keeps_lru_order(&self) -> bool {
        true
    }

    fn state(&self) -> Box<dyn State> {
        Box::<Oracle>::default()
    }

    fn views(&self) -> &'static [View] {
        &[View::Answers, View::State, View::Cloned, View::Colliding]
    }

    fn compare(
        &self,
        starts: &[&Start],
        calls: &[Call],
        mode: Mode,
        limit: Limit,
    ) -> Result<Reach, Divergence> {
        compare::with_oracle(starts, calls, mode, limit)
    }

    fn cases(&self, most: u64, bad_arguments: bool) -> Vec<(&'static str, Vec<Call>)> {
        cases::all(most, bad_arguments)
    }

    /// It spends the last charge.
    fn forget(&self, scribe: &mut Scribe, name: Key) {
        if let Some(spell) = scribe.state.peek(&name) {
            scribe.write_all([prepare(name.clone(), spell.power, 1), GrimoireVerb::Cast.on(name)]);
        }
    }

    fn end(&self, scribe: &mut Scribe, the_other: bool) {
        endings::drain(scribe, the_other);
    }

    fn end_briefly(&self, scribe: &mut Scribe, view: View) {
        endings::evict_a_few(scribe, view);
    }

    fn revealing_endings(&self) -> &'static [fn(&mut Scribe)] {
        &[endings::cast_all, |it| endings::drain(it, false), |it| endings::drain(it, true)]
    }

    fn broken_rule(&self, failure: &Failure) -> Rule {
        Rule { words: Topic::broken_by(failure).text(), advice: None }
    }

    fn in_rust(&self) -> InRust {
        let stand_in = Some("grimoire_cache::Recommended");
        InRust { trait_path: "grimoire_cache::Grimoire", checker: "check", stand_in, statement }
    }
}
