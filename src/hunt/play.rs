//! What a pattern's calls cost a contender.

use std::hint::black_box;
use std::time::Instant;

use grimoire_check::Contender;
use grimoire_check::player::Player;

use super::OutOfTime;
use super::unroll::Unrolled;
use crate::heap::{Heap, time_outside_allocator};

/// How cost is measured, and the sizes that suit it.
#[derive(Clone, Copy)]
pub struct Meter {
    /// The smallest capacity is between half of this and this.
    pub unit: usize,
    /// The least cost that counts as a pause.
    pub least_pause: u64,
    /// What a play may cost before it is stopped as quadratic: this, and `fair_call` for each call.
    pub allowance: u64,
    pub fair_call: u64,
    pub cost_of: fn(&mut dyn FnMut()) -> u64,
}

impl Meter {
    /// Nanoseconds. Time in the allocator is left out: glibc merges freed blocks all at once, in
    /// a pause that recurs at the same call and grows with the heap.
    pub const CLOCK: Self = Self {
        unit: 256,
        least_pause: 25_000,
        allowance: 30_000_000,
        fair_call: 3000,
        cost_of: time_outside_allocator,
    };
}

/// Each call's least cost over the plays so far. A stall of the machine falls on another call
/// each time, and a structure's own does not.
pub struct Costs<'a> {
    pub work: &'a Unrolled,
    /// Shorter than the work, if the first play was stopped.
    least: Vec<u64>,
    pub plays: usize,
}

impl<'a> Costs<'a> {
    pub fn new(work: &'a Unrolled) -> Self {
        Self { work, least: vec![u64::MAX; work.calls.len()], plays: 0 }
    }

    /// `patience` multiplies the meter's allowance.
    pub fn play(
        &mut self,
        contender: &Contender,
        meter: Meter,
        patience: u64,
        deadline: Option<Instant>,
    ) -> Result<(), OutOfTime> {
        let mut player = contender.start();
        player.renew(self.work.capacity);
        let allowance = meter.allowance * patience;
        let (mut credit, mut played) = (allowance, 0);
        for (call, least) in self.work.calls.iter().zip(&mut self.least) {
            let cost = (meter.cost_of)(&mut || drop(black_box(call.apply(player.grimoire()))));
            *least = cost.min(*least);
            played += 1;
            // One dear call may be a pause or a stall; it takes many to stop the play.
            let charged = cost.min(allowance / 16);
            credit = (credit + meter.fair_call).min(allowance).saturating_sub(charged);
            if credit == 0 && self.plays == 0 {
                break;
            }
            if played % 256 == 0 || cost > meter.least_pause {
                OutOfTime::check(deadline)?;
            }
        }
        self.least.truncate(played);
        self.plays += 1;
        Ok(())
    }

    /// Later plays end soon after the first call that is at least half as dear as the dearest, so
    /// that proving a pause in a long pattern does not take all the time.
    pub fn focus_on_first_pause(&mut self) {
        let Some((longest, _)) = self.longest() else { return };
        let first = self.once_full().iter().position(|&cost| 2 * cost >= longest).unwrap_or(0);
        self.least.truncate(2 * self.work.capacity + first);
    }

    pub fn calls_played(&self) -> usize {
        self.least.len()
    }

    pub fn was_stopped(&self) -> bool {
        self.least.len() < self.work.calls.len()
    }

    /// The mean cost of a step's calls, without the dearest, which may be a pause. `None` if it
    /// has too few for a mean.
    pub fn mean(&self, step: usize) -> Option<f64> {
        let costs = self.least.iter().zip(&self.work.steps).filter(|&(_, &of)| of as usize == step);
        let (sum, most, count) = costs.fold((0, 0, 0), |(sum, most, count), (&cost, _)| {
            (sum + cost, cost.max(most), count + 1)
        });
        (count > 3).then(|| ((sum - most) as f64 / f64::from(count - 1)).max(1.0))
    }

    /// The dearest call once the grimoire has been full: its cost and its step.
    pub fn longest(&self) -> Option<(u64, usize)> {
        let costs = self.least.iter().zip(&self.work.steps).skip(self.work.capacity);
        costs.map(|(&cost, &step)| (cost.max(1), step.into())).max()
    }

    pub fn once_full(&self) -> &[u64] {
        self.least.get(self.work.capacity..).unwrap_or_default()
    }

    pub fn longest_while_filling(&self) -> u64 {
        self.least.iter().take(self.work.capacity).copied().max().unwrap_or(0)
    }
}

/// The most heap that has been in use after a sixteenth, a quarter and all of the calls.
pub fn heap_by_calls(
    contender: &Contender,
    work: &Unrolled,
    deadline: Option<Instant>,
) -> Result<[(u64, f64); 3], OutOfTime> {
    let mut heap = Heap::default();
    let mut player: Box<dyn Player> = heap.count(|| contender.start());
    heap.count(|| player.renew(work.capacity));
    let (mut points, mut played) = ([(0, 0.0); 3], 0);
    for (point, share) in points.iter_mut().zip([16, 4, 1]) {
        let end = work.calls.len() / share;
        for batch in work.calls[played..end].chunks(1024) {
            OutOfTime::check(deadline)?;
            heap.count(|| player.play(batch));
        }
        (*point, played) = ((end as u64, heap.peak as f64), end);
    }
    Ok(points)
}

#[test]
fn a_stall_that_one_play_met_is_not_the_contenders() {
    use std::sync::atomic::{AtomicUsize, Ordering};

    // One call of `Tournament` with and without a stall, as a hunt recorded it.
    const RECORDED: [u64; 3] = [781_184, 2647, 781_184];
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    let meter =
        Meter { cost_of: |_| RECORDED[CALLS.fetch_add(1, Ordering::Relaxed)], ..Meter::CLOCK };
    let work =
        Unrolled { capacity: 0, calls: vec![grimoire_check::script::Call::Held], steps: vec![1] };
    let mut costs = Costs::new(&work);
    let longest = RECORDED.map(|_| {
        assert!(costs.play(&super::seeded::control(), meter, 1, None).is_ok());
        costs.longest().unwrap().0
    });
    assert_eq!(longest, [781_184, 2647, 2647]);
}
