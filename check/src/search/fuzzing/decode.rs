//! Decodes a fuzzer's bytes into a script. Every three bytes are one step, and the first two bytes also
//! choose the capacity and how the cache starts.
//!
//! A step is a move, a key and an argument. It makes one call or many, and means the same wherever it
//! stands, so a small mutation of the input makes a small change to the script.

use crate::judge::mode::{Mode, View};
use crate::models::model::Model;
use crate::models::promises::weighing;
use crate::models::writer::ScriptWriter;
use crate::script::{Act, Call, Key, Parameter, Verb, Verbs};

#[rustfmt::skip]
const POWERS: [u64; 16] = [
    2, 2, 2, 2, 2, 1, 1, 3, 3, 4, (1 << 32) + 1, 1 << 53, (1 << 53) + 1, 1 << 63, u64::MAX - 1, u64::MAX,
];
const CHARGES: [u64; 8] = [2, 1, 1, 3, 1 << 32, 1 << 20, (1 << 63) + 1, u64::MAX];
const WEIGHTS: [u32; 16] = [1, 1, 1, 1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 8, 20, u32::MAX];
/// From this byte on, keys come in pairs that are much alike.
const FIRST_PAIRED: u8 = 176;
/// One input in this many is long, and one in this many large. Each kind then gets about a third of the time.
const LONG_ONE_IN: usize = 1021;
const LARGE_ONE_IN: usize = 37;
/// With a second byte below this, the cache starts full.
const STARTS_FULL_BELOW: u8 = 192;
/// With a second byte that is a multiple of this, a cache that may hide lost room is overfilled.
const OVERFILLED_ONE_IN: u8 = 7;
/// On the real clock, an input waits no more often than this.
const MOST_SLEEPS: usize = 4;
const LEAST_STEPS: usize = 4;
const HUGE_CAPACITIES: [u64; 4] = [1 << 32, (1 << 32) + 1, 1 << 63, u64::MAX];

/// How far an input's bulk steps reach.
#[derive(Clone, Copy)]
struct Stretch {
    /// Multiplies the count of each bulk step.
    bulk: usize,
    /// Multiplies the capacity, and the ranges of keys.
    entries: usize,
    /// Bulk steps stop once the script has this many calls.
    max_calls: usize,
}

impl Stretch {
    const USUAL: Self = Self { bulk: 1, entries: 1, max_calls: 64 };
    const LARGE: Self = Self { bulk: 80, entries: 24, max_calls: 1200 };
    const LONG: Self = Self { bulk: 40_000, entries: 1, max_calls: 70_000 };

    /// If one byte chose the stretch, every mutant of a long script would be long too, and they
    /// would soon take all the fuzzer's time. So a checksum of the whole input chooses.
    fn of(input: &[u8]) -> Self {
        match checksum(input) {
            // Not a remainder of 0, which the empty input has.
            checksum if checksum % LONG_ONE_IN == 1000 => Self::LONG,
            checksum if checksum % LARGE_ONE_IN == 20 => Self::LARGE,
            _ => Self::USUAL,
        }
    }
}

fn checksum(input: &[u8]) -> usize {
    let weighted = input.iter().zip(1_usize..).map(|(&byte, at)| usize::from(byte) * at);
    weighted.fold(0, usize::wrapping_add)
}

