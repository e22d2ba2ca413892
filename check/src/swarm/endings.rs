//! Last calls that bring a wrong state out in the answers.

use compact_str::CompactString;

use crate::names::name_of;
use crate::scribe::Scribe;
use crate::script::Call;

/// A drain first fills the grimoire, unless that takes more calls than this and than the script has.
const MAX_FILL: usize = 700;

impl Scribe {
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
            let victim = self.forgotten.clone().expect("a full grimoire evicts at equal power");
            self.write(Call::Cast(victim));
        }
    }

    /// Fills one place with a bound spell, which no later eviction can take.
    fn plug(&mut self, power: u64) {
        let name = self.filler();
        self.write(Call::prepare(name.clone(), power, 1));
        self.write(Call::Bind(name));
    }

    /// A name that is not held.
    fn filler(&self) -> CompactString {
        let mut names = (self.shares.calls..).map(name_of);
        names.find(|name| self.oracle.peek(name).is_none()).expect("there is no last name")
    }
}
