//! All that the checker and the hunt know of a kind of cache. `models/` has the kinds.

use crate::dice::Dice;
use crate::failure::{Divergence, Failure, Mode, Reach, View};
use crate::keys::Keys;
use crate::limit::Limit;
use crate::player::Start;
use crate::referee::Referee;
use crate::scribe::Scribe;
use crate::script::{Answer, Call, Key, Table};
use crate::state::State;

#[derive(Clone, Copy)]
pub struct Model {
    pub table: Table,
    pub keys: &'static dyn Keys,
    pub least_capacity: usize,
    /// If so, it is never given a capacity that a script could not fill.
    pub(crate) may_allocate_ahead: bool,
    /// Whether it evicts the entry used longest ago, among equals. Then every answer is fixed, and
    /// the same in all such caches.
    pub keeps_lru_order: bool,
    /// How many times the usual share of the calls goes to the smallest swarm scripts.
    pub(crate) small_scripts: usize,

    /// Before the first `new`.
    pub(crate) state: fn() -> Box<dyn State>,
    /// What the answers are held to, if they need not be those of the state.
    pub(crate) duties: Option<fn() -> Referee>,
    /// If a cache in this process shows more than its answers, this compares it in any `View`.
    pub(crate) compare_closely: Option<Comparison>,

    /// Scripts with names, and no number above `most`. Only Rust can be handed `bad_arguments`.
    pub(crate) cases: fn(&Self, most: u64, bad_arguments: bool) -> Vec<Case>,
    /// Writes the calls that take an entry out, if it is held.
    pub forget: fn(&mut Scribe, Key),
    /// It may write a look at the cache.
    pub(crate) end_phase: fn(&mut Scribe, &mut Dice),
    /// Writes last calls that bring a wrong state out in the answers. The flag chooses one of two ways.
    pub(crate) end: fn(&mut Scribe, bool),
    /// The same for one of a million short scripts, which is compared in this view.
    pub(crate) end_briefly: fn(&mut Scribe, View),
    /// Endings to try on a failure that showed in the state, so that it shows in an answer.
    pub(crate) revealing_endings: &'static [fn(&mut Scribe)],

    pub(crate) broken_rule: fn(&Failure) -> Rule,
    pub(crate) in_rust: InRust,
}

pub type Case = (&'static str, Vec<Call>);

/// Plays a script on each of some caches, up to the first difference or the limit.
type Comparison = fn(&[&Start], &[Call], Mode, Limit) -> Result<Reach, Divergence>;

pub struct Rule {
    pub words: &'static str,
    /// What to do if the cache means to differ.
    pub advice: Option<&'static str>,
}

/// How a test to paste is written.
#[derive(Clone, Copy)]
pub struct InRust {
    pub trait_path: &'static str,
    /// The function of this crate that checks a type. With `_script`, it checks one script.
    pub checker: &'static str,
    /// The type to name if the failure is a foreign program's.
    pub stand_in: Option<&'static str>,
    /// A call on a type, with an assertion of its answer.
    pub statement: fn(&Call, Answer, &str) -> String,
}

impl Model {
    pub fn referee(&self) -> Referee {
        self.duties.map_or_else(|| Referee::new((self.state)()), |duties| duties())
    }

    /// Goes on with a script.
    pub fn scribe(&self, calls: &[Call]) -> Scribe {
        Scribe::after((self.state)(), calls)
    }

    /// The error says why such a cache cannot be given the call.
    pub fn admits(&self, call: &Call) -> Result<(), String> {
        let (table, least) = (self.table, self.least_capacity);
        if !call.verb.is_in(table) {
            Err(format!("`{call}` is for {}, and this is {}", call.verb.owner, table[0].owner))
        } else if call.capacity().is_some_and(|capacity| capacity < least) {
            Err(format!("`{call}` is below its least capacity, {least}"))
        } else {
            Ok(())
        }
    }
}