#[derive(Clone, Copy)]
enum Move {
    One(&'static Verb),
    /// On a few of the plainest keys.
    Range(&'static Verb),
    Refill,
    Churn,
    Repeat,
}

/// The more often a move is listed, the more bytes choose it.
fn moves(verbs: &Verbs) -> Vec<Move> {
    let singles = verbs.iter().map(|&verb| match verb.act {
        Act::Store if verb == verbs.store() => (Move::One(verb), 6),
        Act::Fetch | Act::Wait => (Move::One(verb), 4),
        Act::Store | Act::Settle => (Move::One(verb), 2),
        Act::Pin | Act::Unpin | Act::Remove => (Move::One(verb), 3),
        _ => (Move::One(verb), 1),
    });
    let ranges =
        [(Act::Store, 1), (Act::Pin, 2), (Act::Unpin, 1), (Act::Remove, 1), (Act::Fetch, 2)]
            .into_iter()
            .filter_map(|(act, weight)| Some((Move::Range(verbs.doing(act)?), weight)));
    let all = singles
        .chain([(Move::Refill, 4)])
        .chain(ranges)
        .chain([(Move::Churn, 3), (Move::Repeat, 2)]);
    all.flat_map(|(it, weight)| std::iter::repeat_n(it, weight)).collect()
}

struct Decoder<'a> {
    model: &'a Model,
    verbs: Verbs,
    script: ScriptWriter,
    capacity: usize,
    stretch: Stretch,
    fresh_keys: usize,
    waits: Vec<u64>,
    waits_left: usize,
}

pub(super) fn decode(input: &[u8], model: &Model, offered: &Verbs) -> (Vec<Call>, Mode) {
    let ([size, start], stretch) = (padded(input), Stretch::of(input));
    let capacity = match capacity(size, stretch) {
        huge @ 1000.. if model.may_allocate_ahead => model.least_capacity + huge % 2,
        capacity => capacity.max(model.least_capacity),
    };
    let (mut verbs, script) = (offered.clone(), model.writer(&[Call::new(capacity)]));
    let (waits, mut waits_left) = (model.promises.waits(!model.sleeps(offered)), usize::MAX);
    if model.sleeps(offered) {
        verbs.0.extend(model.call_to(Act::Wait).map(|wait| wait.verb));
        // The longer a wait is, the fewer inputs have any, so that the fuzzer keeps its pace.
        let may_wait = checksum(input).is_multiple_of(waits[0] as usize);
        waits_left = if may_wait { MOST_SLEEPS } else { 0 };
    }
    let moves = moves(&verbs);
    let mut decoder =
        Decoder { model, verbs, script, capacity, stretch, fresh_keys: 0, waits, waits_left };

    // libFuzzer lengthens its inputs slowly. So that a few bytes go far, three caches in four
    // start full, and the steps of a short input are repeated.
    if start < STARTS_FULL_BELOW {
        decoder.step(Move::Refill, 0, 0, start / 8 % 8 * 16);
    }
    let steps = input.chunks(3);
    for step in steps.clone().cycle().take(steps.len().max(LEAST_STEPS)) {
        let [choice, who, argument] = padded(step);
        // What the choice of a move leaves of its byte gives a bulk step its count.
        let (count, at) =
            (1 + usize::from(choice) / moves.len(), usize::from(choice) % moves.len());
        decoder.step(moves[at], count * stretch.bulk, who, argument);
    }
    let view = Some(view(start, stretch)).filter(|_| model.compare_closely.is_some());
    let view = view.unwrap_or(View::Answers);
    let mut script = decoder.script;
    match view {
        _ if model.may_hide_lost_room && start % OVERFILLED_ONE_IN == 0 => {
            script.write_all(model.call_to(Act::Overfill));
        }
        View::Answers => (model.end)(&mut script, start % 2 == 0),
        _ => (model.end_briefly)(&mut script, view),
    }
    script.write_all(offered.doing(Act::Hear).map(|verb| Call::on(verb, Key::NONE)));
    // Looking closely slows a Grimoire down, and hardly a plain cache.
    let mode = if model.compare_closely.is_some() { view.at_each_held() } else { view.closely() };
    (script.calls, mode.rolling(u16::from_le_bytes([size, start]).into(), capacity))
}

/// Mostly under 8, sometimes tens or hundreds, and rarely huge.
fn capacity(byte: u8, stretch: Stretch) -> usize {
    match usize::from(byte) {
        size @ ..160 => (size + 2) % 8,
        size @ ..240 => (8 + size % 40) * stretch.entries / 2,
        size => usize::try_from(HUGE_CAPACITIES[size % 4]).unwrap_or(usize::MAX),
    }
}

fn view(byte: u8, stretch: Stretch) -> View {
    match byte % 8 {
        // With hundreds of entries, every call would compare hundreds of keys.
        7 if stretch.bulk == 1 => View::Colliding,
        6 => View::Cloned,
        5 => View::Answers,
        _ => View::State,
    }
}

/// The first bytes, with zeros for those that are missing.
fn padded<const N: usize>(bytes: &[u8]) -> [u8; N] {
    std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0))
}

