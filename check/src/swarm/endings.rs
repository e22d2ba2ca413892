//! Last calls that bring a wrong state out in the answers.

use compact_str::{CompactString, ToCompactString};
use indexmap::IndexSet;

use crate::names::name_of;
use crate::plain::duties::{INSISTENT_PUTS, ROOMY};
use crate::scribe::Scribe;
use crate::script::{Call, Dialect};
use crate::{LabHasher, Policy};

/// A drain first fills the grimoire, unless that takes more calls than this and than the script has.
const MAX_FILL: usize = 700;

impl Scribe {
    /// The ending that suits the cache. Where there are two, `the_other` chooses.
    pub(crate) fn end(&mut self, the_other: bool) {
        match self.dialect {
            Dialect::Grimoire => self.drain(the_other),
            Dialect::Plain { policy: Policy::Lru, .. } if the_other => self.evict_all(),
            Dialect::Plain { .. } if the_other && self.oracle.capacity() >= ROOMY => {
                self.start_over()
            }
            Dialect::Plain { .. } => self.take_census(),
        }
    }

    fn possible_keys(&self) -> Vec<CompactString> {
        if !self.dialect.is_any_policy() {
            return self.oracle.names();
        }
        let puts = self.calls.iter().filter(|call| matches!(call, Call::Put { .. }));
        let keys: IndexSet<&str, LabHasher> = puts.filter_map(Call::name).collect();
        keys.into_iter().map(CompactString::from).collect()
    }

    /// Looks up every key that may be held, between two calls of `len`.
    pub(crate) fn take_census(&mut self) {
        self.write(Call::Len);
        self.write_all(self.possible_keys().into_iter().map(Call::Get));
        self.write(Call::Len);
    }

    /// Empties the cache and insists on one key, which it must keep whatever it has been through.
    fn start_over(&mut self) {
        self.take_census();
        self.write_all(self.possible_keys().into_iter().map(Call::Remove));
        let key = self.filler();
        self.write_all(vec![Call::Put { key: key.clone(), value: 1 }; INSISTENT_PUTS]);
        self.write(Call::Remove(key));
    }

    /// Pushes out every entry of an LRU cache, and looks for each when it should just have gone.
    fn evict_all(&mut self) {
        for _ in 0..self.oracle.capacity() {
            self.forgotten = None;
            self.write(Call::Put { key: self.filler(), value: 1 });
            self.write_all(self.forgotten.clone().map(Call::Get));
        }
        self.write(Call::Len);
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
        let mut names = (self.shares.calls..)
            .map(|at| if self.dialect.is_plain() { at.to_compact_string() } else { name_of(at) });
        names.find(|name| self.oracle.peek(name).is_none()).expect("there is no last name")
    }
}
