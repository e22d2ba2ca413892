//! The phase of a random script that waits for entries to expire.
//!
//! On the real clock, a wait costs as much as a hundred thousand calls. So each key gets different calls
//! between the waits, and one script tests many histories at once.

use super::generator::Generator;
use super::step::{Step, Who};
use crate::script::{Act, Key};

const MOST_ROUNDS: usize = 5;
const MOST_PASSES: usize = 3;
/// Some caches run their maintenance after some tens of calls, which would hide the state that a wait has left.
const MOST_KEYS: usize = 16;

impl Generator<'_> {
    pub(super) fn waits(&mut self) {
        let Some(wait) = self.model.call_to(Act::Wait) else { return };
        self.fill();
        let mut keys = self.shuffled_keys();
        keys.truncate(MOST_KEYS);
        for _ in 0..2 + self.dice.below(MOST_ROUNDS - 1) {
            self.take(Step::usual(wait.verb, Who::Usual));
            for _ in 0..self.dice.below(MOST_PASSES + 1) {
                self.pass(&keys);
            }
        }
        if self.dice.one_in(2) {
            for _ in 0..2 {
                self.call_on(Act::Fetch, keys.iter().cloned());
                self.call_on(Act::Settle, [Key::NONE]);
            }
            // An expiry that the listener missed shows once other entries have taken the space.
            let more = self.dice.below(2);
            self.churn(more);
        }
    }

    /// A call on about half of the keys, and then maybe one on no key.
    fn pass(&mut self, keys: &[Key]) {
        let (keyed, others): (Vec<_>, Vec<_>) = self.verbs.iter().partition(|it| it.takes_a_key());
        for key in keys {
            let verb =
                if self.dice.one_in(2) { self.verbs.fetch() } else { self.dice.pick(&keyed) };
            if self.dice.one_in(2) {
                let who = if self.dice.one_in(8) { Who::Usual } else { Who::Favourite };
                self.favourite.clone_from(key);
                self.take(Step::usual(verb, who));
            }
        }
        match (self.dice.below(4), self.dice.pick(&others)) {
            (0, verb) if verb.act != Act::Wait => self.take(Step::usual(verb, Who::Usual)),
            (1, _) => self.call_on(Act::Settle, [Key::NONE]),
            _ => {}
        }
    }
}
