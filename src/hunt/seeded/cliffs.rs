//! The seeded cliffs: each is one costly habit in an otherwise scalable Grimoire.

use self::SeededCliff::*;
use crate::results::CliffKind;

grimoire_common::worded!(SeededCliff {
    RescansBeforeRefusing: "a refusal first looks at every spell",
    WalksPastBound: "an eviction walks past the bound spells",
    UnbindingWalks: "unbinding searches for the spell's old place",
    LastChargeShifts: "a last charge closes the gap in a vector",
    ScansGhosts: "the return of an evicted name searches a list",
    HashesPrefix: "only a name's first 32 letters are hashed",
    HashesEnds: "only a name's first and last 16 letters are hashed",
    CastAfterBinding: "casting the spell just bound searches for it",
    DefersHits: "an eviction does the ordering that hits put off",
    SweepsTombstones: "every n evictions, one sweeps the table",
    SweepsAtRandom: "that sweep falls on another eviction in each run",
    RetiresQueue: "a weaker arrival moves every queued spell",
    ShrinksAtAQuarter: "the storage is rebuilt when a quarter full",
    SlotsLeak: "spent slots are never reused",
    KeepsTickets: "each hit leaves a ticket until the next eviction",
    KeepsLevels: "the list of a power is never freed",
    RemembersRefused: "refused names are remembered for ever",
});

impl SeededCliff {
    pub fn kind(self) -> CliffKind {
        match self {
            DefersHits | SweepsTombstones | SweepsAtRandom | RetiresQueue | ShrinksAtAQuarter => {
                CliffKind::Pause
            }
            SlotsLeak | KeepsTickets | KeepsLevels | RemembersRefused => CliffKind::Leak,
            _ => CliffKind::Slow,
        }
    }
}
