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

pub trait Model: Send + Sync {
    fn table(&self) -> Table;

    fn keys(&self) -> &'static dyn Keys;

    fn least_capacity(&self) -> usize;

    /// If so, it is never given a capacity that a script could not fill.
    fn may_allocate_ahead(&self) -> bool;

    /// Whether it evicts the entry used longest ago, among equals. Then every answer is fixed, and
    /// the same in all such caches.
    fn keeps_lru_order(&self) -> bool;

    /// Before the first `new`.
    fn state(&self) -> Box<dyn State>;

    /// For a cache that shows only its answers.
    fn referee(&self) -> Referee {
        Referee::new(self.state())
    }

    /// Those in which a cache in this process can be compared, the plainest first.
    fn views(&self) -> &'static [View] {
        &[View::Answers]
    }

    /// Plays a script on each of some caches in this process, up to the first difference or the limit.
    fn compare(
        &self,
        starts: &[&Start],
        calls: &[Call],
        _: Mode,
        limit: Limit,
    ) -> Result<Reach, Divergence> {
        starts.iter().try_fold(Reach::default(), |_, it| self.referee().watch(it, calls, limit))
    }

    /// Scripts with names, and no number above `most`. Only Rust can be handed `bad_arguments`.
    fn cases(&self, most: u64, bad_arguments: bool) -> Vec<(&'static str, Vec<Call>)>;

    /// Writes the calls that take an entry out, if it is held.
    fn forget(&self, scribe: &mut Scribe, key: Key);

    /// It may write a look at the cache.
    fn end_phase(&self, _: &mut Scribe, _: &mut Dice) {}

    /// Writes last calls that bring a wrong state out in the answers. Where there are two ways,
    /// `the_other` chooses.
    fn end(&self, scribe: &mut Scribe, the_other: bool);

    /// The same for one of a million short scripts, which is compared in `view`.
    fn end_briefly(&self, scribe: &mut Scribe, _: View) {
        self.end(scribe, true);
    }

    /// Endings to try on a failure that showed in the state, so that it shows in an answer.
    fn revealing_endings(&self) -> &'static [fn(&mut Scribe)] {
        &[]
    }

    fn broken_rule(&self, failure: &Failure) -> Rule;

    fn in_rust(&self) -> InRust;
}

pub struct Rule {
    pub words: &'static str,
    /// What to do if the cache means to differ.
    pub advice: Option<&'static str>,
}

/// How a test to paste is written.
pub struct InRust {
    pub trait_path: &'static str,
    /// The function of this crate that checks a type. With `_script`, it checks one script.
    pub checker: &'static str,
    /// The type to name if the failure is a foreign program's.
    pub stand_in: Option<&'static str>,
    /// A call on a type, with an assertion of its answer.
    pub statement: fn(&Call, Answer, &str) -> String,
}

impl dyn Model + '_ {
    /// Goes on with a script.
    pub fn scribe(&self, calls: &[Call]) -> Scribe {
        Scribe::after(self.state(), calls)
    }

    /// The error says why such a cache cannot be given the call.
    pub fn admits(&self, call: &Call) -> Result<(), String> {
        let (table, least) = (self.table(), self.least_capacity());
        if !call.verb.is_in(table) {
            Err(format!("`{call}` is for {}, and this is {}", call.verb.owner, table[0].owner))
        } else if call.capacity().is_some_and(|capacity| capacity < least) {
            Err(format!("`{call}` is below its least capacity, {least}"))
        } else {
            Ok(())
        }
    }
}
