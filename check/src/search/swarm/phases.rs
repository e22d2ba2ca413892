//! The phases that random scripts are made of, such as a mix of calls or a refill. Each works at any size and
//! length.

use indexmap::IndexSet;

use super::generator::Generator;
use super::motifs::Run;
use super::step::{Power, Step, Who};
use crate::api::hashers::LabHasher;
use crate::script::{Act, Call, Key, Parameter, Verb};

/// The most steps in a motif.
const LONGEST_MOTIF: usize = 4;
/// With no more than these, a call on the whole cache is as cheap as any.
pub(super) const FEW_ENTRIES: usize = 7;

#[derive(Clone, Copy)]
pub(super) enum Phase {
    Mix,
    Motif,
    Churn,
    Swings,
    Empty,
    Waits,
    Sweep(&'static Verb),
}

impl Generator<'_> {
    /// Every kind of phase, the commoner ones several times, in any order.
    pub(super) fn shuffled_phases(&mut self) -> Vec<Phase> {
        use Phase::*;
        let mut phases = vec![Mix, Mix, Mix, Mix, Motif, Motif, Churn, Churn, Swings, Empty];
        let sweeps = self.verbs.iter().filter(|verb| verb.takes_a_key()).skip(1).take(3);
        phases.extend(sweeps.map(|&verb| Sweep(verb)));
        phases.extend(self.verbs.doing(Act::Wait).into_iter().flat_map(|_| [Waits; 3]));
        self.dice.shuffle(&mut phases);
        phases
    }

    /// `length` is in steps, or in repeats of a motif.
    pub(super) fn play(&mut self, phase: Phase, length: usize) {
        match phase {
            Phase::Mix => self.mix(length),
            Phase::Motif => {
                let motif = self.draw_motif();
                self.motif(&motif, length);
            }
            Phase::Churn => self.churn(length),
            Phase::Waits => self.waits(),
            Phase::Swings => self.swings(length),
            Phase::Empty => self
                .shuffled_keys()
                .into_iter()
                .for_each(|key| (self.model.forget)(&mut self.script, key)),
            Phase::Sweep(verb) => {
                let keys = self.shuffled_keys();
                let spared = self.dice.pick(&[0, 0, 0, 1, keys.len() / 10, keys.len() / 2]);
                self.script.write_all(keys.into_iter().skip(spared).map(|key| Call::on(verb, key)));
            }
        }
        self.end_phase();
    }

    pub(super) fn end_phase(&mut self) {
        self.extent.age = self.extent.age.max(self.script.state.greatest_age());
        (self.model.end_phase)(&mut self.script, &mut self.dice);
    }

    /// Replaces every entry with a new one, and then stores so many `more`.
    pub(super) fn churn(&mut self, more: usize) {
        let arrival = Step::sure(self.verbs.store(), Who::New);
        (0..self.world.size + more).for_each(|_| self.take(arrival));
    }

    pub(super) fn fill(&mut self) {
        if self.script.state.capacity() < self.world.capacity {
            self.resize(self.world.capacity);
        }
        let step = Step::usual(self.verbs.store(), Who::Usual);
        for index in 0..self.world.pool {
            if self.script.state.load() + self.world.weight > self.script.state.capacity() {
                break;
            }
            let key = (self.world.key)(index);
            if self.script.state.peek(&key).is_none() {
                self.take_on(key, step);
            }
        }
    }

    /// Gives a long phase something to damage: pins, and an eviction order that differs from the insertion
    /// order.
    pub(super) fn stir(&mut self) {
        let keys = self.shuffled_keys();
        self.call_on(Act::Fetch, keys[..keys.len() / 2].iter().cloned());
        self.call_on(Act::Pin, keys.iter().rev().take(keys.len().div_ceil(5)).cloned());
    }

