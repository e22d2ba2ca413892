//! The list of deliberately planted cliffs. Each is one performance bug in a Grimoire that otherwise scales
//! well.

use self::SeededCliff::*;
use crate::results::CliffKind;

grimoire_common::worded!(SeededCliff {
    RescansBeforeRefusing: "the cache scans every spell before it refuses a new spell",
    WalksPastBound: "an eviction walks past the bound spells",
    UnbindingWalks: "unbinding searches for the spell's old place",
    LastChargeShifts: "casting a spell's last charge shifts a vector to close the gap",
    ScansGhosts: "preparing a name that was just evicted searches a list",
    HashesPrefix: "only a name's first 32 letters are hashed",
    HashesEnds: "only a name's first and last 16 letters are hashed",
    CastAfterBinding: "casting the spell that was just bound does a linear search",
    DefersHits: "hits defer their reordering, and the next eviction does all of it",
    SweepsTombstones: "at regular intervals, an eviction sweeps the whole table for tombstones",
    SweepsAtRandom: "the sweep for tombstones comes at a different eviction in each run",
    RetiresQueue: "a new spell of lower power makes the cache move every queued spell",
    ShrinksAtAQuarter: "the storage is rebuilt when it drops to a quarter full",
    SlotsLeak: "the slot of a spell that has run out of charges is never reused",
    KeepsTickets: "each hit appends a record, which only the next eviction frees",
    KeepsLevels: "the list for each power is kept even after it is empty",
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
