//! Grimoires that answer rightly but have a cliff, by which the hunt's power is measured.

mod maps;

use std::time::{Duration, Instant};

use grimoire_check::Contender;

use self::maps::Maps;
use super::{Scope, hunt};
use crate::results::Kind;

macro_rules! flaws {
    ($($flaw:ident: $kind:ident, $about:literal;)*) => {
        /// One costly habit in an otherwise scalable Grimoire.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Flaw { $($flaw),* }

        impl Flaw {
            pub const ALL: &[Self] = &[$(Self::$flaw),*];

            pub fn kind(self) -> Kind {
                match self { $(Self::$flaw => Kind::$kind),* }
            }

            pub fn about(self) -> &'static str {
                match self { $(Self::$flaw => $about),* }
            }
        }
    };
}

flaws! {
    RescansBeforeRefusing: Slow, "a refusal first looks at every spell";
    WalksPastBound: Slow, "an eviction walks past the bound spells";
    UnbindingWalks: Slow, "unbinding searches for the spell's old place";
    LastChargeShifts: Slow, "a last charge closes the gap in a vector";
    ScansGhosts: Slow, "the return of an evicted name searches a list";
    HashesPrefix: Slow, "only a name's first 32 letters are hashed";
    CastAfterBinding: Slow, "casting the spell just bound searches for it";
    DefersHits: Pause, "an eviction does the ordering that hits put off";
    SweepsTombstones: Pause, "every n evictions, one sweeps the table";
    RetiresQueue: Pause, "a weaker arrival moves every queued spell";
    ShrinksAtAQuarter: Pause, "the storage is rebuilt when a quarter full";
    SlotsLeak: Leak, "spent slots are never reused";
    KeepsTickets: Leak, "each hit leaves a ticket until the next eviction";
    KeepsLevels: Leak, "the list of a power is never freed";
    RemembersRefused: Leak, "refused names are remembered for ever";
}

impl Flaw {
    pub fn contender(self) -> Contender {
        let make = move |capacity| Maps::with(Some(self), capacity);
        Contender::made_by(&format!("{self:?}"), self.about(), make)
    }

    /// For each seed that finds it within `time`, how long that took, shrinking included.
    pub fn trial(self, seeds: u64, time: Duration) -> Vec<Duration> {
        let found = (1..=seeds).filter_map(|seed| {
            let (start, until) = (Instant::now(), Some(self.kind()));
            let (hunt, _) = hunt(&self.contender(), &Scope { until, ..Scope::timed(seed, time) });
            hunt.cliffs.iter().any(|cliff| cliff.kind == self.kind()).then(|| start.elapsed())
        });
        found.collect()
    }
}

/// The same Grimoire with no flaw. Any cliff reported of it is a false alarm.
pub fn control() -> Contender {
    Contender::new::<Maps>("btreemap", "two of std's B-tree maps")
}

#[cfg(test)]
mod tests {
    use grimoire_check::Plan;

    use super::*;
    use crate::hunt::Meter;

    /// The spells that a flaw looks at, in place of time.
    const COUNTED: Meter = Meter {
        unit: 32,
        least_pause: 300,
        allowance: 100_000,
        fair_call: 20,
        cost_of: |call| {
            maps::LOOKED_AT.set(0);
            call();
            1 + maps::LOOKED_AT.get()
        },
    };

    fn scope(max_patterns: u64, until: Option<Kind>) -> Scope {
        Scope { meter: COUNTED, time: None, max_patterns, until, ..Scope::timed(1, Duration::ZERO) }
    }

    #[test]
    fn every_flaw_answers_rightly_and_is_found_as_its_kind() {
        for flaw in Flaw::ALL {
            Plan::new().smaller_world().calls(5000).check_contender(&flaw.contender()).unwrap();
            let (hunt, _) = hunt(&flaw.contender(), &scope(600, Some(flaw.kind())));
            assert!(hunt.cliffs.iter().any(|cliff| cliff.kind == flaw.kind()), "{flaw:?}");
        }
    }

    #[test]
    fn a_cliff_is_shrunk_to_what_it_needs() {
        let flaw = Flaw::RescansBeforeRefusing;
        let (hunt, scripts) = hunt(&flaw.contender(), &scope(600, Some(Kind::Slow)));
        let cliff = &hunt.cliffs[0];
        assert_eq!((cliff.pattern.matches(';').count(), &*cliff.call), (1, "prepare"), "{cliff:?}");
        assert!(cliff.growth > 40.0 && scripts[0].len() > 100);
    }

    #[test]
    fn the_control_has_no_cliff() {
        let (hunt, _) = hunt(&control(), &scope(100, None));
        assert_eq!((hunt.patterns, hunt.cliffs.len()), (100, 0));
    }
}
