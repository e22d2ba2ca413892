//! Decides whether a pattern of calls shows a cliff. It screens the pattern at two capacities, and confirms
//! any suspected cliff at a third.

use std::time::Instant;

use grimoire_check::Contender;

use super::growth::{self, Reading, is_steep, stands_out};
use super::pattern::Pattern;
use super::play::{CostMeter, Costs, heap_by_calls};
use super::unroll::{OutOfTime, Unrolled, unroll};
use crate::results::CliffKind;

/// The capacities for screening, as multiples of the smallest capacity.
pub const USUAL_SIZE: usize = 32;
pub const LARGE_SIZE: usize = 512;
const LARGEST: usize = 2048;
/// Screening uses a smaller capacity than the proof, so it accepts a pause that is this many times shorter.
const SCREENING_DISCOUNT: u64 = 6;
/// The numbers of calls that screen for a leak and prove it, in multiples of the meter's unit. The proof is
/// long enough for any reasonable periodic clean-up to run.
const LEAK_SCREENING: usize = 64;
const LEAK_PROOF: usize = 8192;
/// Slower growth than a byte per this many calls is ignored: a tree may only have reached a rarer, larger
/// shape.
const CALLS_PER_LEAKED_BYTE: usize = 250;

pub struct Judge<'a> {
    pub contender: &'a Contender,
    pub meter: CostMeter,
    pub deadline: Option<Instant>,
    /// The capacity, and the cost of the longest call while the cache filled up to that capacity.
    pub filling: Option<(u64, u64)>,
}

/// A cliff that screening suggests, and that is not yet proved.
#[derive(Clone, Copy, Debug)]
pub struct Suspicion {
    pub kind: CliffKind,
    /// The index in `Pattern::steps` of the expensive call.
    pub step: usize,
    /// The capacity at which the cliff showed, as a multiple of the smallest capacity.
    pub size: usize,
}

pub struct Proof {
    pub step: usize,
    /// Capacity and cost; for a leak, calls and bytes.
    pub points: Vec<Reading>,
    /// The calls that show the cliff.
    pub work: Unrolled,
}

/// The result of screening one pattern.
#[derive(Default)]
pub struct Screening {
    pub suspicions: Vec<Suspicion>,
    /// The largest factor by which any cost grew, whether or not that is a cliff.
    pub growth: f64,
}

/// How much work to spend on measuring a call's true cost.
#[derive(Clone, Copy)]
struct Effort {
    most_plays: usize,
    /// Multiplies the time after which a run is stopped for taking quadratic time.
    patience: u64,
    /// Whether later runs end soon after the first pause.
    focuses: bool,
}

const SCREENING: Effort = Effort { most_plays: 5, patience: 1, focuses: false };
const FINDING_A_MEAN: Effort = Effort { most_plays: 3, patience: 4, focuses: false };
const FINDING_THE_LONGEST: Effort = Effort { most_plays: 4, patience: 4, focuses: false };
/// Many runs are needed, because a stall of the machine sometimes hits the same call in three runs.
const PROVING_A_PAUSE: Effort = Effort { most_plays: 8, patience: 4, focuses: true };

/// How an attempt to prove a call slow ends.
enum Slowness {
    Proved(Proof),
    NotSteep,
    /// The run was stopped because it took too long.
    Stopped,
}

