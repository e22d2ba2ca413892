//! Writes a script while playing it on the oracle, so that the next call can suit the state.

use compact_str::CompactString;

use crate::names::name_of;
use crate::oracle::{Effect, Oracle};
use crate::script::Call;

/// A drain first fills the grimoire, unless that takes more calls than this and than the script has.
const MAX_FILL: usize = 700;

pub(crate) struct Scribe {
    pub(crate) oracle: Oracle,
    pub(crate) calls: Vec<Call>,
    /// The spell that the latest eviction forgot.
    pub(crate) victim: Option<CompactString>,
    fillers: u64,
}

impl Scribe {
    /// `calls` begin with `new`.
    pub(crate) fn after(calls: &[Call]) -> Self {
        let mut scribe =
            Self { oracle: Oracle::new(0), calls: Vec::new(), victim: None, fillers: 0 };
        calls.iter().for_each(|call| scribe.write(call.clone()));
        scribe
    }

    pub(crate) fn write(&mut self, call: Call) {
        match &call {
            Call::Prepare { name, power, charges } => {
                if let Ok(Effect::Evicted(name, _)) = self.oracle.prepare(name, *power, *charges) {
                    self.victim = Some(name);
                }
            }
            Call::Held => {}
            call => drop(self.oracle.answer(call)),
        }
        self.calls.push(call);
    }

    /// Evicts every spell in turn, so that a wrong order, power or binding shows in the answers.
    /// Bound spells are unbound before the others go if `release_first`, and else after.
    pub(crate) fn drain(&mut self, release_first: bool) {
        self.write(Call::Held);
        let room = self.oracle.capacity() - self.oracle.len();
        if room > MAX_FILL.max(self.calls.len()) {
            return self.cast_all();
        }
        let bound = self.oracle.spells().filter(|(_, spell)| spell.bound);
        let bound: Vec<_> = bound.map(|(name, _)| name.clone()).collect();
        (0..room).for_each(|_| self.plug(1));
        if !release_first {
            self.evict_unbound();
        }
        bound.into_iter().for_each(|name| self.write(Call::Unbind(name)));
        self.evict_unbound();
        self.write(Call::Held);
    }

    /// Shows every spell's charges.
    pub(crate) fn cast_all(&mut self) {
        self.oracle.names().into_iter().for_each(|name| self.write(Call::Cast(name)));
    }

    fn evict_unbound(&mut self) {
        while let Some(power) = self.oracle.candidate_power() {
            if power > 1 {
                let too_weak = Call::prepare(self.filler(), power - 1, 1);
                self.write(too_weak);
            }
            self.plug(power);
            let victim = self.victim.clone().expect("a full grimoire evicts at equal power");
            self.write(Call::Cast(victim));
        }
    }

    /// Fills one place with a bound spell, which no later eviction can take.
    fn plug(&mut self, power: u64) {
        let name = self.filler();
        self.write(Call::prepare(name.clone(), power, 1));
        self.write(Call::Bind(name));
    }

    fn filler(&mut self) -> CompactString {
        loop {
            self.fillers += 1;
            let name = name_of(self.fillers);
            if self.oracle.peek(&name).is_none() {
                return name;
            }
        }
    }
}
