//! `Mode` says how closely a run is compared with the model, and `Reach` says how far the run got.

use crate::script::Verb;

/// Up to this many entries, a call that visits every entry is about as cheap as any other call.
const FEW_ENTRIES: usize = 64;

/// What is compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    /// Only the answers of the script protocol.
    Answers,
    /// Also the evicted entry or the reason for a refusal, the cache's state, and its own invariants.
    State,
    /// As `State`, but the cache is replaced by its clone at each comparison of the state.
    Cloned,
    /// As `State`, with a hasher that sends every key to one value.
    Colliding,
}

/// How a script is compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mode {
    pub view: View,
    /// Whether to compare the state after every call, or only after each `held`. For a plain cache, whether to
    /// check each use of a `Tracked` for a use after drop.
    pub closely: bool,
    /// If set, `via` chooses at random. Otherwise it follows the script.
    pub(crate) dice: Option<ViaDice>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ViaDice {
    pub(crate) seed: u32,
    /// Only one call in this many may choose another method than the first.
    pub(crate) rarity: u16,
}

impl View {
    pub const fn closely(self) -> Mode {
        Mode { view: self, closely: true, dice: None }
    }

    pub const fn at_each_held(self) -> Mode {
        Mode { view: self, closely: false, dice: None }
    }
}

impl Mode {
    /// Makes `via` choose at random, in a cache of `size` entries. A method may visit every entry, as `retain`
    /// does, so the larger the cache is, the more calls use the first method.
    pub(crate) fn rolling(self, seed: u64, size: usize) -> Self {
        let rarity = size.div_ceil(FEW_ENTRIES).clamp(1, u16::MAX.into()) as u16;
        Self { dice: Some(ViaDice { seed: seed as u32, rarity }), ..self }
    }
}

/// How far a comparison got without a problem.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reach {
    /// The lines of the script that ran. The limit may have stopped it before the end.
    pub calls: usize,
    /// The calls that were really made. One line of a script may expand to many.
    pub turns: usize,
    pub most_held: usize,
    /// The first call that the cache did not offer, preferably one that the lab cannot do without.
    pub declined: Option<&'static Verb>,
    /// Whether the cache stored any `Tracked`.
    pub counts_drops: bool,
    /// The calls that began while another thread's was under way.
    pub overlapping: usize,
    /// How often its own `invariants` were checked.
    pub invariants: usize,
    /// Whether the script made a key, a value or a loader panic.
    pub has_panicked: bool,
    /// A call after that panic did not return, which ended the script.
    pub hangs_after_panic: bool,
}

impl Reach {
    pub(crate) fn decline(&mut self, verb: &'static Verb) {
        if self.declined.is_none_or(Verb::has_a_stand_in) {
            self.declined = Some(verb);
        }
    }
}
