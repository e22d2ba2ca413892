//! Finds memory that stays allocated after a cache is dropped, as a leak sanitizer would.
//!
//! The heap of all threads is counted, because a cache may free memory on another thread. So no other work
//! may run at the same time.

use std::time::{Duration, Instant};

use grimoire_check::internals::{
    CacheUnderTest, Call, Kind, Limit, Mode, Model, Pulse, Reach, catching_panics, turns, watched,
};
use grimoire_check::{Contender, Finding};
use grimoire_common::words::plural;

use crate::heap::growth_of_all_threads;

const RULE: &str = "Once a cache is dropped, all the memory that it allocated is freed.";

/// A script is run once, twice, four times and so on. A leak is suspected if each of these rounds grows the
/// heap.
const ROUNDS: u32 = 6;
/// The rounds are tried this many times, because memory freed by one of the lab's exiting threads can hide
/// growth.
const ATTEMPTS: usize = 4;
/// A suspected leak is run up to this round, because a pool or batched garbage collection eventually stops
/// growing.
const ROUNDS_OF_PROOF: u32 = 18;
const TIME_FOR_PROOF: Duration = Duration::from_secs(2);
/// Leaked memory is lost for good, so the rounds stop before a script leaks this much. Pools are assumed to
/// be smaller.
const MOST_BYTES: isize = 256 << 20;
/// Shrinking tries many scripts, so each script may leak less, and the total has a limit too.
const MOST_BYTES_FOR_A_SMALLER_SCRIPT: isize = 1 << 20;
const MOST_BYTES_FOR_SHRINKING: isize = 2 * MOST_BYTES;
/// The first round may fill a table that is made only once.
const LEAST_ROUNDS: u32 = 2;

/// Checks only that a contender frees its memory. The contender's answers are not checked.
pub struct LeakCheck<'a> {
    contender: &'a Contender,
    /// The heap before any script.
    first: isize,
}

struct Suspicion {
    /// The heap before the first run of the script.
    first: isize,
    plays: isize,
    /// The bytes that each run of the latest round left allocated.
    bytes: isize,
}

impl CacheUnderTest for LeakCheck<'_> {
    fn compare_as(
        &mut self,
        _: &Model,
        calls: &[Call],
        mode: Mode,
        limit: Limit,
    ) -> Result<Reach, Finding> {
        let Some(bytes) = self.bytes_left_by_a_play(calls, limit) else {
            return Ok(Reach::default());
        };
        let how = format!("Each run of the script left {} allocated", plural(bytes, "byte"));
        Err(Finding::new(calls, mode, Kind::Drops(RULE).saying(how)))
    }

    fn model(&self) -> Model {
        self.contender.model
    }

    /// With an empty type name, the finding prints no Rust test. An ordinary test would not detect the
    /// leak.
    fn rust_type(&self) -> Option<&str> {
        Some("")
    }
}

impl<'a> LeakCheck<'a> {
    pub fn new(contender: &'a Contender) -> Self {
        Self { contender, first: growth_of_all_threads() }
    }

    fn bytes_left_by_a_play(&self, calls: &[Call], limit: Limit) -> Option<usize> {
        if limit.is_strict() && growth_of_all_threads() - self.first > MOST_BYTES_FOR_SHRINKING {
            return None;
        }
        let Suspicion { first, mut plays, bytes } =
            (0..ATTEMPTS).find_map(|_| self.suspicion(calls, limit))?;
        let growth = || growth_of_all_threads() - first;
        let keeps_up = |plays: isize| 2 * growth() >= plays * bytes;

        // The cache may have a background thread that has not freed the memory yet.
        let deadline = Instant::now() + 2 * limit.time_for_drops();
        while keeps_up(plays) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(5));
        }
        let deadline = Instant::now() + TIME_FOR_PROOF;
        for round in (ROUNDS..ROUNDS_OF_PROOF).filter(|_| !limit.is_strict()) {
            if !keeps_up(plays)
                || growth() + (bytes << round) > MOST_BYTES
                || Instant::now() > deadline
            {
                break;
            }
            plays += self.play(calls, 1 << round, limit)?;
        }
        keeps_up(plays).then_some(bytes as usize)
    }

    fn suspicion(&self, calls: &[Call], mut limit: Limit) -> Option<Suspicion> {
        let (first, mut plays, mut bytes) = (growth_of_all_threads(), 0, 0);
        let most = if limit.is_strict() { MOST_BYTES_FOR_A_SMALLER_SCRIPT } else { MOST_BYTES };
        for round in 0..ROUNDS {
            let before = growth_of_all_threads();
            if round >= LEAST_ROUNDS && before - first + (bytes << round) > most {
                break;
            }
            plays += self.play(calls, 1 << round, limit)?;
            bytes = (growth_of_all_threads() - before) >> round;
            if bytes < 1 || limit.is_reached(0) {
                return None;
            }
        }
        Some(Suspicion { first, plays, bytes })
    }

    /// Runs the script `times` times on a new thread, whose thread-locals are freed when it ends. Returns
    /// `times`, or `None` if the cache panics or hangs.
    fn play(&self, calls: &[Call], times: isize, limit: Limit) -> Option<isize> {
        let (Contender { model, start, .. }, calls) = (self.contender.clone(), calls.to_vec());
        let play_once = move |pulse: &Pulse| {
            let (mut cache, scripted) = (start(), turns(&model, &calls));
            for call in scripted.map(|turn| turn.call.into_owned()).chain(model.tidying()) {
                cache.answer(&call);
                pulse.beat();
            }
        };
        let work =
            move |pulse: &Pulse| catching_panics(|| (0..times).for_each(|_| play_once(pulse)));
        watched(move |step| limit.call_timeout(step), work).ok()?.ok().map(|()| times)
    }
}
