//! Turns abstract steps into calls, by choosing keys and numbers that suit the model's state.

use std::collections::VecDeque;

use super::step::{Amount, Power, Step, Who};
use super::world::World;
use crate::api::coverage::Extent;
use crate::models::model::Model;
use crate::models::promises::weighing;
use crate::models::writer::ScriptWriter;
use crate::script::{Act, Call, Key, Parameter, Verbs};
use crate::search::dice::Dice;

/// About 70 years, which a clock of nanoseconds in 64 bits can still count.
const MOST_MILLISECONDS: u64 = 1 << 41;

pub struct Generator<'a> {
    pub script: ScriptWriter,
    pub(super) dice: Dice,
    pub(super) world: World,
    pub(super) model: &'a Model,
    pub(super) verbs: &'a Verbs,
    pub(super) extent: Extent,
    /// The key that a phase keeps coming back to.
    pub(super) favourite: Key,
    /// The key stored just after the favourite. It reveals whether the favourite moves up in the eviction
    /// order.
    pub(super) witness: Option<Key>,
    /// How many of the world's keys this phase draws from.
    pub(super) pool: usize,
    new_keys: usize,
    turn: usize,
    milliseconds_left: u64,
    /// The place in the script of the last step that stored.
    newest: Option<usize>,
    /// The places of the steps that pinned. Some of their entries may be gone or unpinned since.
    pinned: VecDeque<usize>,
}

impl<'a> Generator<'a> {
    pub fn new(dice: Dice, world: World, model: &'a Model, verbs: &'a Verbs) -> Self {
        Self {
            script: model.writer(&[Call::new(world.capacity)]),
            extent: Extent::default(),
            favourite: (world.key)(0),
            witness: None,
            pool: world.pool,
            new_keys: 0,
            turn: 0,
            milliseconds_left: MOST_MILLISECONDS,
            newest: None,
            pinned: VecDeque::new(),
            dice,
            world,
            model,
            verbs,
        }
    }

    pub fn take(&mut self, step: Step) {
        let key = if step.verb.takes_a_key() { self.key(step.who) } else { Key::NONE };
        self.take_on(key, step);
    }

    pub(super) fn take_on(&mut self, key: Key, step: Step) {
        let call = Call::with(step.verb, key, |parameter| match parameter {
            Parameter::Power => self.power(step.power),
            Parameter::Charges => self.charges(step.amount),
            Parameter::Capacity => self.capacity(step.amount) as u64,
            Parameter::Milliseconds => self.wait(),
            _ if self.model.promises.is_weighted => {
                weighing(self.weight(), self.script.calls.len())
            }
            _ => self.value(),
        });
        let place = self.script.calls.len();
        match (step.verb.act, self.script.play(call).answer.is_no()) {
            (Act::Store, false) => self.newest = Some(place),
            (Act::Pin, false) => self.pinned.push_back(place),
            _ => {}
        }
    }

    pub(super) fn key(&mut self, who: Who) -> Key {
        let ScriptWriter { state, calls, forgotten } = &self.script;
        let key = match who {
            Who::Usual | Who::New => None,
            Who::Favourite => Some(self.favourite.clone()),
            Who::AnyHeld => state.key_at(self.dice.below(state.count())),
            Who::EachInTurn => {
                self.turn += 1;
                state.key_at(self.turn % state.count().max(1))
            }
            Who::Candidate => state.candidate(),
            Who::Newest => self.newest.map(|place| calls[place].key.clone()),
            Who::Pinned => self.next_pinned(),
            Who::Same => calls.last().and_then(Call::entry).cloned(),
            Who::Forgotten => forgotten.clone(),
        };
        key.unwrap_or_else(|| {
            if who != Who::New && self.pool > 0 {
                return (self.world.key)(self.dice.below(self.pool));
            }
            self.new_keys += 1;
            (self.world.key)(self.world.pool + self.new_keys)
        })
    }

    fn next_pinned(&mut self) -> Option<Key> {
        loop {
            let place = self.pinned.pop_front()?;
            let key = &self.script.calls[place].key;
            if self.script.state.peek(key).is_some_and(|entry| entry.bound) {
                self.pinned.push_back(place);
                return Some(key.clone());
            }
        }
    }

    fn power(&mut self, wanted: Power) -> u64 {
        let (usual, time) =
            (self.world.powers.roll(&mut self.dice), self.script.calls.len() as u64);
        let candidate = || self.script.state.candidate_power();
        let power = match wanted {
            Power::Usual => usual,
            Power::StrongEnough => usual.max(candidate().unwrap_or(0)),
            Power::JustTooWeak => candidate().filter(|&it| it > 1).map_or(usual, |it| it - 1),
            Power::Rising => usual.saturating_add(time),
            Power::Falling => usual.saturating_sub(time),
            Power::Few => usual.saturating_add(self.dice.up_to(3)),
            Power::Scattered => usual.saturating_add(self.dice.up_to(usual)),
            Power::BelowAll => 1,
        };
        power.clamp(1, self.world.powers.most)
    }

    fn charges(&mut self, wanted: Amount) -> u64 {
        match wanted {
            Amount::Usual => self.world.amounts.roll(&mut self.dice),
            Amount::One => 1,
            Amount::Endless => self.world.amounts.most,
        }
    }

    /// Mostly a value that no other call has, so that a stale or misplaced value shows.
    fn value(&mut self) -> u64 {
        match self.dice.below(16) {
            0 => 0,
            1 | 2 => self.world.amounts.roll(&mut self.dice),
            _ => self.script.calls.len() as u64,
        }
    }

    fn weight(&mut self) -> u32 {
        let World { size, weight, has_awkward_weights, .. } = self.world;
        let (budget, dice) = (self.script.state.capacity(), &mut self.dice);
        let weight = if has_awkward_weights && dice.one_in(2 + size / 2) {
            let (room, any) = (budget - self.script.state.load(), dice.size(budget));
            dice.pick(&[room, room + 1, any, any, any, budget, budget + 1, u32::MAX as usize])
        } else {
            1 + dice.below(2 * weight - 1)
        };
        weight.max(1) as u32
    }

    fn wait(&mut self) -> u64 {
        let waits = self.model.promises.waits(self.verbs.doing(Act::Wait).is_some());
        let wait = self.dice.pick(&waits).min(self.milliseconds_left);
        self.milliseconds_left -= wait;
        wait
    }

    /// Usually near the present capacity, near what is held, or anywhere up to twice the world's.
    fn capacity(&mut self, wanted: Amount) -> usize {
        let (state, size) = (&self.script.state, self.world.size * self.world.weight);
        let capacity = if wanted == Amount::One {
            size.saturating_sub(usize::from(state.capacity() == size))
        } else {
            let anywhere = self.dice.size(2 * size + 2);
            let near = self.dice.pick(&[state.capacity(), state.load(), anywhere, size]);
            (near + self.dice.below(3)).saturating_sub(1)
        };
        capacity.clamp(self.model.least_capacity, 2 * size + 2)
    }
}
