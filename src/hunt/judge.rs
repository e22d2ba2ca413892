//! Tells whether a pattern shows a cliff: a quick look at two sizes, then proof at a third.

use std::time::Instant;

use grimoire_check::Contender;

use super::pattern::Pattern;
use super::play::{Costs, Meter, heap_by_calls};
use super::unroll::{Unrolled, unroll};
use super::{Kind, OutOfTime};

/// Sizes, in multiples of the smallest. Cache misses alone make a call up to ten times dearer
/// over the whole range.
pub const USUAL_LOOK: usize = 32;
pub const LARGE_LOOK: usize = 512;
const LARGEST: usize = 2048;
/// A cost counts as growing with n if it grows at least as n to this power.
const EXPONENT: f64 = 0.62;
/// A cost is worth a closer look if it grows as n to this power.
const SUSPECT_EXPONENT: f64 = 0.5;
/// A pause is this many times the mean cost of its step.
const PAUSE_OVER_MEAN: f64 = 40.0;
/// A quick look is at a smaller size than the proof, and so settles for a pause this much less.
const LOOK_DISCOUNT: u64 = 6;
/// A stall sometimes survives three plays at the same call.
const LOOKING_PLAYS: usize = 3;
const PROVING_PLAYS: usize = 8;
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
    pub kind: Kind,
    /// The place in `Pattern::steps` of the call that is dear.
    pub step: usize,
    /// The size at which it showed.
    pub size: usize,
}

pub struct Proof {
    pub step: usize,
    /// Capacity and cost; for a leak, calls and bytes.
    pub points: Vec<(u64, f64)>,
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

fn grows(from: (u64, f64), to: (u64, f64)) -> bool {
    to.1 / from.1 >= (to.0 as f64 / from.0 as f64).powf(EXPONENT)
}

impl Judge<'_> {
    fn unroll(&self, pattern: &Pattern, size: usize) -> Result<Unrolled, OutOfTime> {
        unroll(pattern, self.capacity(pattern, size), 0, self.deadline)
    }

    fn capacity(&self, pattern: &Pattern, size: usize) -> usize {
        // A little under the load, since tables are commonly full at just seven eighths.
        let capacity = self.meter.unit * size * pattern.load / 16;
        if pattern.load == 16 { capacity } else { capacity - capacity / 50 }
    }

