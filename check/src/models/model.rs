//! `Model`: everything that the check, and the search for slow calls, know about one kind of cache.

use crate::api::finding::Finding;
use crate::judge::limit::Limit;
use crate::judge::live::Start;
use crate::judge::mode::{Mode, Reach, View};
use crate::models::keys::Keys;
use crate::models::promises::Promises;
use crate::models::state::{AnswerCheck, State};
use crate::models::writer::ScriptWriter;
use crate::script::{Act, Answer, Call, Key, Parameter, Table, Threaded, Verbs, has_threads};
use crate::search::dice::Dice;

#[derive(Clone, Copy)]
pub struct Model {
    pub table: Table,
    pub keys: &'static dyn Keys,
    pub least_capacity: usize,
    pub promises: Promises,
    /// If true, the cache is never given a capacity too large for a script to fill.
    pub(crate) may_allocate_ahead: bool,
    /// Whether the cache evicts the least recently used entry, among equal priorities. Then every call has
    /// exactly one right answer.
    pub keeps_lru_order: bool,
    /// If true, the cache could lose capacity without a wrong answer, so some scripts end with `overfill`.
    pub(crate) may_hide_lost_room: bool,
    /// Whether the `Tracked` keys and values in the cache are counted.
    pub(crate) checks_drops: bool,
    /// A factor on the share of the calls that goes to the smallest random scripts.
    pub(crate) small_scripts: usize,

    pub(crate) state: fn(Promises) -> Box<dyn State>,
    pub(crate) answer_check: fn(&Self) -> Box<dyn AnswerCheck>,
    /// The calls that the last line of a script expands to. `None` if the line runs as it is.
    pub(crate) spell_out: fn(&Self, &[Call]) -> Option<Calls>,
    /// For a cache in this process that exposes its state: the function that compares it in any `View`.
    pub(crate) compare_closely: Option<Comparison>,

    /// The named test cases, with no number above `most`. Only a cache in Rust can be given `bad_arguments`.
    pub(crate) cases: fn(&Self, most: u64, bad_arguments: bool) -> Vec<Case>,
    /// Writes the calls that take an entry out, if it is held.
    pub forget: fn(&mut ScriptWriter, Key),
    /// Runs after each phase of a random script, and may add calls that inspect the cache.
    pub(crate) end_phase: fn(&mut ScriptWriter, &mut Dice),
    /// Appends calls that make a wrong state show in the answers. The flag chooses one of two endings.
    pub(crate) end: fn(&mut ScriptWriter, bool),
    /// A short form of `end`, for the million scripts of the exhaustive search.
    pub(crate) end_briefly: fn(&mut ScriptWriter, View),
    /// Endings to try on a finding that showed only in the state, so that it shows in an answer.
    pub(crate) revealing_endings: &'static [fn(&mut ScriptWriter)],

    pub(crate) broken_rule: fn(&Finding, &Promises) -> &'static str,
    /// The differences of design that could explain a finding, for the shrinker to try in turn.
    pub(crate) explanations: fn(&Self, &Finding) -> Vec<Explanation>,
    pub(crate) in_rust: InRust,
}

pub type Case = (&'static str, Vec<Call>);

/// Runs a script on each of some caches, up to the first difference or the limit.
type Comparison = fn(&[&Start], &[Call], Mode, Limit) -> Result<Reach, Finding>;

pub type Calls = Box<dyn Iterator<Item = Call>>;

/// At a smaller capacity, a shard could be too small for its share of the keys of `steady_use`.
pub(crate) const LEAST_FOR_STEADY_USE: usize = 256;

/// No script gives a cache that may allocate ahead a larger capacity.
pub(crate) const MAX_FILLED_CAPACITY: usize = 300_000;

/// A design difference that might explain a finding. Its remedy is suggested if the cache passes `calls` under
/// `model`.
pub struct Explanation {
    pub(crate) remedy: Remedy,
    pub(crate) model: Model,
    pub(crate) calls: Vec<Call>,
}

/// What to change in the adapter, or on the command line, if the cache differs by design.
pub struct Remedy {
    /// The condition, which is printed after "If".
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
    /// The type to use in the test if the finding came from an external program.
    pub stand_in: Option<&'static str>,
    /// A call on a type, with an assertion of its answer, if that can be written in a line.
    pub statement: fn(&Call, Answer, &str) -> Option<String>,
}

impl Model {
    /// Before the first `new`.
    pub(crate) fn new_state(&self) -> Box<dyn State> {
        (self.state)(self.promises)
    }

    /// Whether the check has to sleep for a cache that offers these calls, because it has no test clock.
    pub(crate) fn sleeps(&self, offered: &Verbs) -> bool {
        self.promises.can_be_waited_out() && offered.doing(Act::Wait).is_none()
    }

    /// The call that does this, if the table has one.
    pub(crate) fn call_to(&self, act: Act) -> Option<Call> {
        self.table.iter().find(|verb| verb.act == act).map(|verb| Call::on(verb, Key::NONE))
    }

    /// The calls that make a cache finish its background work, and drain its eviction listener.
    pub fn tidying(&self) -> impl Iterator<Item = Call> {
        [Act::Settle, Act::Hear].into_iter().filter_map(|act| self.call_to(act))
    }

    /// A writer that continues a script.
    pub fn writer(&self, calls: &[Call]) -> ScriptWriter {
        ScriptWriter::after(self.new_state(), calls)
    }

    /// Checks that this kind of cache can be given the call. The error says why not.
    pub fn admits(&self, call: &Call) -> Result<(), String> {
        let (table, least) = (self.table, self.least_capacity);
        if !call.verb.is_in(table) {
            Err(format!("`{call}` is for {}, and this is {}", call.verb.owner, table[0].owner))
        } else if call.verb.is_about_threads() && self.promises.sharing.is_none() {
            Err(format!("`{call}` is for a cache that threads share"))
        } else if call.verb.act == Act::Panic && !self.promises.survives_panics {
            Err(format!("`{call}` needs a PlainCache in Rust whose SURVIVES_PANICS is true"))
        } else if !call.verb.via.is_empty() && !self.promises.has_choices {
            Err(format!("`{call}` uses `via`, which works only for a PlainCache in Rust"))
        } else if call.capacity().is_some_and(|capacity| capacity < least) {
            Err(format!("`{call}` is below the cache's least capacity, {least}"))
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
                "`steady_use` must directly follow a `new` with a capacity of {LEAST_FOR_STEADY_USE} or more"
            ));
        }
        let fills = |call: &&Call| matches!(call.verb.act, Act::Overfill | Act::SteadyUse);
        match calls.iter().filter(|_| is_huge).find(fills) {
            Some(call) => {
                Err(format!("`{call}` needs a capacity of at most {MAX_FILLED_CAPACITY}"))
            }
            None if has_threads(calls) => Threaded::new(calls).map(drop),
            None => Ok(()),
        }
    }
}
