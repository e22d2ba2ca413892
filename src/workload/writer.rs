//! Writes a workload's calls, and counts their hits, evictions and refusals.

use compact_str::CompactString;
use grimoire_check::internals::{
    Act, Call, GRIMOIRE, GrimoireVerb, Key, ScriptWriter, prepare, shifted_name_of,
};

use crate::results::Shares;

pub(super) struct Writer {
    pub(super) script: ScriptWriter,
    pub(super) shares: Shares,
    pub(super) most_held: usize,
}

/// A key's name, of 5 to 10 letters. The seed moves each letter along the alphabet.
pub(super) fn spelled(key: u64, seed: u64) -> CompactString {
    shifted_name_of(key, (seed % 26) as u8)
}

impl Writer {
    pub(super) fn new(capacity: usize) -> Self {
        let script = GRIMOIRE.writer(&[Call::new(capacity)]);
        Self { script, shares: Shares::default(), most_held: 0 }
    }

    pub(super) fn write(&mut self, call: Call) {
        let (act, outcome, shares) = (call.verb.act, self.script.play(call), &mut self.shares);
        shares.calls += 1;
        match act {
            Act::Store => {
                shares.prepares += 1;
                shares.evictions += u64::from(outcome.forgotten.is_some());
                shares.refusals += u64::from(outcome.answer.is_no());
            }
            Act::Fetch => {
                shares.casts += 1;
                shares.hits += u64::from(!outcome.answer.is_no());
            }
            Act::Pin | Act::Unpin => shares.bindings += 1,
            _ => {}
        }
        self.most_held = self.most_held.max(self.script.state.count());
    }

    /// A cast and, on a miss, a prepare.
    pub(super) fn request(&mut self, name: Key, power: u64, charges: u64) {
        let hits = self.shares.hits;
        self.write(GrimoireVerb::Cast.on(name.clone()));
        if self.shares.hits == hits {
            self.write(prepare(name, power, charges));
        }
    }

    /// Its calls are no requests, so they count only as calls.
    pub(super) fn delete(&mut self, name: Key) {
        let before = self.script.calls.len();
        (GRIMOIRE.forget)(&mut self.script, name);
        self.shares.calls += (self.script.calls.len() - before) as u64;
    }
}