impl Judge<'_> {
    fn unroll(&self, pattern: &Pattern, size: usize) -> Result<Unrolled, OutOfTime> {
        unroll(pattern, &self.contender.model, self.capacity(pattern, size), 0, self.deadline)
    }

    fn capacity(&self, pattern: &Pattern, size: usize) -> usize {
        // Stay a little under the load factor, because many hash tables grow at exactly seven eighths.
        let capacity = self.meter.unit * size * pattern.load / 16;
        if pattern.load == 16 { capacity } else { capacity - capacity / 50 }
    }

    /// Runs the calls once, and repeats them for as long as the costs look like a cliff and the effort
    /// allows.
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
    pub fn screen(&mut self, pattern: &Pattern, size: usize) -> Result<Screening, OutOfTime> {
        let (small, large) = (self.unroll(pattern, 1)?, self.unroll(pattern, size)?);
        let small = self.costs(&small, SCREENING, |costs| costs.plays < 3)?;
        let least_pause = self.meter.least_pause;
        let screen = |large: &Costs<'_>| Screening::at(pattern, &small, large, size, least_pause);
        let is_suspect =
            |costs: &Costs<'_>| !costs.was_stopped() && !screen(costs).suspicions.is_empty();
        Ok(screen(&self.costs(&large, SCREENING, is_suspect)?))
    }

    pub fn screen_for_leak(&self, pattern: &Pattern) -> Result<Option<Suspicion>, OutOfTime> {
        let leaks = self.leak(pattern, LEAK_SCREENING, 1.5)?.is_some()
            && self.leak(pattern, 8 * LEAK_SCREENING, 1.5)?.is_some();
        Ok(leaks.then_some(Suspicion { kind: CliffKind::Leak, step: 0, size: 1 }))
    }

    /// Tests for a leak. The heap must grow in both measured stretches of calls. The second stretch is four
    /// times as long as the first, and must add at least `factor` times as many bytes.
    fn leak(
        &self,
        pattern: &Pattern,
        length: usize,
        factor: f64,
    ) -> Result<Option<Proof>, OutOfTime> {
        let capacity = (self.meter.unit / 5).max(4);
        let calls = self.meter.unit * length;
        let work = unroll(pattern, &self.contender.model, capacity, calls, self.deadline)?;
        let points @ [(_, early), (_, middle), (_, late)] =
            heap_by_calls(self.contender, &work, self.deadline)?;
        let leaks = !pattern.phases.is_empty()
            && middle > early
            && late - middle >= (work.calls.len() / CALLS_PER_LEAKED_BYTE) as f64
            && late - middle >= factor * (middle - early);
        Ok(leaks.then(|| Proof { step: 0, points: points.into(), work }))
    }

    pub fn prove(&mut self, pattern: &Pattern, it: Suspicion) -> Result<Option<Proof>, OutOfTime> {
        let above = if it.size == USUAL_SIZE { LARGE_SIZE } else { LARGEST };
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
                    // A run that was stopped understates a cost that builds up, so try smaller capacities.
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
            let mut work = unroll(pattern, &self.contender.model, capacity, 0, self.deadline)?;
            let is_last = points.len() == 2;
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
        // The proof uses `points`, which never overstate a pause. The report uses `reported`, which never
        // understate it.
        let (mut points, mut reported) = (Vec::new(), Vec::new());
        for size in [small, medium] {
            let work = self.unroll(pattern, size)?;
            let costs = self.costs(&work, FINDING_THE_LONGEST, |_| true)?;
            let Some((cost, _)) = costs.longest() else { return Ok(None) };
            points.push((work.capacity as u64, cost as f64));
            reported.push((work.capacity as u64, cost.max(costs.longest_once_full) as f64));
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
        reported.push((point.0, point.1.max(costs.longest_once_full as f64)));
        Ok(Some(Proof { step, points: reported, work }))
    }
}

impl Screening {
    /// Compares a pattern's costs at the smallest size with those at `size`.
    fn at(
        pattern: &Pattern,
        small: &Costs<'_>,
        large: &Costs<'_>,
        size: usize,
        least_pause: u64,
    ) -> Self {
        let mut result = Self::default();
        for step in 0..pattern.steps().len() {
            if let (Some(from), Some(to)) = (small.mean(step), large.mean(step)) {
                result.growth = result.growth.max(to / from);
                if growth::is_suspect(to / from, size) {
                    result.suspicions.push(Suspicion { kind: CliffKind::Slow, step, size });
                }
            }
        }
        if let (Some((from, _)), Some((to, step))) = (small.longest(), large.longest()) {
            let factor = to as f64 / from as f64;
            result.growth = result.growth.max(factor);
            if growth::is_suspect(factor, size)
                && stands_out(to * SCREENING_DISCOUNT, large.mean(step), least_pause)
            {
                result.suspicions.push(Suspicion { kind: CliffKind::Pause, step, size });
            }
        }
        result
    }
}
