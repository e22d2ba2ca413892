//! A fuzzer's bytes as a script: three for each step. The first two also choose the cache.
//!
//! A step is a verb, a name and an argument. It makes one call or a bulk of them, and means the
//! same wherever it stands, so a small mutation makes a small change.

use compact_str::{CompactString, ToCompactString};

use crate::names::counted;
use crate::scribe::Scribe;
use crate::script::{Call, Dialect, Verb};
use crate::subject::{Mode, View};

const POWERS: [u64; 16] = [
    2,
    2,
    2,
    2,
    2,
    1,
    1,
    3,
    3,
    4,
    (1 << 32) + 1,
    1 << 53,
    (1 << 53) + 1,
    1 << 63,
    u64::MAX - 1,
    u64::MAX,
];
const CHARGES: [u64; 8] = [2, 1, 1, 3, 1 << 32, 1 << 20, (1 << 63) + 1, u64::MAX];
/// From this byte on, names come in pairs that differ in one letter among many.
const FIRST_PADDED: u8 = 176;
/// One input in this many is long, and one in this many large.
const LONG_ONE_IN: usize = 4093;
const LARGE_ONE_IN: usize = 199;
/// With a second byte below this, the cache starts full.
const STARTS_FULL_BELOW: u8 = 192;
const LEAST_STEPS: usize = 4;
const HUGE_CAPACITIES: [u64; 4] = [1 << 32, (1 << 32) + 1, 1 << 63, u64::MAX];

/// How far an input's bulk steps reach.
#[derive(Clone, Copy)]
struct Stretch {
    /// Multiplies the count of each bulk step.
    bulk: usize,
    /// Multiplies the capacity, and the ranges of names.
    spells: usize,
    /// Bulk steps stop once the script has this many calls.
    max_calls: usize,
}

impl Stretch {
    const USUAL: Self = Self { bulk: 1, spells: 1, max_calls: 64 };
    const LARGE: Self = Self { bulk: 80, spells: 24, max_calls: 1200 };
    const LONG: Self = Self { bulk: 40_000, spells: 1, max_calls: 70_000 };

    /// If one byte chose the stretch, every mutant of a long script would be long too, and they
    /// would soon take all the fuzzer's time. So a checksum of the whole input chooses.
    fn of(input: &[u8]) -> Self {
        let weighted = input.iter().zip(1_usize..).map(|(&byte, at)| usize::from(byte) * at);
        match weighted.fold(0, usize::wrapping_add) {
            // Not a remainder of 0, which the empty input has.
            checksum if checksum % LONG_ONE_IN == 1000 => Self::LONG,
            checksum if checksum % LARGE_ONE_IN == 100 => Self::LARGE,
            _ => Self::USUAL,
        }
    }
}

struct Decoder {
    scribe: Scribe,
    capacity: usize,
    stretch: Stretch,
    fresh_names: usize,
}

pub(super) fn decode(input: &[u8], dialect: Dialect) -> (Vec<Call>, Mode) {
    let ([size, start], stretch) = (padded(input), Stretch::of(input));
    let capacity = match capacity(size, stretch) {
        // Most plain caches allocate their capacity ahead.
        huge @ 1000.. if dialect.is_plain() => dialect.least_capacity() + huge % 2,
        capacity => capacity.max(dialect.least_capacity()),
    };
    let mut decoder =
        Decoder { scribe: Scribe::new(dialect, capacity), capacity, stretch, fresh_names: 0 };

    // libFuzzer lengthens its inputs slowly. So that a few bytes go far, three caches in four
    // start full, and the steps of a short input are repeated.
    if start < STARTS_FULL_BELOW {
        let charges = CHARGES[usize::from(start / 8 % 8)];
        decoder.range(0, usize::MAX, |name, _| dialect.store().call(name, POWERS[0], charges));
    }
    let steps = input.chunks(3);
    for step in steps.clone().cycle().take(steps.len().max(LEAST_STEPS)) {
        if dialect.is_plain() {
            decoder.plain_step(padded(step))
        } else {
            decoder.step(padded(step))
        }
    }
    if dialect.is_plain() {
        decoder.scribe.end(start % 2 == 0)
    } else {
        decoder.finish()
    }
    (decoder.scribe.calls, view(start, stretch).at_each_held())
}

