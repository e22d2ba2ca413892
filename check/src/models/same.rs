//! The model that is another cache: whatever that answers is right.

use std::time::Duration;

use super::any::ANY;
use super::plain::cache::{PlainCache, promises};
use super::plain::player::start;
use super::policy::Policy;
use crate::clock::Span;
use crate::failure::Problem;
use crate::model::{InRust, Model};
use crate::panics::catching_panics;
use crate::player::Player;
use crate::promises::Promises;
use crate::rule::{Bridge, Rule};
use crate::script::{Act, Answer, Call};
use crate::state::Standard;

const SAME: &str = "Both caches give the same answers. The expected one is the second cache's.";
const REPEATS: &str = "A cache can be compared only if it gives the same answers each time. This one \
    differs from itself, so it needs a fixed hasher, such as grimoire_check::LabHasher, and a fixed \
    seed for whatever else it leaves to chance.";
const ON_PURPOSE: Bridge = Bridge::alike(
    "an optional call has changed on purpose",
    "leave it out of one of the two adapters",
);

/// For comparing `New` with `Old`.
pub fn same_as<New: PlainCache, Old: PlainCache>() -> Model {
    Model {
        least_capacity: New::LEAST_CAPACITY.max(Old::LEAST_CAPACITY),
        promises: Promises { is_weighted: New::WEIGHTED || Old::WEIGHTED, ..promises::<New>() },
        may_hide_lost_room: false,
        owes_drops: false,
        standard: |model| {
            Box::new(Twin {
                player: start::<Old>()(),
                lists_in_order: New::POLICY == Policy::Lru && Old::POLICY == Policy::Lru,
                lifetime: model.promises.lifetime(),
                born: None,
            })
        },
        broken_rule: |failure, _| {
            let has_optional = failure.calls.iter().any(|call| call.verb.is_optional);
            let may_be_meant = has_optional && matches!(failure.problem, Problem::Answer { .. });
            Rule { words: SAME, bridges: Vec::from_iter(may_be_meant.then_some(ON_PURPOSE)) }
        },
        in_rust: InRust { checker: "check_same", ..ANY.in_rust },
        ..ANY
    }
}

/// For comparing a cache with itself.
pub fn repeatable<C: PlainCache>() -> Model {
    Model { broken_rule: |_, _| Rule::plain(REPEATS), ..same_as::<C, C>() }
}

struct Twin {
    player: Box<dyn Player>,
    lists_in_order: bool,
    lifetime: Option<Duration>,
    born: Option<Span>,
}

impl Standard for Twin {
    fn judge(&mut self, call: &Call, actual: Answer, now: Span) -> Result<usize, Problem> {
        let born = *self.born.get_or_insert(now);
        let expected = catching_panics(|| self.player.answer(call));
        let expected =
            expected.map_err(|how| Problem::Broke(format!("of the second cache, {how}")))?;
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
            _ if expected != actual => Err(Problem::Answer { expected, actual }),
            Answer::Len(len) => Ok(len),
            _ => Ok(0),
        }
    }

    fn pass_over(&mut self, call: &Call) {
        if call.verb.act == Act::Settle {
            self.player.answer(call);
        }
    }
}
