//! Tells whether a pattern shows a cliff: a quick look at two sizes, then proof at a third.

use std::time::Instant;

use grimoire_check::Contender;

use super::deadline::OutOfTime;
use super::growth::{self, Reading, is_steep, stands_out};
use super::pattern::Pattern;
use super::play::{Costs, Meter, heap_by_calls};
use super::unroll::{Unrolled, unroll};
use crate::results::CliffKind;

/// Sizes, in multiples of the smallest.
pub const USUAL_LOOK: usize = 32;
pub const LARGE_LOOK: usize = 512;
const LARGEST: usize = 2048;
/// A quick look is at a smaller size than the proof, and so settles for a pause this much less.
const LOOK_DISCOUNT: u64 = 6;
/// Calls, in multiples of the meter's unit. The longer outlasts any sane clean-up's threshold.
const LEAK_LOOK: usize = 64;
const LEAK_PROOF: usize = 8192;
/// A heap that grows more slowly than this may only be meeting a rarer shape of its tree.
const CALLS_PER_LEAKED_BYTE: usize = 250;

pub struct Judge<'a> {
    pub contender: &'a Contender,
    pub meter: Meter,
    pub deadline: Option<Instant>,
    /// The capacity and the cost of the longest call seen on the way to full.
    pub filling: Option<(u64, u64)>,
}

/// A cliff that a quick look suggests.
#[derive(Clone, Copy, Debug)]
pub struct Suspicion {
    pub kind: CliffKind,
    /// The place in `Pattern::steps` of the call that is dear.
    pub step: usize,
    /// The size at which it showed.
    pub size: usize,
}

pub struct Proof {
    pub step: usize,
    /// Capacity and cost; for a leak, calls and bytes.
    pub points: Vec<Reading>,
    /// Calls that show it.
    pub work: Unrolled,
}

/// What a quick look found.
#[derive(Default)]
pub struct Look {
    pub suspicions: Vec<Suspicion>,
    /// How much the cost that grew most grew, cliff or not.
    pub promise: f64,
}

/// How hard to try for a call's true cost.
#[derive(Clone, Copy)]
struct Effort {
    most_plays: usize,
    /// Multiplies the time after which a play is stopped as quadratic.
    patience: u64,
    /// Whether later plays end soon after the first pause.
    focuses: bool,
}

const LOOKING: Effort = Effort { most_plays: 5, patience: 1, focuses: false };
const FINDING_A_MEAN: Effort = Effort { most_plays: 3, patience: 4, focuses: false };
const FINDING_THE_LONGEST: Effort = Effort { most_plays: 4, patience: 4, focuses: false };
/// A stall of the machine sometimes survives three plays at the same call.
const PROVING_A_PAUSE: Effort = Effort { most_plays: 8, patience: 4, focuses: true };

/// How an attempt to prove a call slow ends.
enum Slowness {
    Proved(Proof),
    NotSteep,
    /// The play took too long to finish.
    Stopped,
}