impl Decoder<'_> {
    fn step(&mut self, choice: Move, count: usize, who: u8, argument: u8) {
        let (keys, store, first) = (self.model.keys, self.verbs.store(), usize::from(who % 8));
        match choice {
            Move::One(verb) => {
                self.write(verb, keys.of_byte(who), argument, 0);
                // The other key of a pair must not answer for it.
                let probe =
                    self.verbs.doing(Act::Unpin).filter(|_| verb == store && who >= FIRST_PAIRED);
                self.script.write_all(probe.map(|verb| Call::on(verb, keys.of_byte(who ^ 1))));
            }
            Move::Range(verb) => {
                for at in first..first + self.allowed(count.min(self.places())) {
                    self.write(verb, keys.plainest(at), argument, at as u64 * 7 % 11);
                }
            }
            Move::Refill => {
                for at in 0..self.allowed(self.places()) {
                    self.write(store, keys.plainest(at), argument, 0);
                }
            }
            Move::Churn => {
                let grows_without_end = self.places() < self.capacity;
                let keyed = self.verbs.iter().filter(|verb| verb.takes_a_key());
                let verb = keyed.copied().nth(usize::from(who / 16).saturating_sub(8));
                let verb = verb.unwrap_or(store);
                for _ in 0..self.allowed(if grows_without_end { count.min(8) } else { count }) {
                    self.fresh_keys += 1;
                    self.write(verb, keys.plainest(1000 + self.fresh_keys), argument, 0);
                }
            }
            Move::Repeat => self.repeat(count, 1 + first % 3),
        }
    }

    fn write(&mut self, verb: &'static Verb, key: Key, argument: u8, extra_power: u64) {
        if verb.act == Act::Wait {
            let Some(left) = self.waits_left.checked_sub(1) else { return };
            self.waits_left = left;
        }
        let (argument, mark) = (usize::from(argument), self.script.calls.len());
        let call = Call::with(verb, key, |parameter| match parameter {
            Parameter::Power => POWERS[argument % 16].saturating_add(extra_power),
            Parameter::Charges => CHARGES[argument / 16 % 8],
            Parameter::Capacity => {
                (self.model.least_capacity + argument % 12 * self.stretch.entries) as u64
            }
            Parameter::Milliseconds => self.waits[argument % self.waits.len()],
            _ if self.model.promises.is_weighted => weighing(WEIGHTS[argument % 16], mark),
            _ => mark as u64,
        });
        self.script.write(call);
    }

    /// How many of `wanted` calls a bulk step may still make.
    fn allowed(&self, wanted: usize) -> usize {
        wanted.min(self.stretch.max_calls.saturating_sub(self.script.calls.len()))
    }

    /// The entries that fill the cache, or a few if it is huge.
    fn places(&self) -> usize {
        if self.capacity > 1000 { 8 * self.stretch.entries } else { self.capacity }
    }

    /// The last `period` calls, again and again.
    fn repeat(&mut self, count: usize, period: usize) {
        let Some(start @ 1..) = self.script.calls.len().checked_sub(period) else { return };
        if !self.script.calls[start..].iter().any(|call| call.verb.is_whole()) {
            for at in start..start + self.allowed(count * period) {
                self.script.write(self.script.calls[at].clone());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::models::grimoire::GRIMOIRE;
    use crate::script::to_text;

    #[test]
    fn a_few_bytes_are_one_step_and_one_changed_byte_changes_one_call() {
        let mut input = [17, 0, 0, 6, 1, 0, 10, 98, 0, 13, 0, 0];
        let verbs = Verbs::all(GRIMOIRE.table);
        let script = to_text(&decode(&input, &GRIMOIRE, &verbs).0);
        let start = "new 3\nprepare a 2 2\nprepare b 2 2\nprepare c 2 2\nprepare a 2 2\nprepare b 2 2\nprepare c 2 2\ncast b\nbind c\nunbind a\n";
        assert!(script.starts_with(start), "{script}");
        input[4] = 0;
        let changed = to_text(&decode(&input, &GRIMOIRE, &verbs).0);
        assert_eq!(changed, script.replace("cast b", "cast a"));
    }
}