    /// Makes a call on each key, if the cache has such a call.
    pub(super) fn call_on(&mut self, act: Act, keys: impl IntoIterator<Item = Key>) {
        if let Some(verb) = self.verbs.doing(act) {
            self.script.write_all(keys.into_iter().map(|key| Call::on(verb, key)));
        }
    }

    fn resize(&mut self, capacity: usize) {
        self.script
            .write_all(self.verbs.doing(Act::Resize).map(|verb| Call::sizing(verb, capacity)));
    }

    /// In the state's order, in reverse, or in any.
    pub(super) fn shuffled_keys(&mut self) -> Vec<Key> {
        let mut keys = self.script.state.keys();
        match self.dice.below(3) {
            0 => {}
            1 => keys.reverse(),
            _ => self.dice.shuffle(&mut keys),
        }
        keys
    }

    /// Uses some of the entries that survived a long phase. The others keep the order that the phase left.
    pub(super) fn visit_survivors(&mut self) {
        for key in self.script.state.keys() {
            if key != self.favourite && Some(&key) != self.witness.as_ref() && self.dice.one_in(4) {
                self.call_on(Act::Fetch, [key]);
            }
        }
    }

    /// Stores an entry with the next victim's power, and with charges for any number of casts. Then it stores
    /// the witness in the same way.
    fn choose_favourite(&mut self) {
        let drawn = [(); 8].map(|()| self.key(Who::AnyHeld));
        let state = &self.script.state;
        // The favourite's place in the order shows only if it is not pinned, and is not the next victim.
        let mut with_a_place = drawn.iter().filter(|&key| {
            state.candidate().as_ref() != Some(key)
                && state.peek(key).is_some_and(|entry| !entry.bound)
        });
        self.favourite = with_a_place.next().unwrap_or(&drawn[0]).clone();
        self.witness = with_a_place.find(|&key| *key != self.favourite).cloned();
        let (power, most) = (state.candidate_power().unwrap_or(1), self.world.amounts.most);
        let number = |parameter| match parameter {
            Parameter::Power => power,
            _ if self.model.promises.is_weighted => 1,
            _ => most,
        };
        for key in [&self.favourite].into_iter().chain(&self.witness) {
            self.script.write(Call::with(self.verbs.store(), key.clone(), number));
        }
    }

    /// Random calls. The phase draws how common each verb is, and how the keys are chosen.
    fn mix(&mut self, length: usize) {
        let (mut steps, mut whole_verbs) = (Vec::new(), Vec::new());
        for &verb in self.verbs.iter() {
            let least = usize::from(verb == self.verbs.store());
            match self.dice.pick(&[0, 0, 1, 1, 4, 16]).max(2 * least) {
                0 => {}
                _ if verb.is_whole() => whole_verbs.push(verb),
                weight => {
                    steps.extend((0..weight).map(|_| Step::draw(&mut self.dice, verb, Who::Usual)))
                }
            }
        }
        let whos = Vec::from_iter((0..=self.dice.below(8)).map(|_| Who::draw(&mut self.dice)));
        if whos.contains(&Who::Favourite) {
            self.choose_favourite();
        }
        self.pool =
            if self.dice.one_in(4) { 1 + self.dice.size(self.world.pool) } else { self.world.pool };
        let rarity_of_whole = 4 + self.dice.size(200) + 2 * self.world.size;
        for _ in 0..length {
            let mut step = Step { who: self.dice.pick(&whos), ..self.dice.pick(&steps) };
            if !whole_verbs.is_empty() && self.dice.one_in(rarity_of_whole) {
                step.verb = self.dice.pick(&whole_verbs);
            }
            self.take(step);
        }
        self.pool = self.world.pool;
    }

    /// The steps after the first tend to use the same entry.
    fn draw_motif(&mut self) -> Vec<Step> {
        let (dice, verbs) = (&mut self.dice, self.verbs);
        let steps = (0..=dice.below(LONGEST_MOTIF)).map(|at| {
            let who = if at == 0 || dice.one_in(3) { Who::draw(dice) } else { Who::Same };
            let verb = dice.pick(verbs);
            Step::draw(dice, verb, who)
        });
        steps.collect()
    }

