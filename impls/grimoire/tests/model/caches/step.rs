//! Decodes a few input bytes into one method call on a range of keys, so that a short input can fill a
//! large cache.

use arbitrary::{Result, Unstructured};

use super::model::Entry;

const PRIORITIES: [u64; 8] = [0, 0, 0, 1, 2, 3, u64::MAX - 1, u64::MAX];
pub(super) const CAPACITIES: [u64; 12] = [2, 0, 1, 3, 4, 7, 8, 15, 33, 100, 300, u64::MAX];
pub(super) const WEIGHTS: [u64; 8] = [1, 1, 0, 2, 5, 40, u64::MAX / 2, u64::MAX];

pub(super) struct Step {
    pub(super) verb: Verb,
    pub(super) entries: Vec<Entry>,
    /// The new capacity or budget, if the verb is `Resize`.
    pub(super) limit: u64,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Verb {
    Offer,
    Put,
    Push,
    Extend,
    FailToFill,
    Fill,
    FillByRef,
    PeekMut,
    RemoveEntry,
    Get,
    GetMut,
    Pin,
    Unpin,
    SetPriority,
    Remove,
    PopCandidate,
    // The verbs below are called once, and not for a range of keys.
    Resize,
    Retain,
    Clone,
    SaveAndRestore,
    Reserve,
    ShrinkToFit,
    Clear,
    IterMut,
    Drain,
}

/// The more often a verb is listed, the more often it is drawn.
#[rustfmt::skip]
const VERBS: [Verb; 47] = {
    use Verb::*;
    [
        Offer, Offer, Offer, Offer, Offer, Offer, Offer, Offer, Put, Put, Push, Push, Extend,
        FailToFill, Fill, Fill, FillByRef, FillByRef, PeekMut, RemoveEntry, Get, Get, Get, GetMut,
        GetMut, GetMut, Pin, Pin, Pin, Unpin, Unpin, Unpin, SetPriority, SetPriority, SetPriority,
        Remove, Remove, PopCandidate, Resize, Retain, Clone, SaveAndRestore, Reserve, ShrinkToFit,
        Clear, IterMut, Drain,
    ]
};

pub(super) fn step(input: &mut Unstructured<'_>, last_key: u16, weights: &[u64]) -> Result<Step> {
    let (verb, first) = (*input.choose(&VERBS)?, input.int_in_range(0..=last_key)?);
    let (priority, weight) = (*input.choose(&PRIORITIES)?, *input.choose(weights)?);
    let run =
        if verb < Verb::Resize && input.ratio(1, 8)? { input.int_in_range(1..=64)? } else { 1 };
    // No two entries get the same value.
    let entries = (0..run).map(|at| {
        let (key, value) = ((first + at) % (last_key + 1), 64 * input.len() as u32 + u32::from(at));
        Entry { key, value, priority, pinned: false, weight }
    });
    Ok(Step { verb, entries: entries.collect(), limit: CAPACITIES[usize::from(first) % 12] })
}
