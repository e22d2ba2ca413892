//! The phases that scripts are made of. Each works at any size and any length.

use compact_str::CompactString;
use indexmap::IndexSet;

use super::generator::Generator;
use super::step::{Power, Step, Who};
use crate::LabHasher;
use crate::script::{Call, Verb};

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
    Sweep(Verb),
}

impl Generator<'_> {
    /// Every kind of phase, the commoner ones several times, in any order.
    pub(super) fn shuffled_phases(&mut self) -> Vec<Phase> {
        use Phase::*;
        let mut phases = vec![Mix, Mix, Mix, Mix, Motif, Motif, Churn, Churn, Swings, Empty];
        let sweeps = self.verbs.iter().filter(|verb| verb.takes_a_name()).skip(1).take(3);
        phases.extend(sweeps.map(|&verb| Sweep(verb)));
        self.dice.shuffle(&mut phases);
        phases
    }

    /// `length` is in steps, or in repeats of a motif. Churn first turns the whole cache over.
    pub(super) fn play(&mut self, phase: Phase, length: usize) {
        match phase {
            Phase::Mix => self.mix(length),
            Phase::Motif => {
                let motif = self.draw_motif();
                self.motif(&motif, length);
            }
            Phase::Churn => {
                let arrival = Step::new(self.scribe.dialect.store(), Who::New);
                (0..self.world.size + length).for_each(|_| self.take(arrival));
            }
            Phase::Swings => self.swings(length),
            Phase::Empty => {
                self.shuffled_names().into_iter().for_each(|name| self.scribe.spend(name))
            }
            Phase::Sweep(verb) => {
                let names = self.shuffled_names();
                let spared = self.dice.pick(&[0, 0, 0, 1, names.len() / 10, names.len() / 2]);
                names.into_iter().skip(spared).for_each(|name| self.scribe.write_on(verb, name));
            }
        }
        self.end_phase();
    }

    pub(super) fn end_phase(&mut self) {
        self.extent.age = self.extent.age.max(self.scribe.oracle.greatest_age());
        let is_any_policy = self.scribe.dialect.is_any_policy();
        // A census is as long as the script so far.
        if is_any_policy && self.scribe.calls.len() < 1000 && self.dice.one_in(4) {
            self.scribe.take_census();
        }
    }

    pub(super) fn fill(&mut self) {
        if self.scribe.oracle.capacity() < self.world.capacity {
            self.scribe.write(Call::Resize(self.world.capacity));
        }
        let step =
            Step { power: Power::Usual, ..Step::new(self.scribe.dialect.store(), Who::Usual) };
        for index in 0..self.world.pool {
            if self.scribe.oracle.len() == self.scribe.oracle.capacity() {
                break;
            }
            let name = self.world.name(index);
            if self.scribe.oracle.peek(&name).is_none() {
                self.take_on(name, step);
            }
        }
    }

    /// Gives a long phase something to damage: an order that is not that of arrival, and bindings.
    pub(super) fn stir(&mut self) {
        let names = self.shuffled_names();
        for name in &names[..names.len() / 2] {
            self.scribe.write_on(self.scribe.dialect.fetch(), name.clone());
        }
        if self.verbs.contains(&Verb::Bind) {
            let bound = names.iter().rev().take(names.len().div_ceil(5));
            self.scribe.write_all(bound.cloned().map(Call::Bind));
        }
    }

    /// In the oracle's order, in reverse, or in any.
    fn shuffled_names(&mut self) -> Vec<CompactString> {
        let mut names = self.scribe.oracle.names();
        match self.dice.below(3) {
            0 => {}
            1 => names.reverse(),
            _ => self.dice.shuffle(&mut names),
        }
        names
    }

    /// Uses some of the entries that a long phase has left. The others keep what it did to their order.
    pub(super) fn visit_survivors(&mut self) {
        for name in self.scribe.oracle.names() {
            if name != self.favourite && self.dice.one_in(4) {
                self.scribe.write_on(self.scribe.dialect.fetch(), name);
            }
        }
    }

    /// Stores an entry that is the candidate's equal, and has charges for any number of casts.
    fn choose_favourite(&mut self) {
        let drawn = [(); 4].map(|()| self.name(Who::AnyHeld));
        let oracle = &self.scribe.oracle;
        // Its place in the order shows only if it is unbound, and another is the candidate.
        let has_a_place = |name: &&CompactString| {
            oracle.candidate() != Some(name) && oracle.peek(name).is_some_and(|spell| !spell.bound)
        };
        self.favourite = drawn.iter().find(has_a_place).unwrap_or(&drawn[0]).clone();
        let (power, most) = (oracle.candidate_power().unwrap_or(1), self.world.charges.most);
        self.scribe.write(self.scribe.dialect.store().call(self.favourite.clone(), power, most));
    }

    /// Random calls. The phase draws how common each verb is, and whom the calls are about.
    fn mix(&mut self, length: usize) {
        let (mut steps, mut whole_verbs) = (Vec::new(), Vec::new());
        for &verb in self.verbs {
            let least = usize::from(verb == self.scribe.dialect.store());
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

    /// The steps after the first lean to the same entry.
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
        // A look at the favourite's value is a use, so the motif then has the last word. It stops
        // anywhere in its cycle, since a step can undo what the one before did wrong.
        if has_favourite {
            self.take(Step::new(self.scribe.dialect.fetch(), Who::Favourite));
        }
        let calls = steps.len() + self.dice.below(steps.len());
        steps.iter().cycle().take(calls).for_each(|&step| self.take(step));
        self.extent.repeats = self.extent.repeats.max(repeats as u64);
    }

    /// The cache empties and fills again and again. A few elders outlive every swing, and a few
    /// others outlive one.
    fn swings(&mut self, length: usize) {
        self.fill();
        let size = self.scribe.oracle.len();
        let [elders, others] = [(); 2].map(|()| self.dice.size(size / 5));
        let elders: IndexSet<_, LabHasher> =
            self.shuffled_names().into_iter().take(1 + elders).collect();
        let swings = length.div_ceil(2 * size + 1).max(2);
        for _ in 0..swings {
            self.fall(&elders, others);
            self.scribe.write(self.scribe.dialect.look());
            self.fill();
        }
        self.extent.swings += if size > 1 { swings as u64 } else { 0 };

        // The bound spells rise and fall too.
        for _ in (0..swings / 4).filter(|_| self.verbs.contains(&Verb::Bind)) {
            self.scribe.write_all(self.scribe.oracle.names().into_iter().map(Call::Bind));
            let names = self.shuffled_names().into_iter().filter(|name| !elders.contains(name));
            self.scribe.write_all(names.map(Call::Unbind));
        }
    }

    /// Leaves the `elders` and so many `others`, by any of the ways out that the cache has.
    fn fall(&mut self, elders: &IndexSet<CompactString, LabHasher>, others: usize) {
        let way = self.dice.pick(&[Verb::Remove, Verb::Remove, Verb::PopOldest, Verb::Resize]);
        if way == Verb::Remove || !self.verbs.contains(&way) {
            let names = self.shuffled_names().into_iter().filter(|name| !elders.contains(name));
            return names.skip(others).for_each(|name| self.scribe.spend(name));
        }
        self.scribe.write_all(elders.iter().cloned().map(Call::Get));
        let left = (elders.len() + others).max(self.scribe.dialect.least_capacity());
        match way {
            Verb::Resize => self.scribe.write(Call::Resize(left)),
            _ => (left..self.scribe.oracle.len()).for_each(|_| self.scribe.write(Call::PopOldest)),
        }
    }
}