    pub(super) fn motif(&mut self, steps: &[Step], mut repeats: usize) {
        let has_favourite = steps.iter().any(|step| step.who == Who::Favourite);
        if has_favourite {
            self.choose_favourite();
        }
        if steps.iter().any(|step| step.verb.is_whole()) {
            repeats = repeats.div_ceil(1 + self.world.size.saturating_sub(FEW_ENTRIES) / 2);
        }
        (0..repeats).for_each(|_| steps.iter().for_each(|&step| self.take(step)));
        // Reading the favourite's value is a use, so only a motif that already uses the favourite does it, and
        // the motif then runs once more. It stops at a random point of its cycle, since a step can undo the
        // previous step's mistake.
        let is_use = |step: &Step| matches!(step.verb.act, Act::Store | Act::Fetch);
        if has_favourite && steps.iter().any(is_use) {
            self.take(Step::sure(self.verbs.fetch(), Who::Favourite));
        }
        let calls = steps.len() + self.dice.below(steps.len());
        steps.iter().cycle().take(calls).for_each(|&step| self.take(step));
        self.extent.repeats = self.extent.repeats.max(repeats as u64);
    }

    /// A counter that a run has built up may show only in the next calls on its key, so the run ends with a
    /// few.
    pub(super) fn run(&mut self, Run { steps, is_held }: &Run, repeats: usize) {
        if *is_held {
            self.choose_favourite();
        } else {
            // A cache may remember a key that it once held.
            self.churn(0);
            let who = self.dice.pick(&[Who::New, Who::New, Who::Forgotten]);
            self.favourite = self.key(who);
        }
        let calls = repeats * steps.len() + self.dice.below(steps.len());
        steps.iter().cycle().take(calls).for_each(|&step| self.take(step));
        self.extent.repeats = self.extent.repeats.max(repeats as u64);

        if !is_held {
            self.take(Step::sure(self.verbs.store(), Who::Favourite));
        }
        let named = Vec::from_iter(self.verbs.iter().copied().filter(|verb| verb.takes_a_key()));
        for _ in 0..self.dice.pick(&[0, 0, 1, 2]) {
            let verb = self.dice.pick(&named);
            self.take(Step::sure(verb, Who::Favourite));
        }
        // A full cache that has lost capacity looks right until it has to fill a free slot.
        let mut keys = self.shuffled_keys().into_iter();
        if let Some(other) = keys.find(|key| *key != self.favourite) {
            (self.model.forget)(&mut self.script, other);
            self.take(Step::sure(self.verbs.store(), Who::New));
        }
    }

    /// Storage commonly grows at a power of two, at 7/8 or 3/4 of one, or when the capacity is raised. A
    /// cache that moves its entries in steps is then between two tables for a few calls.
    pub(super) fn growth(&mut self) {
        let (size, arrival) = (self.world.size, Step::sure(self.verbs.store(), Who::New));
        let power = 1 << size.ilog2();
        let edge = self.dice.pick(&[size, size, power, power, power / 8 * 7, power / 4 * 3]);
        (0..edge).for_each(|_| self.take(arrival));
        if edge == size {
            let more = 1 + self.dice.size(self.world.capacity);
            self.resize(self.world.capacity + more);
        }
        let whole = Vec::from_iter(self.verbs.iter().copied().filter(|verb| verb.is_whole()));
        for _ in 0..=self.dice.below(3) {
            (0..self.dice.pick(&[0, 1, 1, 1, 2, 3])).for_each(|_| self.take(arrival));
            let verb = self.dice.pick(&whole);
            self.take(Step::usual(verb, Who::Usual));
        }
        self.take(arrival);
    }

