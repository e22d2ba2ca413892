//! Runs a pattern's calls on a cache, and measures the time of each call and the growth of the heap.

use std::hint::black_box;
use std::time::Instant;

use grimoire_check::Contender;

use super::unroll::{OutOfTime, Unrolled};
use crate::clock;
use crate::heap::{Heap, time_outside_allocator};

/// How the cost of a call is measured, with the capacities and thresholds that suit that measure.
#[derive(Clone, Copy)]
pub struct CostMeter {
    /// The smallest capacity that is tried lies between `unit / 2` and `unit`.
    pub unit: usize,
    /// The least cost that counts as a pause.
    pub least_pause: u64,
    /// A run is stopped as quadratic once it has cost `allowance` more than `fair_call` per call.
    pub allowance: u64,
    pub fair_call: u64,
    pub cost_of: fn(&mut dyn FnMut()) -> u64,
    /// The running total of the time for which other processes have had this thread's core.
    pub stolen: fn() -> i64,
    /// A pause that comes at a different call in each run must cost at least this much per entry.
    pub least_moving_pause: f64,
}

impl CostMeter {
    /// Measures nanoseconds. Time in the allocator is left out, because glibc merges freed blocks all at
    /// once, in a pause that recurs at the same call and grows with the heap.
    pub const CLOCK: Self = Self {
        unit: 256,
        least_pause: 25_000,
        allowance: 30_000_000,
        fair_call: 3000,
        cost_of: time_outside_allocator,
        stolen: clock::time_off_core,
        least_moving_pause: 4.0,
    };
}

/// The cost of each call over the runs so far, with the machine's own stalls filtered out.
///
/// A stall hits a different call in each run, so each call counts with its lowest cost. That alone would
/// also hide a pause that moves between runs, as a rehash does under a random hasher. Unlike a stall, such
/// a pause occurs in every run, is long, and uses the thread's own CPU time.
pub struct Costs<'a> {
    pub work: &'a Unrolled,
    /// The lowest cost of each call. It has fewer items than the work has calls if a run was stopped early.
    least: Vec<u64>,
    /// Each run's most expensive call after the fill. `None` if any run had no call that was expensive
    /// enough.
    peaks: Option<Vec<Peak>>,
    /// The minimum, over the runs, of a run's longest call. It may include a short stall, so it cannot
    /// prove a pause, but it never understates a pause.
    pub longest_while_filling: u64,
    pub longest_once_full: u64,
    pub plays: usize,
}

/// A call's cost and its index.
type Peak = (u64, usize);

impl<'a> Costs<'a> {
    pub fn new(work: &'a Unrolled) -> Self {
        Self {
            work,
            least: vec![u64::MAX; work.calls.len()],
            peaks: Some(Vec::new()),
            longest_while_filling: u64::MAX,
            longest_once_full: u64::MAX,
            plays: 0,
        }
    }

    /// `patience` multiplies the meter's allowance.
    pub fn play(
        &mut self,
        contender: &Contender,
        meter: CostMeter,
        patience: u64,
        deadline: Option<Instant>,
    ) -> Result<(), OutOfTime> {
        let mut cache = (contender.start)();
        cache.answer(&self.work.new);
        let allowance = meter.allowance * patience;
        let (mut credit, mut played) = (allowance, 0);
        let (mut peak, mut stolen_before): (Peak, _) = ((0, 0), (meter.stolen)());
        let mut longest_filling = 0;
        for (call, least) in self.work.calls.iter().zip(&mut self.least) {
            // A growing cache spends its time in the allocator, so that time is counted during the fill.
            let start = (played < self.work.capacity).then(Instant::now);
            let cost = (meter.cost_of)(&mut || drop(black_box(cache.answer(call))));
            let mut own_cost = start.map_or(cost, |it| cost.max(it.elapsed().as_nanos() as u64));
            *least = cost.min(*least);
            played += 1;
            // One expensive call may be a pause or a stall, so it takes many such calls to stop the run.
            let charged = cost.min(allowance / 16);
            credit = (credit + meter.fair_call).min(allowance).saturating_sub(charged);
            if credit == 0 && self.plays == 0 {
                break;
            }
            if played % 256 == 0 || own_cost > meter.least_pause {
                OutOfTime::check(deadline)?;
                let before = std::mem::replace(&mut stolen_before, (meter.stolen)());
                own_cost = own_cost.saturating_sub((stolen_before - before).max(0) as u64);
            }
            match start.is_some() {
                true => longest_filling = longest_filling.max(own_cost),
                false => peak = peak.max((own_cost, played - 1)),
            }
        }
        let least_peak =
            meter.least_pause.max((meter.least_moving_pause * self.work.capacity as f64) as u64);
        match &mut self.peaks {
            Some(peaks) if peak.0 >= least_peak => peaks.push(peak),
            peaks => *peaks = None,
        }
        self.longest_while_filling = self.longest_while_filling.min(longest_filling);
        self.longest_once_full = self.longest_once_full.min(peak.0);
        self.least.truncate(played);
        self.plays += 1;
        Ok(())
    }

    /// Makes later runs end soon after the first call that costs at least half as much as the longest call,
    /// so that proving a pause in a long pattern does not use up all the time.
    pub fn focus_on_first_pause(&mut self) {
        let Some((longest, _)) = self.longest() else { return };
        let first = self.once_full().iter().position(|&cost| 2 * cost >= longest);
        let latest_peak = self.peaks.iter().flatten().map(|&(_, at)| at).max();
        let first = first.or(latest_peak).unwrap_or(0);
        self.least.truncate(2 * self.work.capacity + first);
    }

