//! The model for `check_same`, in which a second cache supplies the expected answers.

use std::time::Duration;

use super::any::ANY;
use super::plain::live::start;
use super::policy::Policy;
use crate::api::cache::{PlainCache, promises};
use crate::judge::choices;
use crate::judge::clock::Span;
use crate::judge::live::LiveCache;
use crate::judge::panics::catching_panics;
use crate::judge::problem::{Kind, Problem};
use crate::models::model::{InRust, Model};
use crate::models::promises::Promises;
use crate::models::state::AnswerCheck;
use crate::script::{Act, Answer, Call};

const SAME: &str =
    "Both caches must give the same answers. The expected answer is that of the second cache.";
const NO_CRASH: &str =
    "Neither cache may crash. Run `check_plain` on each to learn which one crashed.";
const REPEATS: &str = "Only deterministic caches can be compared. Two instances of this cache gave different \
    answers, so it needs a fixed hasher, such as grimoire_check::LabHasher, and a fixed seed for any other \
    randomness.";

/// For comparing `New` with `Old`.
pub fn same_as<New: PlainCache, Old: PlainCache>() -> Model {
    Model {
        least_capacity: New::LEAST_CAPACITY.max(Old::LEAST_CAPACITY),
        promises: Promises { is_weighted: New::WEIGHTED || Old::WEIGHTED, ..promises::<New>() },
        may_hide_lost_room: false,
        checks_drops: false,
        answer_check: |model| {
            Box::new(SecondCache {
                cache: start::<Old>()(),
                lists_in_order: New::POLICY == Policy::Lru && Old::POLICY == Policy::Lru,
                lifetime: model.promises.lifetime(),
                born: None,
            })
        },
        broken_rule: |it, _| if it.problem.kind == Kind::Crashed { NO_CRASH } else { SAME },
        in_rust: InRust { checker: "check_same", ..ANY.in_rust },
        ..ANY
    }
}

/// For comparing a cache with itself.
pub fn repeatable<C: PlainCache>() -> Model {
    Model { broken_rule: |_, _| REPEATS, ..same_as::<C, C>() }
}

struct SecondCache {
    cache: Box<dyn LiveCache>,
    lists_in_order: bool,
    lifetime: Option<Duration>,
    born: Option<Span>,
}

impl AnswerCheck for SecondCache {
    fn judge(&mut self, call: &Call, actual: Answer, now: Span) -> Result<usize, Problem> {
        let born = *self.born.get_or_insert(now);
        choices::repeat_call();
        let expected = catching_panics(|| self.cache.answer(call));
        let expected =
            expected.map_err(|how| Kind::Broke.saying(format!("in the second cache, {how}")))?;
        let [expected, actual] = [expected, actual].map(|mut answer| {
            match &mut answer {
                Answer::Keys(keys) if !self.lists_in_order => keys.sort_unstable(),
                Answer::Entries(entries) => entries.sort_unstable(),
                _ => {}
            }
            answer
        });
        // On the real clock, an entry expires at a different instant in each of the two caches.
        let is_open = !now.is_exact()
            && self.lifetime.is_some_and(|lifetime| born.may_have_expired(lifetime, now));
        match actual {
            _ if is_open || call.verb.act == Act::Settle => Ok(0),
            _ if expected != actual => Err(Problem::answer(&expected, &actual)),
            Answer::Len(len) => Ok(len),
            _ => Ok(0),
        }
    }

    fn pass_over(&mut self, call: &Call) {
        if call.verb.act == Act::Settle {
            self.cache.answer(call);
        }
    }
}
