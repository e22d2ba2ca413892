//! The model that is another cache: whatever that answers is right.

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
use crate::models::state::Standard;
use crate::script::{Act, Answer, Call};

const SAME: &str = "Both caches give the same answers. The expected one is the second cache's.";
const NO_CRASH: &str = "Neither cache crashes. `check_plain` on each tells which one did.";
const REPEATS: &str = "A cache can be compared only if it gives the same answers each time. This one \
    differs from itself, so it needs a fixed hasher, such as grimoire_check::LabHasher, and a fixed \
    seed for whatever else it leaves to chance.";

/// For comparing `New` with `Old`.
pub fn same_as<New: PlainCache, Old: PlainCache>() -> Model {
    Model {
        least_capacity: New::LEAST_CAPACITY.max(Old::LEAST_CAPACITY),
        promises: Promises { is_weighted: New::WEIGHTED || Old::WEIGHTED, ..promises::<New>() },
        may_hide_lost_room: false,
        owes_drops: false,
        standard: |model| {
            Box::new(Twin {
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

struct Twin {
    cache: Box<dyn LiveCache>,
    lists_in_order: bool,
    lifetime: Option<Duration>,
    born: Option<Span>,
}

impl Standard for Twin {
    fn judge(&mut self, call: &Call, actual: Answer, now: Span) -> Result<usize, Problem> {
        let born = *self.born.get_or_insert(now);
        choices::repeat_call();
        let expected = catching_panics(|| self.cache.answer(call));
        let expected =
            expected.map_err(|how| Kind::Broke.saying(format!("of the second cache, {how}")))?;
        let [expected, actual] = [expected, actual].map(|mut answer| {
            match &mut answer {
                Answer::Keys(keys) if !self.lists_in_order => keys.sort_unstable(),
                Answer::Entries(entries) => entries.sort_unstable(),
                _ => {}
            }
            answer
        });
        // On the real clock, an entry expires at another instant in each of the two.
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