    pub fn calls_played(&self) -> usize {
        self.least.len()
    }

    pub fn was_stopped(&self) -> bool {
        self.least.len() < self.work.calls.len()
    }

    /// The mean cost of a step's calls, leaving out the longest, which may be a pause. `None` if the step
    /// has too few calls.
    pub fn mean(&self, step: usize) -> Option<f64> {
        let costs = self.least.iter().zip(&self.work.steps).filter(|&(_, &of)| of as usize == step);
        let (sum, most, count) = costs.fold((0, 0, 0), |(sum, most, count), (&cost, _)| {
            (sum + cost, cost.max(most), count + 1)
        });
        (count > 3).then(|| ((sum - most) as f64 / f64::from(count - 1)).max(1.0))
    }

    /// The cost and the step of the most expensive call after the fill.
    pub fn longest(&self) -> Option<(u64, usize)> {
        let costs = self.least.iter().zip(&self.work.steps).skip(self.work.capacity);
        let fixed = costs.map(|(&cost, &step)| (cost.max(1), step.into())).max();
        let moving =
            self.peaks.iter().flatten().min().map(|&(cost, at)| (cost, self.work.steps[at].into()));
        fixed.max(moving)
    }

    fn once_full(&self) -> &[u64] {
        self.least.get(self.work.capacity..).unwrap_or_default()
    }
}

/// The peak size of the heap after a sixteenth, a quarter and all of the calls.
pub fn heap_by_calls(
    contender: &Contender,
    work: &Unrolled,
    deadline: Option<Instant>,
) -> Result<[(u64, f64); 3], OutOfTime> {
    let mut heap = Heap::default();
    let mut cache = heap.count(|| (contender.start)());
    heap.count(|| cache.answer(&work.new));
    let (mut points, mut played) = ([(0, 0.0); 3], 0);
    for (point, share) in points.iter_mut().zip([16, 4, 1]) {
        let end = work.calls.len() / share;
        for batch in work.calls[played..end].chunks(1024) {
            OutOfTime::check(deadline)?;
            heap.count(|| batch.iter().for_each(|call| drop(cache.answer(call))));
            // Drain the events that an adapter's eviction listener has collected, since they are not a
            // leak.
            heap.count(|| contender.model.tidying().for_each(|call| drop(cache.answer(&call))));
        }
        (*point, played) = ((end as u64, heap.peak as f64), end);
    }
    Ok(points)
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use grimoire_check::internals::Call;

    use super::*;

    // What hunts recorded at about 100,000 entries, in nanoseconds.
    const USUAL: u64 = 2647;
    const STALL: u64 = 781_184;
    const REHASH: u64 = 3_951_832;

    /// The longest call once full, given the costs of three calls in each play.
    fn longest(plays: &[[u64; 3]], stolen: fn() -> i64) -> u64 {
        played(0, plays, stolen, |costs| costs.longest().unwrap().0)
    }

    fn played(
        capacity: usize,
        plays: &[[u64; 3]],
        stolen: fn() -> i64,
        read: fn(Costs<'_>) -> u64,
    ) -> u64 {
        thread_local!(static COSTS: RefCell<Vec<u64>> = const { RefCell::new(Vec::new()) });
        COSTS.set(plays.concat());
        let cost_of = |_: &mut dyn FnMut()| COSTS.with_borrow_mut(|costs| costs.remove(0));
        let meter = CostMeter { cost_of, stolen, ..CostMeter::CLOCK };
        let calls = vec![Call::new(0); 3];
        let work = Unrolled { capacity, new: Call::new(0), calls, steps: vec![1; 3] };
        let (mut costs, contender) = (Costs::new(&work), crate::hunt::seeded::control());
        assert!(plays.iter().all(|_| costs.play(&contender, meter, 1, None).is_ok()));
        read(costs)
    }

    #[test]
    fn a_pause_that_moves_is_the_longest_call_however_short_it_is() {
        const SHORT: u64 = 9000;
        let moving = |pause| [[pause, USUAL, USUAL], [USUAL, USUAL, pause]];
        assert!(played(3, &moving(REHASH), || 0, |costs| costs.longest_while_filling) >= REHASH);
        assert_eq!(played(0, &moving(SHORT), || 0, |costs| costs.longest_once_full), SHORT);
    }

    #[test]
    fn a_stall_is_not_the_contenders_and_a_pause_is_even_if_it_moves() {
        let stalls = [[STALL, USUAL, USUAL], [USUAL; 3], [USUAL, USUAL, STALL]];
        assert_eq!(longest(&stalls, || 0), USUAL);
        assert_eq!(longest(&[[REHASH, USUAL, STALL], [REHASH, USUAL, USUAL]], || 0), REHASH);
        assert_eq!(longest(&[[REHASH, USUAL, USUAL], [USUAL, REHASH, STALL]], || 0), REHASH);
    }

    #[test]
    fn time_for_which_others_had_the_core_is_no_pause() {
        thread_local!(static STOLEN: RefCell<i64> = const { RefCell::new(0) });
        let stolen =
            || STOLEN.with_borrow_mut(|total| std::mem::replace(total, *total + REHASH as i64));
        assert_eq!(longest(&[[REHASH, USUAL, USUAL], [USUAL, REHASH, USUAL]], stolen), USUAL);
    }
}