    /// From a random call on, some calls are told to panic in one callback. Most of these panics never happen,
    /// since a call runs few callbacks, so the first panic can come in any kind of call.
    pub(super) fn plan_panics(&mut self) {
        let Self { script, dice, model, world, .. } = self;
        let verbs = Vec::from_iter(model.table.iter().filter(|verb| verb.act == Act::Panic));
        let (verb, start) = (dice.pick(&verbs), 1 + dice.below(script.calls.len()));
        // A late panic happens only in a call that visits the whole cache, such as a rehash.
        let (least, rarity) = (dice.pick(&[1, 1, 1, 2, 2, 3]), dice.pick(&[1, 1, 2, 8]));
        for call in script.calls.split_off(start) {
            if dice.one_in(rarity) {
                let nth = least + if dice.one_in(2) { 0 } else { dice.size(2 * world.size) };
                script.calls.push(Call::with(verb, Key::NONE, |_| nth as u64));
            }
            script.calls.push(call);
        }
    }

    /// The cache empties and fills again and again, half of the time deeply.
    fn swings(&mut self, length: usize) {
        let is_deep = self.dice.one_in(2);
        let swings = length.div_ceil(4 * self.world.size + 2);
        self.swing(swings, is_deep);
        self.swing(swings, !is_deep);

        // The pinned entries rise and fall too.
        let elders = IndexSet::<_, LabHasher>::from_iter([(); 2].map(|()| self.key(Who::AnyHeld)));
        for _ in (0..swings / 2).filter(|_| self.verbs.doing(Act::Pin).is_some()) {
            self.call_on(Act::Pin, self.script.state.keys());
            let keys = self.shuffled_keys().into_iter().filter(|key| !elders.contains(key));
            self.call_on(Act::Unpin, keys);
        }
    }

    /// A few entries, the elders, survive every emptying, and a few others survive one. A deep swing leaves
    /// hardly any, and an eviction then tests the elders' pins.
    fn swing(&mut self, times: usize, is_deep: bool) {
        self.fill();
        let size = self.script.state.count();
        let most_left = if is_deep { (size / 5).min(2) } else { size / 5 };
        let [elders, others] = [(); 2].map(|()| self.dice.size(most_left));
        let elders: IndexSet<_, LabHasher> =
            self.shuffled_keys().into_iter().take(1 + elders).collect();
        let arrival = Step::sure(self.verbs.store(), Who::New);
        let tries_pins = is_deep && self.verbs.doing(Act::Pin).is_some();
        for elder in elders.iter().filter(|_| tries_pins) {
            self.take_on(elder.clone(), Step { power: Power::BelowAll, ..arrival });
            self.call_on(Act::Pin, [elder.clone()]);
        }
        let look = self.verbs.doing(Act::Count).or(self.verbs.doing(Act::List));
        for _ in 0..times {
            self.fall(&elders, others);
            self.script.write_all(look.map(|verb| Call::on(verb, Key::NONE)));
            self.fill();
            if tries_pins {
                self.take(arrival);
            }
        }
        self.extent.swings += if size > 1 { times as u64 } else { 0 };
        // Emptying the cache again could repair a damaged eviction order, so evict every entry first.
        self.churn(0);
    }

    /// Removes all but the `elders` and so many `others`, by a remove, a pop or a resize.
    fn fall(&mut self, elders: &IndexSet<Key, LabHasher>, others: usize) {
        let way = self.dice.pick(&[Act::Remove, Act::Remove, Act::Pop, Act::Resize]);
        if way == Act::Remove || self.verbs.doing(way).is_none() {
            let keys = self.shuffled_keys().into_iter().filter(|key| !elders.contains(key));
            return keys.skip(others).for_each(|key| (self.model.forget)(&mut self.script, key));
        }
        self.call_on(Act::Fetch, elders.iter().cloned());
        let left = (elders.len() + others).max(self.model.least_capacity);
        match way {
            Act::Resize => self.resize(left * self.world.weight),
            _ => self.call_on(way, (left..self.script.state.count()).map(|_| Key::NONE)),
        }
    }
}
