//! Turns requests into plain calls, by playing them on a grimoire of its own.

use grimoire_cache::{Prepared, Recommended};
use grimoire_check::names::name_of;
use grimoire_check::script::Call;
use serde::{Deserialize, Serialize};

/// What a run of calls did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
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
}

impl Caller {
    pub(super) fn new(capacity: usize) -> Self {
        let model = Recommended::new(capacity);
        Self { model, shares: Shares::default(), most_held: 0, calls: vec![Call::New(capacity)] }
    }

    pub(super) fn take_calls(&mut self) -> Vec<Call> {
        std::mem::take(&mut self.calls)
    }

    /// A cast and, on a miss, a prepare.
    pub(super) fn request(&mut self, key: u64, power: u64, charges: u64) {
        let (name, hits) = (name_of(key), self.shares.hits);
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
