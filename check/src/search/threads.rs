//! Generates random scripts for several threads. They use few keys, so that the threads collide.

use crate::models::model::Model;
use crate::models::promises::weighing;
use crate::script::{Act, Call, Key, Parameter, Verb, Verbs};
use crate::search::dice::Dice;

const MOST_CALLS_OF_A_THREAD: usize = 150;
/// With this capacity, nothing is evicted.
const ROOMY: usize = 512;

/// How a thread chooses its keys.
#[derive(Clone, Copy)]
enum KeyChoice {
    /// At random, among so many.
    Among(usize),
    /// The threads go through the same new keys, with so many calls on each, and so miss them together.
    InStep(usize),
}

struct Writer<'a> {
    dice: Dice,
    model: &'a Model,
    capacity: usize,
    calls: Vec<Call>,
}

pub(crate) fn script(mut dice: Dice, model: &Model, verbs: &Verbs) -> Vec<Call> {
    let capacity = dice.pick(&[1, 2, 2, 3, 4, 8, 16, 40, ROOMY, ROOMY]).max(model.least_capacity);
    let keys = dice.pick(&[1, 1, 2, 3, 4, capacity.min(40) + 1, 2 * capacity.min(40)]);
    let walk =
        if dice.one_in(3) { KeyChoice::InStep(1 + dice.below(4)) } else { KeyChoice::Among(keys) };
    let (threads, length) =
        (dice.pick(&[2, 2, 3, 3, 4]), 1 + dice.size(MOST_CALLS_OF_A_THREAD - 1));
    let mut writer = Writer { dice, model, capacity, calls: vec![Call::new(capacity)] };

    if matches!(walk, KeyChoice::Among(_)) && writer.dice.one_in(2) {
        (0..keys).for_each(|key| writer.write(verbs.store(), key));
        writer.calls.extend(verbs.doing(Act::Settle).map(|verb| Call::on(verb, Key::NONE)));
    }
    let (shared_mix, are_alike) = (writer.mix(verbs), writer.dice.one_in(2));
    for thread in 0..threads {
        writer.calls.extend(model.call_to(Act::Thread));
        let mut mix = if are_alike { shared_mix.clone() } else { writer.mix(verbs) };
        mix.retain(|verb| thread == 0 || verb.act != Act::Resize);
        let length = if writer.dice.one_in(4) { 1 + writer.dice.below(length) } else { length };
        for step in 0..length {
            let key = match walk {
                KeyChoice::Among(keys) => writer.dice.below(keys),
                KeyChoice::InStep(calls) => step / calls,
            };
            let verb = writer.dice.pick(&mix);
            writer.write(verb, key);
        }
    }
    writer.calls.extend(model.call_to(Act::Join));
    if capacity < ROOMY && writer.dice.below(MOST_CALLS_OF_A_THREAD) < length {
        writer.calls.extend(model.call_to(Act::Overfill));
    }
    writer.calls
}

impl Writer<'_> {
    /// Lists each verb as often as it should be drawn. Most verbs are left out, and calls on the whole cache
    /// are rare.
    fn mix(&mut self, verbs: &Verbs) -> Vec<&'static Verb> {
        let mut mix = Vec::new();
        while !mix.iter().any(|verb: &&Verb| verb.takes_a_key()) {
            mix.clear();
            for &verb in verbs.iter().filter(|verb| verb.suits_threads()) {
                let shares: &[usize] = match verb.act {
                    Act::Store | Act::Fetch | Act::Remove => &[0, 0, 0, 4, 16],
                    Act::Peek | Act::Settle => &[0, 0, 0, 0, 4],
                    _ => &[0, 0, 0, 0, 0, 0, 0, 1],
                };
                mix.extend(std::iter::repeat_n(verb, self.dice.pick(shares)));
            }
        }
        mix
    }

    /// Its value is its place in the script, which no other call has.
    fn write(&mut self, verb: &'static Verb, key: usize) {
        let Self { dice, model, capacity, calls } = self;
        let call = Call::with(verb, model.keys.plainest(key), |parameter| match parameter {
            Parameter::Capacity => dice.below(2 * *capacity + 1).max(model.least_capacity) as u64,
            _ if model.promises.is_weighted => {
                weighing(1 + dice.size((*capacity).min(4)) as u32, calls.len())
            }
            _ => calls.len() as u64,
        });
        calls.push(call);
    }
}
