//! All that the checker and the hunt know of a kind of cache.

use crate::api::finding::Finding;
use crate::judge::limit::Limit;
use crate::judge::live::Start;
use crate::judge::mode::{Mode, Reach, View};
use crate::models::keys::Keys;
use crate::models::promises::Promises;
use crate::models::state::{Standard, State};
use crate::models::writer::ScriptWriter;
use crate::script::{Act, Answer, Call, Key, Parameter, Table, Threaded, Verbs, has_threads};
use crate::search::dice::Dice;

#[derive(Clone, Copy)]
pub struct Model {
    pub table: Table,
    pub keys: &'static dyn Keys,
    pub least_capacity: usize,
    pub promises: Promises,
    /// If so, it is never given a capacity that a script could not fill.
    pub(crate) may_allocate_ahead: bool,
    /// Whether it evicts the entry used longest ago, among equals. Then every answer is fixed, and
    /// the same in all such caches.
    pub keeps_lru_order: bool,
    /// If so, right answers do not show that it still has its room, and scripts end with `overfill`.
    pub(crate) may_hide_lost_room: bool,
    /// Whether the `Tracked` that it is given are counted.
    pub(crate) owes_drops: bool,
    /// How many times the usual share of the calls goes to the smallest swarm scripts.
    pub(crate) small_scripts: usize,

    pub(crate) state: fn(Promises) -> Box<dyn State>,
    pub(crate) standard: fn(&Self) -> Box<dyn Standard>,
    /// The calls that the last of a script stands for, unless it is played as it is.
    pub(crate) spell_out: fn(&Self, &[Call]) -> Option<Calls>,
    /// If a cache in this process shows more than its answers, this compares it in any `View`.
    pub(crate) compare_closely: Option<Comparison>,

    /// Scripts with names, and no number above `most`. Only Rust can be handed `bad_arguments`.
    pub(crate) cases: fn(&Self, most: u64, bad_arguments: bool) -> Vec<Case>,
    /// Writes the calls that take an entry out, if it is held.
    pub forget: fn(&mut ScriptWriter, Key),
    /// It may write a look at the cache.
    pub(crate) end_phase: fn(&mut ScriptWriter, &mut Dice),
    /// Writes last calls that bring a wrong state out in the answers. The flag chooses one of two ways.
    pub(crate) end: fn(&mut ScriptWriter, bool),
    /// The same for one of a million short scripts, which is compared in this view.
    pub(crate) end_briefly: fn(&mut ScriptWriter, View),
    /// Endings to try on a finding that showed in the state, so that it shows in an answer.
    pub(crate) revealing_endings: &'static [fn(&mut ScriptWriter)],

    pub(crate) broken_rule: fn(&Finding, &Promises) -> &'static str,
    /// The differences of design that could explain a finding, for the shrinker to try in turn.
    pub(crate) bridges: fn(&Self, &Finding) -> Vec<Bridge>,
    pub(crate) in_rust: InRust,
}