/// Mostly under 8, sometimes tens or hundreds, and rarely huge.
fn capacity(byte: u8, stretch: Stretch) -> usize {
    match usize::from(byte) {
        size @ ..160 => (size + 2) % 8,
        size @ ..240 => (8 + size % 40) * stretch.spells / 2,
        size => usize::try_from(HUGE_CAPACITIES[size % 4]).unwrap_or(usize::MAX),
    }
}

fn view(byte: u8, stretch: Stretch) -> View {
    match byte % 8 {
        // With hundreds of spells, every call would compare hundreds of names.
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

/// Mostly one of a few short names. The others come in groups that a shortcut could confuse.
fn name(byte: u8) -> CompactString {
    let padded = |before: usize, after: usize| {
        let (front, back) = ("m".repeat(before), "m".repeat(after));
        [&*front, &counted(usize::from(byte % 2), 26), &back].concat().into()
    };
    match byte {
        ..96 => counted(usize::from(byte % 2), 26),
        96..FIRST_PADDED => counted(usize::from(byte % 8), 26),
        FIRST_PADDED..208 => padded(usize::from(byte - FIRST_PADDED) / 2 + 1, 0),
        208..224 => padded(33, 0),
        224..240 => padded(9, 9),
        240..248 => padded(0, 20),
        248.. => padded(257, 0),
    }
}

/// Mostly one of a few small keys. The others are alike in their low or their high bits.
fn key(byte: u8) -> CompactString {
    let small = u64::from(byte % 8);
    let key = match byte {
        ..96 => 1 + small % 3,
        96..208 => u64::from(byte % 16),
        208..240 => small << 32 | 1,
        240.. => u64::MAX - small,
    };
    key.to_compact_string()
}

impl Decoder {
    /// A call that the cache does not offer is passed over when it is played.
    fn plain_step(&mut self, [verb, who, argument]: [u8; 3]) {
        let count = (1 + usize::from(verb / 32)) * self.stretch.bulk;
        let (first, value) = (usize::from(who % 8), self.scribe.shares.calls);
        match verb % 32 {
            0..7 => self.scribe.write(Call::Put { key: key(who), value }),
            7..11 => self.scribe.write(Call::Get(key(who))),
            11..14 => self.scribe.write(Call::Remove(key(who))),
            14 => self.scribe.write(Call::Len),
            optional @ 15..22 => {
                let capacity = self.scribe.dialect.least_capacity()
                    + usize::from(argument % 12) * self.stretch.spells;
                let verb = Verb::OPTIONAL[usize::from(optional - 15)];
                self.scribe.write(verb.call(key(who), 1, capacity as u64));
            }
            22 | 23 => self.range(first, count, |key, at| Call::Put { key, value: value + at }),
            24 | 25 => self.range(first, count, |key, _| Call::Get(key)),
            26 => self.range(first, count, |key, _| Call::Remove(key)),
            27..30 => self.churn(count, 1, value),
            _ => self.repeat(count, 1 + first % 3),
        }
    }

    fn step(&mut self, [verb, who, argument]: [u8; 3]) {
        let power = POWERS[usize::from(argument % 16)];
        let charges = CHARGES[usize::from(argument / 16 % 8)];
        // The top bits of the verb give a bulk step its count.
        let count = (1 + usize::from(verb / 32)) * self.stretch.bulk;
        let first = usize::from(who % 8);
        match verb % 32 {
            0..6 => {
                self.scribe.write(Call::prepare(name(who), power, charges));
                // The other name of a confusable pair must not answer for it.
                self.scribe.write_all((who >= FIRST_PADDED).then(|| Call::Unbind(name(who ^ 1))));
            }
            6..10 => self.scribe.write(Call::Cast(name(who))),
            10..13 => self.scribe.write(Call::Bind(name(who))),
            13..16 => self.scribe.write(Call::Unbind(name(who))),
            16 => self.scribe.write(Call::Held),
            17..21 => self.range(0, usize::MAX, |name, _| Call::prepare(name, power, charges)),
            21 => self.range(first, count, |name, at| {
                Call::prepare(name, power.saturating_add(at * 7 % 11), charges)
            }),
            22 | 23 => self.range(first, count, |name, _| Call::Bind(name)),
            24 => self.range(first, count, |name, _| Call::Unbind(name)),
            25 | 26 => self.range(first, count, |name, _| Call::Cast(name)),
            27..30 => self.churn(count, power, charges),
            _ => self.repeat(count, 1 + first % 3),
        }
    }

    /// How many of `wanted` calls a bulk step may still make.
    fn allowed(&self, wanted: usize) -> usize {
        wanted.min(self.stretch.max_calls.saturating_sub(self.scribe.calls.len()))
    }

    /// The spells that fill the grimoire, or a few if it is huge.
    fn places(&self) -> usize {
        if self.capacity > 1000 { 8 * self.stretch.spells } else { self.capacity }
    }

    /// A call on each of `count` short names from `first`, within those that fill the grimoire.
    fn range(&mut self, first: usize, count: usize, call: impl Fn(CompactString, u64) -> Call) {
        for at in first..first + self.allowed(count.min(self.places())) {
            self.scribe.write(call(self.scribe.dialect.name(at), at as u64));
        }
    }

    /// Prepares of names never seen before.
    fn churn(&mut self, count: usize, power: u64, charges: u64) {
        let grows_without_end = self.places() < self.capacity;
        for _ in 0..self.allowed(if grows_without_end { count.min(8) } else { count }) {
            let name = self.fresh_name();
            self.scribe.write(self.scribe.dialect.store().call(name, power, charges));
        }
    }

    fn fresh_name(&mut self) -> CompactString {
        self.fresh_names += 1;
        self.scribe.dialect.name(1000 + self.fresh_names)
    }

    /// The last `period` calls, again and again.
    fn repeat(&mut self, count: usize, period: usize) {
        let Some(start @ 1..) = self.scribe.calls.len().checked_sub(period) else { return };
        if !self.scribe.calls[start..].iter().any(|call| call.verb().is_whole()) {
            for at in start..start + self.allowed(count * period) {
                self.scribe.write(self.scribe.calls[at].clone());
            }
        }
    }

    /// Looks at the state, then evicts and unbinds a few spells so that a wrong order shows.
    fn finish(&mut self) {
        self.scribe.write(Call::Held);
        for turn in 0..self.capacity.min(3) {
            let name = self.fresh_name();
            self.scribe.write(Call::prepare(name, u64::MAX, 1));
            self.scribe.write(Call::Unbind(counted(turn, 26)));
        }
        // Just too weak, if those have filled the grimoire.
        let name = self.fresh_name();
        self.scribe.write_all([Call::prepare(name, u64::MAX - 1, 1), Call::Held]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::script::to_text;

    #[test]
    fn a_few_bytes_are_one_step_and_one_changed_byte_changes_one_call() {
        let mut input = [17, 0, 0, 6, 1, 0, 10, 98, 0, 13, 0, 0];
        let script = to_text(&decode(&input, Dialect::Grimoire).0);
        let start = "new 3\nprepare a 2 2\nprepare b 2 2\nprepare c 2 2\nprepare a 2 2\nprepare b 2 2\nprepare c 2 2\ncast b\nbind c\nunbind a\n";
        assert!(script.starts_with(start), "{script}");
        input[4] = 0;
        assert_eq!(
            to_text(&decode(&input, Dialect::Grimoire).0),
            script.replace("cast b", "cast a")
        );
    }
}