    /// Plays up to `plays` times, for as long as `is_in_doubt`.
    fn costs<'w>(
        &mut self,
        work: &'w Unrolled,
        (plays, patience): (usize, u64),
        is_in_doubt: impl Fn(&Costs<'_>) -> bool,
    ) -> Result<Costs<'w>, OutOfTime> {
        let mut costs = Costs::new(work);
        while costs.plays == 0 || (costs.plays < plays && is_in_doubt(&costs)) {
            costs.play(self.contender, self.meter, patience, self.deadline)?;
            if plays == PROVING_PLAYS && costs.plays == 2 {
                costs.focus_on_first_pause();
            }
        }
        if costs.plays > 1 && !costs.was_stopped() {
            let seen = (work.capacity as u64, costs.longest_while_filling());
            // Of two readings at one capacity, the lesser has less of the machine in it.
            if self.filling.is_none_or(|(n, cost)| seen.0 > n || (seen.0 == n && seen.1 < cost)) {
                self.filling = Some(seen);
            }
        }
        Ok(costs)
    }

    /// Looks for slow calls and pauses between the smallest size and `size`.
    pub fn look(&mut self, pattern: &Pattern, size: usize) -> Result<Look, OutOfTime> {
        let (small, large) = (self.unroll(pattern, 1)?, self.unroll(pattern, size)?);
        let small = self.costs(&small, (LOOKING_PLAYS, 1), |_| true)?;
        let (steps, least_pause) = (pattern.steps().len(), self.meter.least_pause);
        let look = |large: &Costs<'_>| {
            let mut look = Look::default();
            let mut note = |kind, step, growth: f64, is_suspect| {
                look.promise = look.promise.max(growth);
                look.suspicions.extend(
                    (is_suspect && growth >= (size as f64).powf(SUSPECT_EXPONENT))
                        .then_some(Suspicion { kind, step, size }),
                );
            };
            for step in 0..steps {
                if let (Some(from), Some(to)) = (small.mean(step), large.mean(step)) {
                    note(Kind::Slow, step, to / from, true);
                }
            }
            if let (Some((from, _)), Some((to, step))) = (small.longest(), large.longest()) {
                let stands_out = stands_out(large, to * LOOK_DISCOUNT, step, least_pause);
                note(Kind::Pause, step, to as f64 / from as f64, stands_out);
            }
            look
        };
        let is_in_doubt = |c: &Costs<'_>| !c.was_stopped() && !look(c).suspicions.is_empty();
        Ok(look(&self.costs(&large, (LOOKING_PLAYS, 1), is_in_doubt)?))
    }

    pub fn look_for_leak(&self, pattern: &Pattern) -> Result<Option<Suspicion>, OutOfTime> {
        let leaks = self.leak(pattern, LEAK_LOOK, 1.5)?.is_some()
            && self.leak(pattern, 8 * LEAK_LOOK, 1.5)?.is_some();
        Ok(leaks.then_some(Suspicion { kind: Kind::Leak, step: 0, size: 1 }))
    }

    /// The heap must grow in each stretch of calls, and in the last by `pace` times as much as in
    /// the one before, which is a quarter as long.
    fn leak(
        &self,
        pattern: &Pattern,
        length: usize,
        pace: f64,
    ) -> Result<Option<Proof>, OutOfTime> {
        let capacity = (self.meter.unit / 5).max(4);
        let work = unroll(pattern, capacity, self.meter.unit * length, self.deadline)?;
        let points @ [(_, early), (_, middle), (_, late)] =
            heap_by_calls(self.contender, &work, self.deadline)?;
        let leaks = !pattern.phases.is_empty()
            && middle > early
            && late - middle >= (work.calls.len() / CALLS_PER_LEAKED_BYTE) as f64
            && late - middle >= pace * (middle - early);
        Ok(leaks.then(|| Proof { step: 0, points: points.into(), work }))
    }

    pub fn prove(&mut self, pattern: &Pattern, it: Suspicion) -> Result<Option<Proof>, OutOfTime> {
        let above = if it.size == USUAL_LOOK { LARGE_LOOK } else { LARGEST };
        match it.kind {
            Kind::Leak => self.leak(pattern, LEAK_PROOF, 2.0),
            Kind::Pause => self.prove_pause(pattern, [1, it.size, above]),
            Kind::Slow => {
                // The cheapest sizes first. A cost that sets in late needs larger ones. A play that
                // was stopped can understate a cost that builds up, and needs smaller ones.
                match self.prove_slow(pattern, it.step, [1, 8, 64])? {
                    (None, true) => Ok(self.prove_slow(pattern, it.step, [0, 1, 8])?.0),
                    (None, false) => Ok(self.prove_slow(pattern, it.step, [1, it.size, above])?.0),
                    (proof, _) => Ok(proof),
                }
            }
        }
    }

    /// Also tells whether the largest play was stopped. Size 0 stands for an eighth.
    fn prove_slow(
        &mut self,
        pattern: &Pattern,
        step: usize,
        sizes: [usize; 3],
    ) -> Result<(Option<Proof>, bool), OutOfTime> {
        let (mut points, mut shown) = (Vec::new(), None);
        for size in sizes {
            let capacity = self.capacity(pattern, size).max(self.capacity(pattern, 1) / 8);
            let mut work = unroll(pattern, capacity, 0, self.deadline)?;
            let is_steep = |costs: &Costs<'_>| {
                let point = costs.mean(step).map(|mean| (capacity as u64, mean));
                point.is_some_and(|to| points.len() < 2 || points.iter().all(|&p| grows(p, to)))
            };
            let costs = self.costs(&work, (LOOKING_PLAYS, 4), is_steep)?;
            // A fill that was stopped never reached this capacity.
            if !is_steep(&costs) || costs.calls_played() < capacity {
                return Ok((None, costs.was_stopped()));
            }
            points.extend(costs.mean(step).map(|mean| (capacity as u64, mean)));
            let played = costs.calls_played();
            work.calls.truncate(played);
            shown = Some(work);
        }
        Ok((shown.map(|work| Proof { step, points, work }), false))
    }

    fn prove_pause(
        &mut self,
        pattern: &Pattern,
        sizes: [usize; 3],
    ) -> Result<Option<Proof>, OutOfTime> {
        let (mut points, mut proof, least_pause) = (Vec::new(), None, self.meter.least_pause);
        for size in sizes {
            let work = self.unroll(pattern, size)?;
            let (capacity, is_last) = (work.capacity as u64, points.len() == 2);
            let pauses = |costs: &Costs<'_>| {
                costs.longest().is_some_and(|(cost, step)| {
                    let grew = points.iter().all(|&from| grows(from, (capacity, cost as f64)));
                    !is_last || (grew && stands_out(costs, cost, step, least_pause))
                })
            };
            let costs = self.costs(&work, (if is_last { PROVING_PLAYS } else { 4 }, 4), pauses)?;
            let Some((cost, step)) = costs.longest().filter(|_| pauses(&costs)) else {
                return Ok(None);
            };
            points.push((capacity, cost as f64));
            proof = Some((step, work));
        }
        Ok(proof.map(|(step, work)| Proof { step, points, work }))
    }
}

/// Whether one call's cost is a pause, and not the usual cost of a slow step.
fn stands_out(costs: &Costs<'_>, cost: u64, step: usize, least: u64) -> bool {
    cost >= least && costs.mean(step).is_none_or(|mean| cost as f64 >= PAUSE_OVER_MEAN * mean)
}