impl Judge<'_> {
    fn unroll(&self, pattern: &Pattern, size: usize) -> Result<Unrolled, OutOfTime> {
        self.unroll_at(pattern, self.capacity(pattern, size), 0)
    }

    fn unroll_at(
        &self,
        it: &Pattern,
        capacity: usize,
        calls: usize,
    ) -> Result<Unrolled, OutOfTime> {
        unroll(it, &self.contender.model, capacity, calls, self.deadline)
    }

    fn capacity(&self, pattern: &Pattern, size: usize) -> usize {
        // A little under the load, since tables are commonly full at just seven eighths.
        let capacity = self.meter.unit * size * pattern.load / 16;
        if pattern.load == 16 { capacity } else { capacity - capacity / 50 }
    }

    /// Plays once, and then again for as long as the costs look like a cliff and the effort allows.
    fn costs<'w>(
        &mut self,
        work: &'w Unrolled,
        effort: Effort,
        look_like_a_cliff: impl Fn(&Costs<'_>) -> bool,
    ) -> Result<Costs<'w>, OutOfTime> {
        let mut costs = Costs::new(work);
        while costs.plays == 0 || (costs.plays < effort.most_plays && look_like_a_cliff(&costs)) {
            costs.play(self.contender, self.meter, effort.patience, self.deadline)?;
            if effort.focuses && costs.plays == 2 {
                costs.focus_on_first_pause();
            }
        }
        if costs.plays > 1 && !costs.was_stopped() {
            self.filling =
                self.filling.max(Some((work.capacity as u64, costs.longest_while_filling)));
        }
        Ok(costs)
    }

    /// Looks for slow calls and pauses between the smallest size and `size`.
    pub fn look(&mut self, pattern: &Pattern, size: usize) -> Result<Look, OutOfTime> {
        let (small, large) = (self.unroll(pattern, 1)?, self.unroll(pattern, size)?);
        let small = self.costs(&small, LOOKING, |costs| costs.plays < 3)?;
        let least_pause = self.meter.least_pause;
        let look = |large: &Costs<'_>| Look::at(pattern, &small, large, size, least_pause);
        let is_suspect =
            |costs: &Costs<'_>| !costs.was_stopped() && !look(costs).suspicions.is_empty();
        Ok(look(&self.costs(&large, LOOKING, is_suspect)?))
    }

    pub fn look_for_leak(&self, pattern: &Pattern) -> Result<Option<Suspicion>, OutOfTime> {
        let leaks = self.leak(pattern, LEAK_LOOK, 1.5)?.is_some()
            && self.leak(pattern, 8 * LEAK_LOOK, 1.5)?.is_some();
        Ok(leaks.then_some(Suspicion { kind: CliffKind::Leak, step: 0, size: 1 }))
    }

    /// The heap must grow in each stretch of calls, and in the last by `factor` times as much as in
    /// the one before, which is a quarter as long.
    fn leak(
        &self,
        pattern: &Pattern,
        length: usize,
        factor: f64,
    ) -> Result<Option<Proof>, OutOfTime> {
        let capacity = (self.meter.unit / 5).max(4);
        let work = self.unroll_at(pattern, capacity, self.meter.unit * length)?;
        let points @ [(_, early), (_, middle), (_, late)] =
            heap_by_calls(self.contender, &work, self.deadline)?;
        let leaks = !pattern.phases.is_empty()
            && middle > early
            && late - middle >= (work.calls.len() / CALLS_PER_LEAKED_BYTE) as f64
            && late - middle >= factor * (middle - early);
        Ok(leaks.then(|| Proof { step: 0, points: points.into(), work }))
    }

    pub fn prove(&mut self, pattern: &Pattern, it: Suspicion) -> Result<Option<Proof>, OutOfTime> {
        let above = if it.size == USUAL_LOOK { LARGE_LOOK } else { LARGEST };
        match it.kind {
            CliffKind::Leak => self.leak(pattern, LEAK_PROOF, 2.0),
            CliffKind::Pause => self.prove_pause(pattern, [1, it.size, above]),
            CliffKind::Slow => {
                let [least, x8, x64, seen, above] =
                    [1, 8, 64, it.size, above].map(|size| self.capacity(pattern, size));
                // The cheapest sizes come first.
                let second_try = match self.prove_slow(pattern, it.step, [least, x8, x64])? {
                    Slowness::Proved(proof) => return Ok(Some(proof)),
                    // The cost may set in only at larger sizes.
                    Slowness::NotSteep => [least, seen, above],
                    // A play that was stopped understates a cost that builds up.
                    Slowness::Stopped => [least / 8, least, x8],
                };
                match self.prove_slow(pattern, it.step, second_try)? {
                    Slowness::Proved(proof) => Ok(Some(proof)),
                    _ => Ok(None),
                }
            }
        }
    }

    /// The step's mean cost at the last capacity must be steeply above that at the other two.
    fn prove_slow(
        &mut self,
        pattern: &Pattern,
        step: usize,
        capacities: [usize; 3],
    ) -> Result<Slowness, OutOfTime> {
        let mut points = Vec::new();
        for capacity in capacities {
            let (mut work, is_last) = (self.unroll_at(pattern, capacity, 0)?, points.len() == 2);
            let point = |costs: &Costs<'_>| {
                let point = (costs.work.capacity as u64, costs.mean(step)?);
                (!is_last || is_steep(&points, point)).then_some(point)
            };
            let costs = self.costs(&work, FINDING_A_MEAN, |costs| point(costs).is_some())?;
            // A fill that was stopped never reached this capacity.
            let played = costs.calls_played();
            match point(&costs).filter(|_| played >= capacity) {
                Some(point) => points.push(point),
                None if costs.was_stopped() => return Ok(Slowness::Stopped),
                None => break,
            }
            if is_last {
                work.calls.truncate(played);
                return Ok(Slowness::Proved(Proof { step, points, work }));
            }
        }
        Ok(Slowness::NotSteep)
    }

    /// The longest call at the last size must stand out, and be steeply above that at the other two.
    fn prove_pause(
        &mut self,
        pattern: &Pattern,
        [small, medium, large]: [usize; 3],
    ) -> Result<Option<Proof>, OutOfTime> {
        // What is told must not be too short, and what proves must not be too long.
        let (mut points, mut told) = (Vec::new(), Vec::new());
        for size in [small, medium] {
            let work = self.unroll(pattern, size)?;
            let costs = self.costs(&work, FINDING_THE_LONGEST, |_| true)?;
            let Some((cost, _)) = costs.longest() else { return Ok(None) };
            points.push((work.capacity as u64, cost as f64));
            told.push((work.capacity as u64, cost.max(costs.longest_once_full) as f64));
        }
        let (work, least_pause) = (self.unroll(pattern, large)?, self.meter.least_pause);
        let pause = |costs: &Costs<'_>| {
            let (cost, step) = costs.longest()?;
            let point = (work.capacity as u64, cost as f64);
            let is_pause =
                is_steep(&points, point) && stands_out(cost, costs.mean(step), least_pause);
            is_pause.then_some((point, step))
        };
        let costs = self.costs(&work, PROVING_A_PAUSE, |costs| pause(costs).is_some())?;
        let Some((point, step)) = pause(&costs) else { return Ok(None) };
        told.push((point.0, point.1.max(costs.longest_once_full as f64)));
        Ok(Some(Proof { step, points: told, work }))
    }
}

impl Look {
    /// Compares a pattern's costs at the smallest size with those at `size`.
    fn at(
        pattern: &Pattern,
        small: &Costs<'_>,
        large: &Costs<'_>,
        size: usize,
        least_pause: u64,
    ) -> Self {
        let mut look = Self::default();
        for step in 0..pattern.steps().len() {
            if let (Some(from), Some(to)) = (small.mean(step), large.mean(step)) {
                look.promise = look.promise.max(to / from);
                if growth::is_suspect(to / from, size) {
                    look.suspicions.push(Suspicion { kind: CliffKind::Slow, step, size });
                }
            }
        }
        if let (Some((from, _)), Some((to, step))) = (small.longest(), large.longest()) {
            let factor = to as f64 / from as f64;
            look.promise = look.promise.max(factor);
            if growth::is_suspect(factor, size)
                && stands_out(to * LOOK_DISCOUNT, large.mean(step), least_pause)
            {
                look.suspicions.push(Suspicion { kind: CliffKind::Pause, step, size });
            }
        }
        look
    }
}
