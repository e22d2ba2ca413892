//! Turns requests into plain calls, by playing them on a grimoire of its own.

use compact_str::CompactString;
use grimoire_cache::{Prepared, Recommended};
use grimoire_check::names::shifted_name_of;
use grimoire_check::script::Call;
use serde::{Deserialize, Serialize};

use crate::trace::{Event, Op};

/// What a run of calls did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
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

pub(super) struct Caller {
    pub(super) model: Recommended,
    pub(super) shares: Shares,
    /// The most spells held at once.
    pub(super) most_held: usize,
    calls: Vec<Call>,
    /// How far each letter is moved along the alphabet.
    shift: u8,
    has_long_names: bool,
}

impl Caller {
    pub(super) fn new(capacity: usize, seed: u64, has_long_names: bool) -> Self {
        let model = Recommended::new(capacity);
        Self {
            model,
            shares: Shares::default(),
            most_held: 0,
            calls: vec![Call::New(capacity)],
            shift: (seed % 26) as u8,
            has_long_names,
        }
    }

    pub(super) fn take_calls(&mut self) -> Vec<Call> {
        std::mem::take(&mut self.calls)
    }

    /// 5 to 10 letters, or four times as many.
    pub(super) fn name(&self, key: u64) -> CompactString {
        let name = shifted_name_of(key, self.shift);
        if self.has_long_names { name.repeat(4) } else { name }
    }

    pub(super) fn follow(&mut self, Event { op, key, power, charges, .. }: Event) {
        let name = || self.name(key.into());
        match op {
            Op::Read => self.request(key.into(), power, charges),
            Op::Write => self.call(Call::prepare(name(), power, charges)),
            // A Grimoire forgets a spell when its last charge is spent. That cast is no request.
            Op::Delete => {
                let name = name();
                let Some(spell) = self.model.peek(&name) else { return };
                let Shares { casts, hits, .. } = self.shares;
                self.call(Call::prepare(name.clone(), spell.power, 1));
                self.call(Call::Cast(name));
                self.shares = Shares { casts, hits, ..self.shares };
            }
        }
    }

    /// A cast and, on a miss, a prepare.
    pub(super) fn request(&mut self, key: u64, power: u64, charges: u64) {
        let (name, hits) = (self.name(key), self.shares.hits);
        self.call(Call::Cast(name.clone()));
        if self.shares.hits == hits {
            self.call(Call::Prepare { name, power, charges });
        }
    }

    pub(super) fn call(&mut self, call: Call) {
        let (model, shares) = (&mut self.model, &mut self.shares);
        shares.calls += 1;
        match &call {
            Call::Cast(name) => {
                shares.casts += 1;
                shares.hits += u64::from(model.cast(name).is_some());
            }
            Call::Prepare { name, power, charges } => {
                let prepared = model.try_prepare(name, *power, *charges);
                shares.prepares += 1;
                shares.evictions += u64::from(matches!(prepared, Ok(Prepared::Evicted(..))));
                shares.refusals += u64::from(prepared.is_err());
            }
            Call::Bind(_) | Call::Unbind(_) => {
                shares.bindings += 1;
                call.apply(model);
            }
            Call::New(capacity) => *model = Recommended::new(*capacity),
            Call::Held => {}
        }
        self.most_held = self.most_held.max(model.len());
        self.calls.push(call);
    }
}
