//! The seeded cliffs.

use crate::results::CliffKind;

macro_rules! cliffs {
    ($($cliff:ident: $kind:ident, $about:literal;)*) => {
        /// One costly habit in an otherwise scalable Grimoire.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum SeededCliff { $($cliff),* }

        impl SeededCliff {
            pub const ALL: &[Self] = &[$(Self::$cliff),*];

            pub fn kind(self) -> CliffKind {
                match self { $(Self::$cliff => CliffKind::$kind),* }
            }

            pub fn about(self) -> &'static str {
                match self { $(Self::$cliff => $about),* }
            }
        }
    };
}

cliffs! {
    RescansBeforeRefusing: Slow, "a refusal first looks at every spell";
    WalksPastBound: Slow, "an eviction walks past the bound spells";
    UnbindingWalks: Slow, "unbinding searches for the spell's old place";
    LastChargeShifts: Slow, "a last charge closes the gap in a vector";
    ScansGhosts: Slow, "the return of an evicted name searches a list";
    HashesPrefix: Slow, "only a name's first 32 letters are hashed";
    CastAfterBinding: Slow, "casting the spell just bound searches for it";
    DefersHits: Pause, "an eviction does the ordering that hits put off";
    SweepsTombstones: Pause, "every n evictions, one sweeps the table";
    SweepsAtRandom: Pause, "that sweep falls on another eviction in each run";
    RetiresQueue: Pause, "a weaker arrival moves every queued spell";
    ShrinksAtAQuarter: Pause, "the storage is rebuilt when a quarter full";
    SlotsLeak: Leak, "spent slots are never reused";
    KeepsTickets: Leak, "each hit leaves a ticket until the next eviction";
    KeepsLevels: Leak, "the list of a power is never freed";
    RemembersRefused: Leak, "refused names are remembered for ever";
}
