//! The rules that still apply once a key, a value or a loader has panicked inside a cache.
//!
//! The cache may have lost or leaked entries, and its later calls may panic or hang, as with a poisoned lock.
//! So this module checks only the values that the cache returns, and `drops` checks its drops.

use std::collections::{HashMap, HashSet};

use super::problem::{Kind, Problem};
use crate::api::hashers::LabHasher;
use crate::script::{Act, Answer, Call, Parameter};

const RIGHT_VALUES: &str = "After a panic in a key, a value or a loader, a cache may lose entries, but a \
    lookup must not return any value other than the last one put for that key.";

#[derive(Default)]
pub(super) struct Values {
    /// For each key, the last value stored, and those of the stores that have panicked since.
    possible: HashMap<u64, Vec<u64>, LabHasher>,
    /// A leaked entry may still be returned by a removal, with any value that its key has had.
    ever_stored: HashSet<(u64, u64), LabHasher>,
}

impl Values {
    /// The answer is `None` if the call did not run to its end.
    pub(super) fn follow(&mut self, call: &Call, answer: Option<&Answer>) {
        let key = call.key.number();
        match (call.verb.act, call.number(Parameter::Value), answer) {
            (.., Some(Answer::NotOffered | Answer::Loaded(_, 0))) => {}
            (_, Some(value), _) => {
                let possible = self.possible.entry(key).or_default();
                possible.retain(|_| answer.is_none());
                possible.push(value);
                self.ever_stored.insert((key, value));
            }
            (Act::Remove, _, Some(_)) => drop(self.possible.remove(&key)),
            (Act::Clear | Act::New, _, Some(_)) => self.possible.clear(),
            _ => {}
        }
    }

    /// Call this before `follow`.
    pub(super) fn judge(&self, call: &Call, answer: &Answer) -> Result<(), Problem> {
        let (key, value) = match *answer {
            Answer::Value(Some(value)) | Answer::Loaded(Some(value), 0) => {
                (call.key.number(), value)
            }
            Answer::Entry(Some(entry)) => entry,
            _ => return Ok(()),
        };
        let is_right = match call.verb.act {
            Act::Remove | Act::Pop => self.ever_stored.contains(&(key, value)),
            _ => self.possible.get(&key).is_some_and(|values| values.contains(&value)),
        };
        let how = || format!("key {key} has the value {value}, which is stale or was never put");
        if is_right { Ok(()) } else { Err(Kind::Duty(RIGHT_VALUES).saying(how())) }
    }
}
