//! Builds a script. It runs each call on the reference model, so that the next call can depend on the state.

use crate::models::state::{Outcome, State};
use crate::script::{Act, Answer, Call, Key};

pub struct ScriptWriter {
    pub state: Box<dyn State>,
    pub calls: Vec<Call>,
    /// The entry that was last evicted, spent or removed.
    pub forgotten: Option<Key>,
}

impl ScriptWriter {
    /// A script that begins with these calls, the first of which is `new`.
    pub fn after(state: Box<dyn State>, calls: &[Call]) -> Self {
        let mut script = Self { state, calls: Vec::new(), forgotten: None };
        script.write_all(calls.iter().cloned());
        script
    }

    /// Writes a call, and tells what it did.
    pub fn play(&mut self, call: Call) -> Outcome {
        // Listing the keys changes nothing and is slow, so the model skips it.
        let outcome =
            if call.verb.act == Act::List { Answer::Done.into() } else { self.state.step(&call) };
        if outcome.forgotten.is_some() {
            self.forgotten.clone_from(&outcome.forgotten);
        }
        self.calls.push(call);
        outcome
    }

    pub fn write(&mut self, call: Call) {
        self.play(call);
    }

    pub fn write_all(&mut self, calls: impl IntoIterator<Item = Call>) {
        calls.into_iter().for_each(|call| self.write(call));
    }

    /// A key that is not cached. `spell` makes a key from a number.
    pub(crate) fn filler(&self, spell: fn(u64) -> Key) -> Key {
        let mut keys = (self.calls.len() as u64..).map(spell);
        keys.find(|key| self.state.peek(key).is_none()).expect("there is no last key")
    }
}

impl Clone for ScriptWriter {
    fn clone(&self) -> Self {
        // With room for an ending.
        let mut calls = Vec::with_capacity(self.calls.len() + 12);
        calls.extend_from_slice(&self.calls);
        Self { state: self.state.cloned(), calls, forgotten: self.forgotten.clone() }
    }
}
