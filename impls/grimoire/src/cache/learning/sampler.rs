//! Chooses an eviction victim by sampling a few entries and taking the one with the lowest score.

use core::hint::select_unpredictable;

use super::history::History;
use super::trainer::Trainer;
use crate::cache::record::Position;
use crate::cache::stepped::SteppedVec;

/// How many consecutive entries each sample includes. The window moves on with every sample.
const WINDOW: usize = 16;

/// How many recently inserted entries each sample also includes. Most new entries soon have a low
/// score, and the moving window would reach them too late.
const YOUNG: usize = 7;

/// This must be greater than the number of entries in one sample.
const PLACES: u32 = 32;

#[derive(Clone, Default)]
pub(super) struct Sampler {
    at: usize,
    /// The positions of the recently inserted entries, followed by the runner-up of the last sample. If
    /// an entry has since moved or been removed, the next sample simply includes a different entry.
    watched: [Position; YOUNG + 1],
}

impl Sampler {
    #[inline(always)]
    pub(super) fn watch(&mut self, position: Position, random: usize) {
        if !self.watched[..YOUNG].contains(&position) {
            self.watched[random % YOUNG] = position;
        }
    }

    /// Adds an entry to the next sample, because it had a low score and was not evicted.
    pub(super) fn resample(&mut self, position: Position) {
        self.watched[YOUNG] = position;
    }

    /// Takes a sample, and returns the position and score of its lowest entry. The cache must not be empty.
    #[inline(never)]
    pub(super) fn sample(
        &mut self,
        held: &SteppedVec<History>,
        trainer: &Trainer,
    ) -> (Position, u32) {
        let (len, next) = (held.len(), self.at + WINDOW);
        self.at = if next >= len { 0 } else { next.min(len - WINDOW) };
        let watched = self.watched.map(|at| (at as usize).min(len - 1));
        // The index within the sample goes in the low bits of the score, so that finding the minimum
        // needs no branch.
        let mut lowest = [u32::MAX; 2];
        let mut rate = |place: usize, history: History| {
            let packed = trainer.score(history) * PLACES + place as u32;
            lowest = [lowest[0].min(packed), lowest[1].min(lowest[0].max(packed))];
        };
        let at_rest = held.at_rest();
        match at_rest.get(self.at..self.at + WINDOW) {
            Some(window) => {
                (0..WINDOW).for_each(|place| rate(place, window[place]));
                (WINDOW..).zip(watched).for_each(|(place, at)| rate(place, at_rest[at]));
            }
            None => {
                (0..WINDOW.min(len)).for_each(|place| rate(place, held[self.at + place]));
                if len >= WINDOW {
                    (WINDOW..).zip(watched).for_each(|(place, at)| rate(place, held[at]));
                }
            }
        }
        let [weakest, runner_up] = lowest.map(|packed| {
            let place = (packed % PLACES) as usize;
            select_unpredictable(place < WINDOW, self.at + place, watched[place % watched.len()])
        });
        self.resample(runner_up as Position);
        (weakest as Position, lowest[0] / PLACES)
    }
}
