//! Splits a script for several threads into the calls of each thread, and validates it.
//!
//! After `new` come the first calls of the main thread. Each `thread` line begins the calls of another thread.
//! `join` runs those threads concurrently, and the main thread then continues.

use std::collections::HashSet;

use super::call::Call;
use super::verb::{Act, Parameter};

pub(crate) const MAX_THREADS: usize = 16;
const MAX_CALLS: usize = 20_000;

pub(crate) struct Threaded<'a> {
    pub(crate) first: &'a [Call],
    pub(crate) threads: Vec<&'a [Call]>,
    /// The place of `join`.
    pub(crate) join: usize,
}

/// Whether a script has `thread` or `join`.
pub fn has_threads(calls: &[Call]) -> bool {
    calls.iter().any(|call| call.verb.is_about_threads())
}

impl<'a> Threaded<'a> {
    /// The error says why the threads of such a script could not be judged.
    pub(crate) fn new(calls: &'a [Call]) -> Result<Self, String> {
        let join = calls.iter().position(|call| call.verb.act == Act::Join);
        let join = join.ok_or("a script with `thread` needs `join` after its last thread")?;
        let (before, after) = (&calls[1..join], &calls[join + 1..]);
        let mut parts = before.split(|call| call.verb.act == Act::Thread);
        let (first, threads) = (parts.next().unwrap_or_default(), Vec::from_iter(parts));
        let resizes = |calls: &&&[Call]| calls.iter().any(|call| call.verb.act == Act::Resize);

        let mut values = HashSet::new();
        let mut stored = before.iter().filter_map(|call| call.number(Parameter::Value));
        if let Some(call) = before.iter().find(|call| !call.verb.suits_threads()) {
            Err(format!("`{call}` cannot come before `join`"))
        } else if let Some(call) = after
            .iter()
            .find(|it| it.is_new() || it.verb.is_about_threads() || it.verb.act == Act::Panic)
        {
            Err(format!("`{call}` cannot come after `join`"))
        } else if let Some(value) = stored.find(|&value| !values.insert(value)) {
            Err(format!(
                "the value {value} is stored twice before `join`; each store needs its own value"
            ))
        } else if threads.iter().filter(resizes).count() > 1 {
            Err("only one thread may resize".to_owned())
        } else if threads.len() > MAX_THREADS || join > MAX_CALLS {
            Err(format!(
                "at most {MAX_THREADS} threads and {MAX_CALLS} calls may come before `join`"
            ))
        } else {
            Ok(Self { first, threads, join })
        }
    }
}