pub type Case = (&'static str, Vec<Call>);

/// Plays a script on each of some caches, up to the first difference or the limit.
type Comparison = fn(&[&Start], &[Call], Mode, Limit) -> Result<Reach, Finding>;

pub type Calls = Box<dyn Iterator<Item = Call>>;

/// With less room, a shard could be too small for its share of the keys of `steady_use`.
pub(crate) const LEAST_FOR_STEADY_USE: usize = 256;

/// No script gives a cache that may allocate ahead a larger capacity.
pub(crate) const MAX_FILLED_CAPACITY: usize = 300_000;

/// A remedy holds if the cache passes these calls under this model.
pub struct Bridge {
    pub(crate) remedy: Remedy,
    pub(crate) model: Model,
    pub(crate) calls: Vec<Call>,
}

/// What to do if a cache means to differ.
pub struct Remedy {
    /// It follows "If".
    pub(crate) when: &'static str,
    pub(crate) in_rust: &'static str,
    pub(crate) for_a_program: &'static str,
}

/// How a test to paste is written.
#[derive(Clone, Copy)]
pub struct InRust {
    pub trait_path: &'static str,
    /// The function of this crate that checks a type. With `_script`, it checks one script.
    pub checker: &'static str,
    /// The type to name if the finding is a foreign program's.
    pub stand_in: Option<&'static str>,
    /// A call on a type, with an assertion of its answer, if that can be written in a line.
    pub statement: fn(&Call, Answer, &str) -> Option<String>,
}

impl Model {
    /// Before the first `new`.
    pub(crate) fn new_state(&self) -> Box<dyn State> {
        (self.state)(self.promises)
    }

    /// Whether a cache that offers these verbs is made to wait by sleeping.
    pub(crate) fn sleeps(&self, offered: &Verbs) -> bool {
        self.promises.can_be_waited_out() && offered.doing(Act::Wait).is_none()
    }

    /// The call that does this, if the table has one.
    pub(crate) fn call_to(&self, act: Act) -> Option<Call> {
        self.table.iter().find(|verb| verb.act == act).map(|verb| Call::on(verb, Key::NONE))
    }

    /// The calls that have a cache finish its work, and hand over what its listener has collected.
    pub fn tidying(&self) -> impl Iterator<Item = Call> {
        [Act::Settle, Act::Hear].into_iter().filter_map(|act| self.call_to(act))
    }

    /// Goes on with a script.
    pub fn writer(&self, calls: &[Call]) -> ScriptWriter {
        ScriptWriter::after(self.new_state(), calls)
    }

    /// The error says why such a cache cannot be given the call.
    pub fn admits(&self, call: &Call) -> Result<(), String> {
        let (table, least) = (self.table, self.least_capacity);
        if !call.verb.is_in(table) {
            Err(format!("`{call}` is for {}, and this is {}", call.verb.owner, table[0].owner))
        } else if call.verb.is_about_threads() && self.promises.sharing.is_none() {
            Err(format!("`{call}` is for a cache that threads share"))
        } else if call.verb.act == Act::Panic && !self.promises.survives_panics {
            Err(format!("`{call}` is for a plain cache in Rust that keeps SURVIVES_PANICS"))
        } else if !call.verb.via.is_empty() && !self.promises.has_choices {
            Err(format!("`{call}` has a `via`, which is for a plain cache in Rust"))
        } else if call.capacity().is_some_and(|capacity| capacity < least) {
            Err(format!("`{call}` is below its least capacity, {least}"))
        } else if call.number(Parameter::Value).is_some_and(|it| self.promises.weight(it) == 0) {
            Err(format!("`{call}` gives a weighted cache an entry of weight 0"))
        } else {
            Ok(())
        }
    }

    /// The same for a whole script.
    pub fn admits_all(&self, calls: &[Call]) -> Result<(), String> {
        let is_huge = calls.iter().any(|call| call.capacity() > Some(MAX_FILLED_CAPACITY));
        calls.iter().try_for_each(|call| self.admits(call))?;
        let is_roomy_start =
            |call: &Call| call.is_new() && call.capacity() >= Some(LEAST_FOR_STEADY_USE);
        if calls.windows(2).any(|it| it[1].verb.act == Act::SteadyUse && !is_roomy_start(&it[0])) {
            return Err(format!(
                "`steady_use` must follow a `new` of {LEAST_FOR_STEADY_USE} or more"
            ));
        }
        let fills = |call: &&Call| matches!(call.verb.act, Act::Overfill | Act::SteadyUse);
        match calls.iter().filter(|_| is_huge).find(fills) {
            Some(call) => Err(format!("`{call}` takes capacities up to {MAX_FILLED_CAPACITY}")),
            None if has_threads(calls) => Threaded::new(calls).map(drop),
            None => Ok(()),
        }
    }
}
