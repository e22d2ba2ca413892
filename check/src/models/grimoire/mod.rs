//! The reference model of a Grimoire, and how its scripts are generated.

pub mod calls;
mod cases;
mod compare;
mod endings;
mod keys;
pub mod live;
pub mod names;
mod oracle;
pub(crate) mod rule;

use self::endings::{cast_all, drain};
use crate::judge::problem::Kind;
use crate::models::model::{InRust, Model};
use crate::models::promises::Promises;

pub const GRIMOIRE: Model = Model {
    table: calls::TABLE,
    keys: &keys::Names,
    least_capacity: 0,
    promises: Promises::NONE,
    may_hide_lost_room: false,
    checks_drops: false,
    may_allocate_ahead: false,
    keeps_lru_order: true,
    small_scripts: 1,
    state: |_| Box::<oracle::Oracle>::default(),
    answer_check: |model| Box::new(model.new_state()),
    spell_out: |_, _| None,
    compare_closely: Some(compare::with_oracle),
    cases: |_, most, bad_arguments| cases::all(most, bad_arguments),
    forget: endings::spend,
    end_phase: |_, _| (),
    end: drain,
    end_briefly: endings::evict_a_few,
    revealing_endings: &[cast_all, |it| drain(it, false), |it| drain(it, true)],
    broken_rule: |finding, _| match finding.problem.kind {
        Kind::Drops(rule) => rule,
        _ => rule::Topic::broken_by(finding).words(),
    },
    explanations: |_, _| Vec::new(),
    in_rust: InRust {
        trait_path: "grimoire_cache::Grimoire",
        checker: "check",
        stand_in: Some("grimoire_cache::Recommended"),
        statement: |call, answer, cache_type| Some(calls::statement(call, answer, cache_type)),
    },
};
