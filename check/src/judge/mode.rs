//! How a script is compared with a model, and how far that got.

use crate::script::Verb;

/// Up to this many entries, a call that looks at all of them is about as cheap as any.
const FEW_ENTRIES: usize = 64;

/// What is compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    /// Only the answers of the script protocol.
    Answers,
    /// Also the forgotten entry or the reason for a refusal, the state, and the self-check.
    State,
    /// As `State`, going on with a clone after each look at the state.
    Cloned,
    /// As `State`, with a hasher that sends every key to one value.
    Colliding,
}

/// How a script is compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mode {
    pub view: View,
    /// Whether to look at the state after every call, or only after each `held`. For a plain cache,
    /// whether each use of a `Tracked` is checked to come before its drop.
    pub closely: bool,
    /// With these, `via` is left to chance. Without them, it follows the script.
    pub(crate) dice: Option<ViaDice>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ViaDice {
    pub(crate) seed: u32,
    /// Of so many calls, one may take another choice than the first.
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
    /// Leaves `via` to chance in a cache of `size` entries. A choice may look at every entry, as
    /// `retain` does, so the larger the cache is, the more calls take the first.
    pub(crate) fn rolling(self, seed: u64, size: usize) -> Self {
        let rarity = size.div_ceil(FEW_ENTRIES).clamp(1, u16::MAX.into()) as u16;
        Self { dice: Some(ViaDice { seed: seed as u32, rarity }), ..self }
    }
}

/// How far a comparison got without a problem.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reach {
    /// Fewer than the script has, if the limit stopped it.
    pub calls: usize,
    /// The calls that were really made. One of a script may stand for many.
    pub turns: usize,
    pub most_held: usize,
    /// The first call that it did not offer, and if possible one for which the lab has no stand-in.
    pub declined: Option<&'static Verb>,
    /// Whether it was given any `Tracked`.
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
