//! Grimoires that give correct answers but have a deliberately planted cliff or leak. They measure how well
//! the hunt finds such problems.

mod cliffs;
mod maps;

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use grimoire_check::Contender;
use grimoire_check::internals::GRIMOIRE;

pub use self::cliffs::SeededCliff;
use self::maps::Maps;
use crate::hunt::{Scope, hunt};

impl SeededCliff {
    pub fn contender(self) -> Contender {
        let make = move |capacity| Maps::with(Some(self), capacity);
        Contender::made_by(&format!("{self:?}"), self.words(), make)
    }

    /// For each seed from which the hunt finds this cliff within `time`, how long that took, including
    /// shrinking.
    pub fn times_to_find(self, seeds: u64, time: Duration) -> Vec<Duration> {
        let found = (1..=seeds).filter_map(|seed| {
            let scope = Scope { until: Some(self.kind()), ..Scope::timed(&GRIMOIRE, seed, time) };
            let start = Instant::now();
            let (hunt, _) = hunt(&self.contender(), scope).ok()?;
            hunt.cliffs.iter().any(|cliff| cliff.kind == self.kind()).then(|| start.elapsed())
        });
        found.collect()
    }
}

/// The same Grimoire with no cliff. Any cliff reported of it is a false alarm.
pub fn control() -> Contender {
    Contender::new::<Maps>("btreemap", "two of std's B-tree maps")
}

/// Three Grimoires for testing the leak check, which allocate extra memory when created with capacity 3.
/// The first leaks 40 bytes. The second keeps 40 bytes in a bounded pool. The third leaks 32 MiB, and
/// panics once it has leaked 1 GiB.
pub fn leak_examples() -> [Contender; 3] {
    static TABLES: AtomicUsize = AtomicUsize::new(0);
    static POOL: Mutex<Vec<Vec<u8>>> = Mutex::new(Vec::new());
    let made = |name, about, keep: fn(Vec<u8>)| {
        Contender::made_by(name, about, move |capacity| {
            if capacity == 3 {
                keep(vec![0; 40]);
            }
            Maps::with(None, capacity)
        })
    };
    let pool = |block| {
        let mut pool = POOL.lock().expect("no call has panicked");
        pool.push(block);
        pool.truncate(1000);
    };
    let forget_a_table = |_| {
        assert!(TABLES.fetch_add(1, Ordering::Relaxed) < 32, "the memory has run out");
        std::hint::black_box(vec![0_u8; 32 << 20].leak());
    };
    [
        made("ForgetsABlock", "leaks", |block| _ = std::hint::black_box(block.leak())),
        made("KeepsAPool", "does not leak", pool),
        made("ForgetsATable", "leaks much", forget_a_table),
    ]
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicU64;

    use grimoire_check::Plan;

    use super::*;
    use crate::hunt::play::CostMeter;
    use crate::results::CliffKind;

    /// Counts the spells that a cliff visits instead of measuring time, so that the tests do not depend on
    /// timing.
    const COUNTED: CostMeter = CostMeter {
        unit: 32,
        least_pause: 300,
        allowance: 100_000,
        fair_call: 20,
        stolen: || 0,
        least_moving_pause: 0.5,
        cost_of: |call| {
            maps::LOOKED_AT.set(0);
            call();
            1 + maps::LOOKED_AT.get()
        },
    };

    fn scope(max_patterns: u64, until: Option<CliffKind>) -> Scope {
        let timed = Scope::timed(&GRIMOIRE, 1, Duration::ZERO);
        Scope { meter: COUNTED, time: None, max_patterns, until, ..timed }
    }

    #[test]
    fn every_seeded_cliff_answers_rightly_and_is_found_as_its_kind() {
        for cliff in SeededCliff::ALL {
            Plan::new().smaller_world().calls(5000).check_contender(&cliff.contender()).unwrap();
            let (hunt, _) = hunt(&cliff.contender(), scope(600, Some(cliff.kind()))).unwrap();
            assert!(hunt.cliffs.iter().any(|found| found.kind == cliff.kind()), "{cliff:?}");
        }
    }

    #[test]
    fn a_cliff_is_shrunk_to_what_it_needs() {
        let cliff = SeededCliff::RescansBeforeRefusing;
        let (hunt, scripts) = hunt(&cliff.contender(), scope(600, Some(CliffKind::Slow))).unwrap();
        let cliff = &hunt.cliffs[0];
        assert_eq!((cliff.pattern.matches(';').count(), &*cliff.call), (1, "prepare"), "{cliff:?}");
        assert!(cliff.growth > 40.0 && scripts[0].len() > 100);
    }

    #[test]
    fn a_hunt_with_no_time_for_the_known_patterns_says_so() {
        let is_cut_short = |scope| hunt(&control(), scope).unwrap().0.is_cut_short;
        assert!(is_cut_short(Scope::timed(&GRIMOIRE, 1, Duration::ZERO)));
        assert!(!is_cut_short(scope(1, None)));
    }

    #[test]
    fn a_cost_that_grows_and_varies_as_a_b_trees_does_is_no_cliff() {
        static MOST: AtomicU64 = AtomicU64::new(0);
        let cost_of = |call: &mut dyn FnMut()| {
            maps::COMPARED.set(0);
            call();
            MOST.fetch_max(maps::COMPARED.get(), Ordering::Relaxed);
            1 + maps::COMPARED.get()
        };
        let meter = CostMeter { cost_of, fair_call: 100, ..COUNTED };
        let (hunt, _) = hunt(&control(), Scope { meter, ..scope(100, None) }).unwrap();
        assert_eq!((hunt.patterns, hunt.cliffs.len()), (100, 0), "{:?}", hunt.cliffs);
        assert!(MOST.load(Ordering::Relaxed) > 30, "the meter must see the control's work");
    }
}
