//! The one writer of scripts. It plays each call on the oracle, so that the next can suit the state.

use compact_str::CompactString;

use crate::oracle::{Effect, Oracle};
use crate::script::{Answer, Call, Dialect, Verb};

#[derive(Clone)]
pub struct Scribe {
    pub dialect: Dialect,
    pub oracle: Oracle,
    pub calls: Vec<Call>,
    pub shares: Shares,
    /// The most entries held at once.
    pub most_held: usize,
    /// The entry that was last evicted, spent or removed.
    pub forgotten: Option<CompactString>,
}

/// What a run of calls did.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Shares {
    pub calls: u64,
    pub casts: u64,
    pub hits: u64,
    pub prepares: u64,
    pub evictions: u64,
    pub refusals: u64,
    /// Binds and unbinds.
    pub bindings: u64,
}

impl Scribe {
    /// A script that begins with `new`.
    pub fn new(dialect: Dialect, capacity: usize) -> Self {
        let (oracle, calls) = (Oracle::new(capacity), vec![Call::New(capacity)]);
        Self { dialect, oracle, calls, shares: Shares::default(), most_held: 0, forgotten: None }
    }

    /// Goes on with a script.
    pub fn after(dialect: Dialect, calls: &[Call]) -> Self {
        let mut scribe = Self { calls: Vec::new(), ..Self::new(dialect, 0) };
        scribe.write_all(calls.iter().cloned());
        scribe
    }

    pub fn write_all(&mut self, calls: impl IntoIterator<Item = Call>) {
        calls.into_iter().for_each(|call| self.write(call));
    }

    pub fn write(&mut self, call: Call) {
        let shares = &mut self.shares;
        shares.calls += 1;
        match &call {
            Call::Prepare { name, power, charges } => {
                shares.prepares += 1;
                match self.oracle.prepare(name, *power, *charges) {
                    Ok(Effect::Evicted(victim, _)) => {
                        shares.evictions += 1;
                        self.forgotten = Some(victim);
                    }
                    Ok(_) => {}
                    Err(_) => shares.refusals += 1,
                }
            }
            Call::Cast(name) => {
                shares.casts += 1;
                if let Some(Answer::Charges(Some(left))) = self.oracle.answer(&call) {
                    shares.hits += 1;
                    if left == 0 {
                        self.forgotten = Some(name.clone());
                    }
                }
            }
            Call::Bind(_) | Call::Unbind(_) => {
                shares.bindings += 1;
                self.oracle.answer(&call);
            }
            Call::Put { key, value } => {
                if let Some(Effect::Evicted(victim, _)) = self.oracle.put(key, *value) {
                    self.forgotten = Some(victim);
                }
            }
            Call::Remove(key) => {
                self.forgotten = Some(key.clone());
                self.oracle.answer(&call);
            }
            // They change nothing, and their answers are long.
            Call::Held | Call::KeysOldestFirst => {}
            _ => _ = self.oracle.answer(&call),
        }
        self.most_held = self.most_held.max(self.oracle.len());
        self.calls.push(call);
    }

    /// A cast and, on a miss, a prepare.
    pub fn request(&mut self, name: CompactString, power: u64, charges: u64) {
        let hits = self.shares.hits;
        self.write(Call::Cast(name.clone()));
        if self.shares.hits == hits {
            self.write(Call::Prepare { name, power, charges });
        }
    }

    /// Makes a call that needs nothing but a name.
    pub fn write_on(&mut self, verb: Verb, name: CompactString) {
        self.write(verb.call(name, 1, 1));
    }

    /// Forgets an entry, if it is held. A Grimoire spends its last charge, and that cast is no request.
    pub fn spend(&mut self, name: CompactString) {
        let Some(spell) = self.oracle.peek(&name) else { return };
        if self.dialect.is_plain() {
            return self.write(Call::Remove(name));
        }
        let Shares { casts, hits, .. } = self.shares;
        self.write_all([Call::prepare(name.clone(), spell.power, 1), Call::Cast(name)]);
        self.shares = Shares { casts, hits, ..self.shares };
    }
}
