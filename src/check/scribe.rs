//! Writes a script while playing it on the oracle, so that the next call can suit the state.

use compact_str::CompactString;
use grimoire_cache::{Grimoire, Linear, Name, Prepared};

use crate::script::Call;
use crate::workload::name_of;

/// A drain first fills the grimoire, unless that would take more calls than this.
const MAX_FILL: usize = 700;

pub(super) struct Scribe {
    pub(super) oracle: Linear,
    pub(super) calls: Vec<Call>,
    /// The spell that the latest eviction forgot.
    pub(super) victim: Option<CompactString>,
    fillers: u64,
}

impl Scribe {
    /// `calls` begin with `new`.
    pub(super) fn after(calls: &[Call]) -> Self {
        let mut scribe =
            Self { oracle: Linear::new(0), calls: Vec::new(), victim: None, fillers: 0 };
        calls.iter().for_each(|call| scribe.write(call.clone()));
        scribe
    }

    pub(super) fn write(&mut self, call: Call) {
        match &call {
            Call::Prepare { name, power, charges } => {
                if let Ok(Prepared::Evicted(name, _)) =
                    self.oracle.try_prepare(name, *power, *charges)
                {
                    self.victim = Some(text(&name));
                }
            }
            Call::Held => {}
            call => drop(call.play(&mut self.oracle)),
        }
        self.calls.push(call);
    }

    pub(super) fn held(&self) -> Vec<CompactString> {
        self.oracle.spells().map(|(name, _)| text(name)).collect()
    }

    pub(super) fn candidate_power(&self) -> Option<u64> {
        self.oracle.spells().filter(|(_, spell)| !spell.bound).map(|(_, spell)| spell.power).min()
    }

    /// Evicts every spell in turn, so that a wrong order, power or binding shows in the answers.
    /// Bound spells are unbound before the others go if `release_first`, and else after.
    pub(super) fn drain(&mut self, release_first: bool) {
        self.write(Call::Held);
        let room = self.oracle.capacity() - self.oracle.len();
        if room > MAX_FILL {
            return self.cast_all();
        }
        let bound = self.oracle.spells().filter(|(_, spell)| spell.bound);
        let bound: Vec<_> = bound.map(|(name, _)| text(name)).collect();
        (0..room).for_each(|_| self.plug(1));
        if !release_first {
            self.evict_unbound();
        }
        bound.into_iter().for_each(|name| self.write(Call::Unbind(name)));
        self.evict_unbound();
        self.write(Call::Held);
    }

    /// Shows every spell's charges.
    pub(super) fn cast_all(&mut self) {
        self.held().into_iter().for_each(|name| self.write(Call::Cast(name)));
    }

    fn evict_unbound(&mut self) {
        while let Some(power) = self.candidate_power() {
            if power > 1 {
                let too_weak = Call::prepare(self.filler(), power - 1, 1);
                self.write(too_weak);
            }
            self.plug(power);
            let victim = self.victim.clone().expect("a full grimoire evicts at equal power");
            self.write(Call::Cast(victim));
        }
    }

    /// Takes one place for good.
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

pub(super) fn text(name: &Name) -> CompactString {
    name.with_str(|text| text.into())
}
